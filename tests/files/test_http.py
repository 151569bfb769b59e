"""Proxies and certificates, as people really set them."""

import contextlib
import socket
import ssl
import subprocess

import pytest

from judge.errors import InputError
from judge.files.http import Http, NoReplyError
from tests.proxies import forget_proxies, socks_proxy
from tests.publishing.hosting import hosted


@pytest.fixture
def web(tmp_path, monkeypatch):
    forget_proxies(monkeypatch)
    (tmp_path / "index.html").write_text("hello")
    with hosted(tmp_path) as server:
        yield server


@pytest.fixture
def dead():
    with socket.socket() as never_listens:
        never_listens.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{never_listens.getsockname()[1]}"


def fetched(url):
    with contextlib.closing(Http(url, {})) as line, line.request("GET", line.url, 30) as reply:
        return reply.read()


@pytest.mark.parametrize("form", ["socks5://{}", "socks5h://{}", "socks://{}/", " SOCKS5://{} "])
def test_a_socks_proxy_is_used(web, monkeypatch, form):
    with socks_proxy(web.server_port) as proxy:
        monkeypatch.setenv("all_proxy", form.format(proxy.address))
        assert fetched(web.url) == b"hello"
    assert proxy.log == [web.server_port]


def test_an_http_proxy_needs_no_scheme(web, dead, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", web.url.removeprefix("http://"))
    fetched(f"http://{dead}/a")
    assert web.asked == [f"http://{dead}/a"]


@pytest.mark.parametrize(
    "variables",
    [
        {"HTTPS_PROXY": "socks4://DEAD"},
        {"ALL_PROXY": "http://DEAD", "NO_PROXY": "[::1], fd00::/8, 127.0.0.1"},
        {"ALL_PROXY": "socks4://DEAD", "no_proxy": "*"},
        {"ALL_PROXY": ""},
        {"SSL_CERT_FILE": "missing.pem"},
    ],
)
def test_a_setting_that_is_not_for_this_address_does_no_harm(web, dead, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value.replace("DEAD", dead))
    assert fetched(web.url) == b"hello"


@pytest.mark.parametrize(
    "value",
    [
        "socks4://DEAD",
        "http://",
        "http://[::1",
        "http://127.0.0.1:99999",
        "http://me:hunter2#@DEAD",
    ],
)
def test_a_proxy_that_cannot_be_used_is_named_by_its_variable(web, dead, monkeypatch, value):
    monkeypatch.setenv("http_proxy", value.replace("DEAD", dead))
    with pytest.raises(InputError, match=r"^http_proxy: names no proxy") as raised:
        fetched(web.url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("value", ["socks5://me:hunter2@DEAD", "http://DEAD", "http://a..b:1"])
def test_a_proxy_that_is_down_is_named_without_its_password(web, dead, monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value.replace("DEAD", dead))
    with pytest.raises(NoReplyError, match=r"through the proxy .* and ALL_PROXY") as raised:
        fetched(web.url)
    assert ("hunter2" in str(raised.value), raised.value.may_have_arrived) == (False, False)


@pytest.mark.parametrize("greeting", [b"HTTP/1.1 400 Bad Request\r\n\r\n", b"\5\xff"])
def test_a_socks_proxy_that_babbles_or_refuses_is_named(web, monkeypatch, greeting):
    with socks_proxy(web.server_port, greeting) as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
        with pytest.raises(NoReplyError, match=f"through the proxy socks5://{proxy.address}"):
            fetched(web.url)


def test_a_certificate_is_checked_and_its_variable_is_explained(web, tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=own -keyout key.pem -out cert.pem"
    command = [*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    web.socket = context.wrap_socket(web.socket, server_side=True)
    url = web.url.replace("http", "https")
    with pytest.raises(NoReplyError, match=r"not trusted \(self.signed.*set SSL_CERT_FILE"):
        fetched(url)
    for name in ("missing.pem", "index.html"):
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
        with pytest.raises(InputError, match=r"^SSL_CERT_FILE.*: names a file that cannot be"):
            fetched(url)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with socks_proxy(web.server_port) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", f"socks5://{proxy.address}")
        assert (fetched(url), proxy.log) == (b"hello", [web.server_port])
