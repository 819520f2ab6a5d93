"""The life of a sandbox process: run the notebook, then answer requests until the line closes."""

import errno
import faulthandler
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NoReturn

import msgspec

from ...limits import MB
from ...results import Problem
from .. import wire
from . import environment
from .answer_modules import without_syntax_errors
from .entropy import Entropy
from .errors import clipped
from .forbidden import Forbidden
from .host import Host, StepwiseHost
from .leftovers import Leftovers
from .like_the_grader import hide_other_packages, refuse_what_numpy_has_removed
from .notebook import Notebook, OverLimit
from .retry import prepare_retry, run_with_reference
from .workshop import Workshop

_SEND_BYTES, _SEND_SECONDS = MB, 0.02
_BAD_NAME = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EINVAL)
_read_boot = msgspec.msgpack.Decoder(wire.Boot).decode


class _Line:
    def __init__(self, channel: socket.socket) -> None:
        self._read, self._write = channel.makefile("rb").read, channel.sendall

    def send(self, message: wire.Reply) -> None:
        self.write(wire.encode(message))

    def write(self, message: bytes) -> None:
        self._write(wire.framed(message))

    def receive(self) -> bytes:
        return self._read(*wire.FRAME.unpack(self._read(wire.FRAME.size)))


def serve(
    channel: socket.socket, trace: int, confine: Callable[[], None], provided: Mapping[str, int]
) -> NoReturn:
    """A crash, or the supervisor's SIGABRT, writes the Python stack to the descriptor `trace`."""
    try:
        line = _Line(channel)
        try:
            confine()
            faulthandler.enable(trace)
            _answer(line, _read_boot(line.receive()), provided)
        except OverLimit as stop:
            line.send(stop.exceeded)
        except Exception as error:
            line.send(wire.Raised([type(error).__name__], clipped(str(error)), None))
    finally:
        os._exit(0)


def _answer(line: _Line, boot: wire.Boot, provided: Mapping[str, int]) -> NoReturn:
    slips: list[Problem] = []
    for name in boot.answer_files:
        boot.files[name], found = without_syntax_errors(name, boot.files[name])
        slips += found
    _write_files(boot.files)
    sys.path.append(os.getcwd())
    sys.dont_write_bytecode = True
    settle = Leftovers(boot.limits, provided).settle
    entropy = Entropy(boot.seed)
    notebook = Notebook(boot, line.send, settle, lambda cell: entropy.reset(cell=cell))
    notebook.problems += slips
    output = environment.Output(boot.limits.output_mb * MB)
    environment.prepare(notebook.namespace, boot.stubs, output)
    if boot.installed:
        refuse_what_numpy_has_removed()
        hide_other_packages({*boot.installed, *boot.stubs, *environment.INERT_PACKAGES})
    Forbidden.install(boot.forbidden)
    if boot.retry:
        run_with_reference(notebook, boot.retry, boot)
    else:
        notebook.run(boot.names | boot.also_asked)

    def call_back(calling: bytes) -> bytes:
        line.write(calling)
        return line.receive()

    def ready() -> Host:
        host = (StepwiseHost if boot.is_stepwise else Host)(
            notebook.namespace,
            boot.names | boot.also_asked,
            boot.limits.reply_mb * MB,
            modules=notebook.program.modules,
            origin=notebook.origin,
            uses=notebook.uses,
            before_case=partial(entropy.reset, notebook.program.imports("random")),
            passes_on=(),
            blanks=boot.blanks,
            call_back=call_back,
        )
        line.send(wire.Ready([*host.callables], notebook.problems, output.finish()))
        return host

    host = own = ready()
    while True:
        reply = host.reply(line.receive())
        if isinstance(reply, wire.Retry):
            host.state.restore()
            own.state.restore()
            prepare_retry(notebook, reply, boot.names)
            host = ready()
        elif isinstance(reply, wire.Inspect):
            workshop = Workshop(notebook, host, reply)
            line.send(settle() or wire.Screened([], 0, 0))
        elif isinstance(reply, wire.Screen | wire.Patch):
            answer = workshop.reply(reply)
            line.send(settle() or answer)
        elif isinstance(reply, wire.Batch):
            for answers in _answers_to(reply, host):
                line.send(settle() or answers)
        elif isinstance(reply, wire.Exceeded):
            line.send(reply)
        else:
            line.send(settle() or reply)


def _answers_to(batch: wire.Batch, host: Host) -> Iterator[wire.Answers]:
    """Often enough that quick cases never add up to a limit, on time or on a message's size."""
    cases: list[list[bytes]] = []
    size, started = 0, time.monotonic()
    for requests in batch.cases:
        cases.append([wire.encode(host.reply(request)) for request in requests])
        size += sum(map(len, cases[-1]))
        if size > _SEND_BYTES or time.monotonic() - started > _SEND_SECONDS:
            yield wire.Answers(cases)
            cases, size, started = [], 0, time.monotonic()
    if cases:
        yield wire.Answers(cases)


def _write_files(files: dict[str, bytes]) -> None:
    for name, data in files.items():
        try:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(data)
        except ValueError:
            continue  # no file can have such a name, so its import fails
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise OSError(f"{name} could not be written: {error.strerror}") from error
