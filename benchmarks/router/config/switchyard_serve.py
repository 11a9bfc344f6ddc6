"""Host the Rust server that ships inside the nemo-switchyard wheel."""

import signal
import sys
from pathlib import Path

from switchyard_rust.server import Server

with Server(str(Path(__file__).with_name("switchyard.toml")), port=int(sys.argv[1])):
    signal.pause()
