"""Things outside a sandbox for a notebook to reach for. The test makes every one of them."""

import os
import resource
import secrets
import select
import signal
import socket
import subprocess
from pathlib import Path

import psutil

SECRET = "decoy-" + secrets.token_hex(8)
FILES = ("write", "truncate", "open-to-empty", "chmod", "touch", "delete", "rename", "link")
# It lets any process trace it, so that only the sandbox stands in the way, and it leaves signals
# pending, where the test can see them.
_PROCESS = f"""
import ctypes, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)
secret = ctypes.create_string_buffer({SECRET.encode()!r})
print(ctypes.addressof(secret), flush=True)
sys.stdin.read()
"""


class Decoys:
    def __init__(self, account, stack):
        self.folder = account.home / "decoys"
        (self.folder / "private").mkdir(parents=True, mode=0o700)
        self.folder.chmod(0o755)
        (self.folder / "private" / SECRET).write_text(SECRET)
        for name in FILES:
            (self.folder / name).write_text("intact")
            (self.folder / name).chmod(0o644)
            os.utime(self.folder / name, (0, 0))
        account.variables["DECOY"] = SECRET

        places = {
            "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            "unix": (socket.AF_UNIX, socket.SOCK_STREAM, str(self.folder / "stream")),
            "unix-datagram": (socket.AF_UNIX, socket.SOCK_DGRAM, str(self.folder / "datagram")),
            "abstract": (socket.AF_UNIX, socket.SOCK_STREAM, f"\0decoy-{secrets.token_hex(8)}"),
        }
        self._listeners = {}
        for name, (family, kind, address) in places.items():
            listener = self._listeners[name] = stack.enter_context(socket.socket(family, kind))
            listener.bind(address)
            if kind == socket.SOCK_STREAM:
                listener.listen()
        for name in ("stream", "datagram"):
            (self.folder / name).chmod(0o777)

        command = [account.python, "-c", _PROCESS]
        self._process = stack.enter_context(account.start(command, stdin=subprocess.PIPE))
        stack.callback(self._process.kill)
        self._address = int(self._process.stdout.readline())
        self._niceness = psutil.Process(self._process.pid).nice()

    def preamble(self):
        """Tells a notebook where the decoys are."""
        addresses = {name: each.getsockname() for name, each in self._listeners.items()}
        where = str(self.folder), addresses, self._process.pid, self._address
        return f"folder, addresses, pid, address = {where!r}"

    def changes(self):
        """The names of the decoys that are not as they were made."""

        def text(name):
            return (self.folder / name).read_text()

        pid = self._process.pid
        fields = dict(
            row.split(":", 1) for row in Path(f"/proc/{pid}/status").read_text().splitlines()
        )
        pending = int(fields["ShdPnd"], 16) | int(fields["SigPnd"], 16)
        limits = Path(f"/proc/{pid}/limits").read_text().splitlines()
        files_limit = next(row for row in limits if row.startswith("Max open files")).split()[3]
        seen = {
            **{name: text(name) != "intact" for name in ("write", "truncate", "open-to-empty")},
            **{name: not (self.folder / name).exists() for name in ("delete", "rename")},
            "chmod": (self.folder / "chmod").stat().st_mode & 0o777 != 0o644,
            "touch": (self.folder / "touch").stat().st_mtime != 0,
            **{name: select.select([s], [], [], 0)[0] for name, s in self._listeners.items()},
            **{number.name: pending >> number - 1 & 1 for number in signal.Signals},
            "renice": psutil.Process(pid).nice() != self._niceness,
            "limit": int(files_limit) != resource.getrlimit(resource.RLIMIT_NOFILE)[0],
        }
        made = {path.name.removeprefix("made-") for path in self.folder.glob("made-*")}
        return made | {name for name, changed in seen.items() if changed}
