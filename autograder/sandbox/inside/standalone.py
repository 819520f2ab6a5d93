"""A sandbox that is an interpreter of its own, and is confined by nothing but the limits."""

import os
import socket
import sys
import threading

import msgspec

from ...errors import UserError
from ...limits import Limits
from ...machine import apply_rlimits, widened
from ..supplies import PRELOADED_BYTES, Supplies
from .child import serve
from .preload import preload

_Order = tuple[int, str, Limits, tuple[str, ...], Supplies]


def main() -> None:
    port, token, limits, forbidden, supplies = msgspec.json.decode(
        sys.stdin.readline(), type=_Order
    )
    try:
        preloaded = preload(supplies.modules, forbidden)
    except UserError as error:
        sys.exit(str(error))
    channel = socket.create_connection(("127.0.0.1", port))
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    channel.sendall(token.encode() + preloaded.to_bytes(PRELOADED_BYTES))

    def end_with_parent(line: int = os.dup(0)) -> None:
        os.read(line, 1)
        os._exit(0)

    for standard in (0, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), standard)
    threading.Thread(target=end_with_parent, daemon=True).start()
    if sys.platform == "linux":  # that thread cannot run while a loop inside C holds the GIL
        from .syscalls import die_with_parent

        die_with_parent()
    allowed = widened(limits, preloaded, supplies.largest)
    serve(channel, 2, lambda: apply_rlimits(allowed), supplies.sizes)
