"""The life of a sandbox process: run the notebook, then answer requests until the line closes."""

import contextlib
import faulthandler
import os
import re
import socket
import sys
from pathlib import Path
from typing import NoReturn

import msgspec

from ..limits import MB
from . import wire
from .aftermath import Aftermath
from .cells import Notebook, OverLimit
from .entropy import Entropy
from .forbidden import Forbidden
from .fuse import fuse
from .habitat import Output, furnish
from .host import Host

# Two patterns, since one that starts with a fixed word is searched for many times faster.
_IMPORTS_RANDOM = re.compile(r"import.{0,200}\brandom\b"), re.compile(r"from random\b")
_read_boot = msgspec.msgpack.Decoder(wire.Boot).decode


def serve(channel: socket.socket, trace: int) -> NoReturn:
    """A crash, or the supervisor's SIGABRT, writes the Python stack to the descriptor `trace`."""
    try:
        faulthandler.enable(trace)
        _converse(channel)
    finally:
        os._exit(0)


def _converse(channel: socket.socket) -> None:
    read, write, frame = channel.makefile("rb").read, channel.sendall, wire.FRAME
    outgoing = bytearray(frame.size)

    def send(message: wire.Reply) -> None:
        wire.encode_into(message, outgoing, frame.size)
        frame.pack_into(outgoing, 0, len(outgoing) - frame.size)
        write(outgoing)

    def receive() -> bytes:
        return read(*frame.unpack(read(frame.size)))

    send(wire.Confined())
    boot = _read_boot(receive())
    for name, data in boot.files.items():
        with contextlib.suppress(OSError, ValueError):  # no file has such a name; its import fails
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(data)
    sys.path.append(os.getcwd())
    sys.dont_write_bytecode = True
    aftermath = Aftermath(boot.limits)
    notebook = Notebook(boot, send, aftermath)
    output = Output(boot.limits.output_mb * MB)
    imports_random = any(sign.search(c) for sign in _IMPORTS_RANDOM for c in boot.cells.values())
    entropy = Entropy(boot.seed, imports_random or bool(boot.files))
    furnish(notebook.namespace, boot.stubs, output)
    Forbidden.install(boot.forbidden)
    try:
        notebook.run(entropy.reset)
    except OverLimit as stop:
        send(stop.exceeded)
        return
    host = Host(
        notebook.namespace,
        boot.limits.reply_mb * MB,
        notebook.origin,
        lambda: notebook.statements,
        entropy.reset,
        fuse,
        passes=(),
    )
    send(wire.Ready([*host.callables(boot.names)], notebook.problems, output.finish()))
    while True:
        reply = host.reply(receive())
        send(reply if type(reply) is wire.Exceeded else aftermath.settle() or reply)
