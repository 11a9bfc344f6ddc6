"""Hosts on one machine: nameless network namespaces that the test makes, joined by veth pairs."""

import ctypes
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.clients import private_network, require

_CLONE_NEWNET = 0x40000000
_OWN_NETWORK = Path("/proc/thread-self/ns/net")


class Host:
    def __init__(self, cleanup):
        require(shutil.which("nft"), "tests of NAT and partitions need nftables")
        with private_network():
            self._namespace = cleanup.enter_context(_OWN_NETWORK.open("rb"))

    @contextmanager
    def entered(self):
        """This thread, and whatever it starts, is on this host."""
        libc = ctypes.CDLL(None)
        with _OWN_NETWORK.open("rb") as outside:
            assert libc.setns(self._namespace.fileno(), _CLONE_NEWNET) == 0
            try:
                yield
            finally:
                assert libc.setns(outside.fileno(), _CLONE_NEWNET) == 0

    def run(self, *commands):
        with self.entered():
            for command in commands:
                subprocess.run(command, shell=True, check=True)

    def connect(self, device, address, other, other_address):
        """A cable between two hosts. The device has the same name on both."""
        there = f"/proc/{os.getpid()}/fd/{other._namespace.fileno()}"
        self.run(f"ip link add name {device} type veth peer name {device} netns {there}")
        for host, own in ((self, address), (other, other_address)):
            host.run(f"ip address add {own}/24 dev {device}", f"ip link set {device} up")


class Hosted:
    """A `Node` on a host: each of its methods runs there."""

    def __init__(self, host, node):
        self.host, self.node = host, node

    def __getattr__(self, name):
        def there(*arguments, **options):
            with self.host.entered():
                return getattr(self.node, name)(*arguments, **options)

        return there
