"""A static host on loopback that lists no folder."""

import contextlib
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if reply := self.server.replies.get(self.path):
            reply(self)
        else:
            super().do_GET()

    def list_directory(self, path):
        self.send_error(404)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def hosted(folder):
    """The server has its `url`, the paths that were `asked` for, and `replies` to give instead."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.url, server.asked, server.replies = f"http://127.0.0.1:{server.server_port}", [], {}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()
