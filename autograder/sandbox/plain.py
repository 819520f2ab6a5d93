"""Start sandboxes that confine nothing, without `fork`: for the self-check, and on trust."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import msgspec

from ..limits import MB, Limits
from . import scratch
from .process import Process

START_SECONDS = 120
# One BLAS thread keeps timing fair and address space small; a fixed hash seed orders sets.
ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    # Otherwise glibc hands each freed array back to the kernel, and timing counts page faults.
    **dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(16 * MB)),
    "PYTHONUTF8": "1",
    "MPLBACKEND": "template",
}


def command(module: str, *flags: str, path: tuple[str, ...] = ()) -> list[str]:
    """Run `main` of a sibling module in a new interpreter, whatever this package is called."""
    entries = [*path, str(Path(__file__).resolve().parents[2])]
    code = f"import sys; sys.path += {entries!r}; from {__package__}.{module} import main; main()"
    return [sys.executable, "-P", *flags, "-c", code]


class PlainLauncher:
    protections: tuple[str, ...] = ()

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._running: set[subprocess.Popen] | None = set()

    def start(self, source: str) -> Process:
        running = self._running
        if running is None:
            raise RuntimeError("grading has been stopped")
        folder = tempfile.mkdtemp(prefix="autograder-")
        child = subprocess.Popen(
            command("plain"),
            cwd=folder,
            env=os.environ | ENVIRONMENT,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

        def end() -> None:
            import psutil

            with contextlib.suppress(psutil.Error):
                for descendant in psutil.Process(child.pid).children(recursive=True):
                    descendant.kill()
            running.discard(child)
            child.kill()
            child.communicate()
            scratch.wipe(folder)

        running.add(child)
        try:
            return Process(child.pid, self._connect(child), None, folder, None, self._limits, end)
        except BaseException:
            end()
            raise

    def close(self) -> None:
        """Each thread that was grading then finds its sandbox dead, and clears it away."""
        running, self._running = self._running, None
        for child in list(running or ()):
            child.kill()

    def _connect(self, child: subprocess.Popen) -> socket.socket:
        """Windows cannot hand a socket to a child, so the child calls back with a password."""
        assert child.stdin
        token = secrets.token_hex()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(START_SECONDS)
            order = listener.getsockname()[1], token, self._limits
            child.stdin.write(msgspec.json.encode(order) + b"\n")
            child.stdin.flush()
            while True:
                channel, _ = listener.accept()
                channel.settimeout(START_SECONDS)
                if secrets.compare_digest(channel.recv(len(token)), token.encode()):
                    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    return channel
                channel.close()


def main() -> None:
    from .child import serve
    from .rlimits import apply_rlimits

    port, token, limits = msgspec.json.decode(sys.stdin.readline(), type=tuple[int, str, Limits])
    channel = socket.create_connection(("127.0.0.1", port))
    channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    channel.sendall(token.encode())

    def end_with_parent(line: int = os.dup(0)) -> None:
        os.read(line, 1)
        os._exit(0)

    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=end_with_parent, daemon=True).start()
    if sys.platform == "linux":  # that thread cannot run while a loop inside C holds the GIL
        from .syscalls import die_with_parent

        die_with_parent()
    apply_rlimits(limits)
    serve(channel, 2)
