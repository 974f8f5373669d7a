"""The hook inside a run: pass the tool call to the worker, and fail unless it answers `allow`.

It runs as a lone script before every tool call, so it imports only what is built into the interpreter.
"""

import _socket
import posix
import sys


def main() -> str | None:
    """None lets the call through. A text is the reason for denying it."""
    folder, seconds = sys.argv[1:]
    worker = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    worker.settimeout(float(seconds))
    answer = b""
    try:
        posix.chdir(folder)  # a socket's address holds only about 100 bytes
        worker.connect("socket")
        worker.sendall(sys.stdin.buffer.read())
        worker.shutdown(_socket.SHUT_WR)
        while chunk := worker.recv(65536):
            answer += chunk
    except OSError as error:
        return f"The guard could not be asked: {error}."
    return None if answer == b"allow" else answer.decode()


if __name__ == "__main__":
    sys.exit(main())
