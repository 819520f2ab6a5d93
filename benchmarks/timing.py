"""Time commands and calls on an equal footing."""

import compileall
import os
import platform
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

from autograder.course.assignment import ENGINE

BIN = Path(sys.executable).parent
CORES = 2


def level_the_field() -> str:
    """Keep everyone to the same cores, with compiled bytecode. Returns the hardware, in words."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for folder in (ENGINE, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2, workers=CORES)
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in lines if "model name" in line), "")
    return f"{CORES} cores of {model or platform.machine()}, Python {platform.python_version()}"


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def timed(*command: str | Path, cwd: Path | None = None) -> float:
    """Seconds that a command takes, from a cold start. It must succeed."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout}\n{done.stderr}")
    return time.perf_counter() - start
