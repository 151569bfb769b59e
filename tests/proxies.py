"""Small proxies on loopback, which lead nowhere but to a port that the test names."""

import contextlib
import os
import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer

import httpx


def forget_proxies(monkeypatch):
    """Those of whoever runs the tests."""
    for name in [each for each in os.environ if each.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@contextlib.contextmanager
def _serving(server):
    with server:
        server.daemon_threads, server.log = True, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Reverse(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = f"http://127.0.0.1:{self.server.port_behind}{self.path.removeprefix('/winter')}"
        options = {"headers": self.headers.items(), "verify": False, "trust_env": False}
        reply = httpx.request(self.command, url, content=body, timeout=60, **options)
        seen = self.requestline, self.headers["Referer"], reply.headers.get("Location")
        self.server.log.append(" ".join(map(str, seen)))
        with contextlib.suppress(ConnectionError):
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.multi_items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

    do_POST = do_GET


def reverse_proxy():
    """From its `url` to `port_behind`. Its `log` has each request line, Referer and Location."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Reverse)
    server.url = f"http://127.0.0.1:{server.server_port}/winter/"
    return _serving(server)


class _Socks(BaseRequestHandler):
    def handle(self):
        near = self.request
        near.recv(512)
        near.sendall(self.server.greeting)
        with contextlib.suppress(OSError):
            if not (asked := near.recv(512)):
                return
            self.server.log.append(port := int.from_bytes(asked[-2:]))
            is_allowed = port == self.server.port_behind
            near.sendall(bytes([5, 0 if is_allowed else 2, 0, 1]) + bytes(6))
            if is_allowed:
                with socket.create_connection(("127.0.0.1", port)) as far:
                    other = {near: far, far: near}
                    while data := (ready := select.select(other, [], [])[0][0]).recv(1 << 16):
                        other[ready].sendall(data)


def socks_proxy(port_behind, greeting=b"\5\0"):
    """SOCKS 5 at its `address`. Its `log` has the port of each connection that was asked for."""
    server = ThreadingTCPServer(("127.0.0.1", 0), _Socks)
    server.port_behind, server.greeting = port_behind, greeting
    server.address = f"127.0.0.1:{server.server_address[1]}"
    return _serving(server)
