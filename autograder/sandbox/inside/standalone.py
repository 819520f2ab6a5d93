"""A sandbox that is an interpreter of its own, and is confined by nothing but the limits."""

import os
import socket
import sys
import threading

import msgspec

from ...limits import Limits
from ...machine import apply_rlimits
from .child import serve


def main() -> None:
    port, token, limits = msgspec.json.decode(sys.stdin.readline(), type=tuple[int, str, Limits])
    channel = socket.create_connection(("127.0.0.1", port))
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    channel.sendall(token.encode())

    def end_with_parent(line: int = os.dup(0)) -> None:
        os.read(line, 1)
        os._exit(0)

    for standard in (0, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    threading.Thread(target=end_with_parent, daemon=True).start()
    if sys.platform == "linux":  # that thread cannot run while a loop inside C holds the GIL
        from .syscalls import die_with_parent

        die_with_parent()
    serve(channel, 2, lambda: apply_rlimits(limits))
