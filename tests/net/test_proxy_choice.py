"""Which proxy a URL goes through."""

import sys
import urllib.request

import pytest

from waystation.errors import Refusal
from waystation.net.proxies import proxy_for

URL = "https://api.example.test/v1"


@pytest.mark.parametrize(
    ("environ", "proxy"),
    [
        ({}, None),
        ({"HTTPS_PROXY": "p:3128"}, "http://p:3128"),
        ({"https_proxy": " HTTP://p:3128/ "}, "http://p:3128"),
        ({"HTTPS_PROXY": "https://ana:a%40b@p"}, "https://ana:a%40b@p"),
        ({"HTTPS_PROXY": "http://CORP\\ana:a@p"}, "http://CORP%5Cana:a@p"),
        ({"ALL_PROXY": "socks5://p:7891"}, "socks5://p:7891"),
        ({"all_proxy": "SOCKS5H://[fd00::1]"}, "socks5://[fd00::1]:1080"),
        ({"ALL_PROXY": "socks://p:1/"}, "socks5://p:1"),
        ({"ALL_PROXY": "socks4a://p:1"}, "socks4://p:1"),
        ({"ALL_PROXY": "socks5://p:1", "HTTPS_PROXY": "http://q:2"}, "http://q:2"),
        ({"ALL_PROXY": "socks5://p:1", "HTTPS_PROXY": "", "HTTP_PROXY": "http://q:2"}, "socks5://p:1"),
    ],
)
def test_each_spelling_of_a_proxy_is_followed(environ, proxy):
    assert proxy_for(URL, environ) == proxy == proxy_for("wss://peer.example.test", environ)


@pytest.mark.parametrize("value", ["ftp://ana:word@p", "http://", "http://p:port", "http://a b", "http://[p"])
def test_a_proxy_that_cannot_be_used_is_refused_and_not_gone_around(value):
    with pytest.raises(Refusal, match="ALL_PROXY is not") as raised:
        proxy_for(URL, {"ALL_PROXY": value})
    assert "ana" not in raised.value.message


@pytest.mark.parametrize(
    ("no_proxy", "exempt", "proxied"),
    [
        ("", "localhost:1 127.0.0.2 [::1]:1 0.0.0.0:1", "localhost.example.test 10.0.0.1"),
        ("*", "a.test 10.0.0.1", ""),
        ("lab.test", "lab.test API.Lab.test lab.test.", "slab.test lab.test.example"),
        ("x.test; .LAB.test ,*.other.test", "a.lab.test lab.test a.other.test", "test"),
        ("lab.test:8000", "lab.test:8000 a.lab.test:8000", "lab.test lab.test:800"),
        ("lab.test:443", "lab.test", "lab.test:8000"),
        ("10.0.0.0/8,192.168.1.7/24", "10.2.3.4:8000 192.168.1.9", "11.0.0.1 10.example.test [fd00::1]"),
        ("10.0.0.5:8000,0.0.6", "10.0.0.5:8000", "10.0.0.5:9000 10.0.0.6"),
        (
            "fd00::/8,2001:db8::1,[2001:db8::2]:80",
            "[fd00::5] [2001:db8::1] [2001:db8::2]:80",
            "[2001:db8::2]",
        ),
        (",.,/,:,[,1/99", "", "a.test 10.0.0.1"),
    ],
)
@pytest.mark.parametrize("name", ["NO_PROXY", "no_proxy"])
def test_no_proxy_takes_names_ports_and_ranges(name, no_proxy, exempt, proxied):
    environ = {"ALL_PROXY": "http://p", name: no_proxy}
    through = [host for host in f"{exempt} {proxied}".split() if proxy_for(f"https://{host}/v1", environ)]
    assert through == proxied.split()


@pytest.mark.parametrize(("platform", "store"), [("darwin", "macosx_sysconf"), ("win32", "registry")])
def test_the_systems_settings_count_where_no_variable_names_a_proxy(monkeypatch, platform, store):
    settings = {"https": "http://web:1", "socks": "http://socks:2"}
    monkeypatch.setattr(urllib.request, f"getproxies_{store}", lambda: settings, raising=False)
    monkeypatch.setattr(urllib.request, f"proxy_bypass_{store}", "near.test".__eq__, raising=False)
    monkeypatch.setattr(sys, "platform", platform)
    assert proxy_for(URL, {"NO_PROXY": "localhost"}) == "http://web:1"
    assert proxy_for("http://far.test", {}) == "socks5://socks:2"
    assert proxy_for("https://near.test", {}) is None
    assert proxy_for(URL, {"ALL_PROXY": "http://p"}) == "http://p"
