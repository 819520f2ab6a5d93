"""Before anything is graded, try to open the real secrets from inside a real sandbox."""

import shlex
from collections.abc import Iterable
from pathlib import Path

from ..errors import UserError
from ..limits import Limits
from ..source.cell_text import CellText
from . import wire
from .confined import no_sandbox
from .process import NotStarted
from .supervisor import Launcher, Sandbox

_PROBE = """
import os, sys

def opens(path):
    # Without Landlock, the descriptors that imports go through are also a way in.
    doors = [entry for entry in sys.path if os.path.islink(entry)]
    routes = [path, *(f"{d}/{os.path.relpath(path, os.readlink(d))}" for d in doors)]
    for route in routes:
        try:
            os.close(os.open(route, os.O_RDONLY | os.O_NONBLOCK))
            return True
        except OSError:
            if doors and os.path.isdir(route) and os.access(route, os.X_OK):
                return True  # it cannot be listed, but a file in it can be opened by name
    return False

def reachable(paths):
    return [path for path in paths if opens(path)]
"""


def probe(launcher: Launcher, limits: Limits, secrets: Iterable[Path]) -> None:
    if not launcher.protections:
        return
    paths = list(dict.fromkeys(str(path.resolve()) for path in secrets))
    boot = wire.Boot({1: _PROBE}, {}, frozenset(["reachable"]), (), (), 0, limits)
    with Sandbox(launcher, boot, CellText(())) as sandbox:
        try:
            sandbox.begin()
        except NotStarted as error:
            raise no_sandbox(f"it did not start: {error}") from error
        request = wire.Request("call", True, wire.NAMESPACE, "reachable", [paths], {})
        reply = wire.read_reply(sandbox.exchange(wire.encode(request)))
    if not isinstance(reply, wire.Returned):
        raise no_sandbox(f"it failed its own test ({reply})")
    if reply.value:
        listed = shlex.join(reply.value)
        advice = "Move them out of the folders that hold Python's libraries."
        if "Landlock" not in launcher.protections:
            advice = f"Without Landlock only file modes protect them. Run:\n  chmod o-rwx {listed}"
        raise UserError(
            f"Nothing was graded, because students' code could read: {listed}\n{advice}"
        )
