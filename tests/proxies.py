"""Small proxies on loopback, which lead nowhere but to a port that the test names."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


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
