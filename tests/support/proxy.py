"""A proxy in front of a test's own server, which can stall without closing anything."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class _Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.behind = ("127.0.0.1", port)
        self.stalls = 0
        self.flowing = threading.Event()
        self.flowing.set()

    @contextmanager
    def stalled(self):
        """Replies wait until the block ends. The feeds that were open stay silent for good."""
        self.flowing.clear()
        self.stalls += 1
        try:
            yield
        finally:
            self.flowing.set()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, feed_since = self.server, None
        with suppress(OSError), socket.create_connection(proxy.behind) as server:
            threading.Thread(target=self._pass_requests, args=[server], daemon=True).start()
            while reply := server.recv(65536):
                if b"text/event-stream" in reply:
                    feed_since = proxy.stalls
                proxy.flowing.wait()
                if feed_since in (None, proxy.stalls):
                    self.request.sendall(reply)

    def _pass_requests(self, server):
        with suppress(OSError):
            while request := self.request.recv(65536):
                server.sendall(request)
            server.shutdown(socket.SHUT_RDWR)


@contextmanager
def before(server):
    with _Proxy(server.port) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
