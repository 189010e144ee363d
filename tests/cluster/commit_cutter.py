"""A TCP proxy for PostgreSQL that can lose the answer to a COMMIT."""

import contextlib
import select
import socket
import socketserver
import threading
import time


class CommitCutter(socketserver.ThreadingTCPServer):
    """While `armed` is set, the next COMMIT reaches the server, and its client's connection ends unanswered."""

    daemon_threads = True

    def __init__(self, host: str, port: int) -> None:
        super().__init__((host, 0), Relay)
        self.upstream = (host, port)
        self.port = self.server_address[1]
        self.armed = threading.Event()

    def __enter__(self) -> "CommitCutter":
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class Relay(socketserver.BaseRequestHandler):
    server: CommitCutter

    def handle(self) -> None:
        client = self.request
        with contextlib.suppress(OSError), socket.create_connection(self.server.upstream) as database:
            for end in (client, database):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                sender = select.select([client, database], [], [])[0][0]
                if not (data := sender.recv(1 << 16)):
                    return
                (database if sender is client else client).sendall(data)
                if sender is client and self.server.armed.is_set() and b"COMMIT\0" in data:
                    self.server.armed.clear()
                    client.shutdown(socket.SHUT_RDWR)
                    # Lets the server finish the commit before it sees the connection end.
                    time.sleep(1)
                    return
