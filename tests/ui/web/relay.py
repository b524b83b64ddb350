"""A network between the browser and the server, which a test can freeze."""

import socket
import threading
from contextlib import suppress


class Relay:
    """While it is frozen, nothing passes and nothing is closed. Afterwards it all arrives."""

    def __init__(self, port):
        self._target, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.flowing = threading.Event()
        self.flowing.set()

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._join, args=[near], daemon=True).start()

    def _join(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._target)) as far:
            back = threading.Thread(target=self._pass, args=[far, near], daemon=True)
            back.start()
            self._pass(near, far)
            back.join()

    def _pass(self, source, target):
        with suppress(OSError):
            while (content := source.recv(1 << 16)) and self.flowing.wait():
                target.sendall(content)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
