"""Check a saved notebook from scratch, and pack it for handing in."""

import argparse
import sys
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..checks.exercise import Exercise
from ..course.model import Rules
from ..errors import Unreadable
from ..intake.helpers import all_code, follow_imports
from ..intake.notebook import read_cells
from ..sandbox.boot import sandbox_for
from ..sandbox.process import NotStarted
from ..sandbox.supervisor import Sandbox
from ..sandbox.supplies import supplies_from
from ..sandbox.unconfined import UnconfinedLauncher
from ..work import Cell, Work
from . import numpy_release
from .kit import Kit, read_kit
from .report import Report, check_fresh

RUNTIME = Path(__file__).resolve().parents[1]
HANDOUT = RUNTIME.parent
PRELOADED_FILE = "preloaded.txt"  # the modules of the assignment's packages


@cache
def kit() -> Kit:
    return read_kit(RUNTIME)


@cache
def exercises() -> list[Exercise]:
    return kit().exercises(RUNTIME)


def notebooks() -> list[Path]:
    """Those beside the self-check, the latest saved first. Dot files are editors' own copies."""
    return sorted(HANDOUT.glob("[!.]*.ipynb"), key=lambda path: -path.stat().st_mtime)


def read_work(path: Path) -> Work:
    return with_helpers(path, read_cells(path.read_bytes(), path.name))


def with_helpers(path: Path, cells: tuple[Cell, ...]) -> Work:
    def read_helper(name: str) -> bytes | None:
        file = path.parent / name
        return file.read_bytes() if is_own(name) and file != path and file.is_file() else None

    return Work(path.name, cells, follow_imports(cells, read_helper, kit().rules.answer_files))


def is_own(name: str) -> bool:
    """Whether the student writes the file that has this POSIX path from the notebook."""
    return name in kit().rules.answer_files or name.partition("/")[0] not in kit().provided


def sandbox_of(work: Work, rules: Rules) -> Sandbox:
    """A new interpreter, with no more packages than the grader has."""
    names = kit().provided_files
    preloaded = tuple((RUNTIME / PRELOADED_FILE).read_text(encoding="utf-8").split())
    supplies = supplies_from(HANDOUT, names, preloaded)
    launcher = UnconfinedLauncher(rules.limits, rules.forbidden, supplies)
    modules = {name: (HANDOUT / name).read_bytes() for name in names if name.endswith(".py")}
    return sandbox_for(launcher, work, rules, modules, kit().installed)


def numpy_remarks(sources: Iterable[str]) -> list[str]:
    return numpy_release.remarks(sources, kit().numpy, kit().numpy_names)


def check_saved(work: Work) -> Report:
    sandbox = sandbox_of(work, kit().rules)
    try:
        report = check_fresh(work, sandbox, exercises(), kit().questions, kit().template)
    except NotStarted as error:
        advice = "If a package is missing, run: python -m pip install -r requirements.txt"
        return Report((), remarks=[f"The notebook was not checked. {error}", advice])
    return replace(report, remarks=[*report.remarks, *numpy_remarks(all_code(work))])


def pack(path: Path, work: Work) -> Path:
    destination = path.with_name(f"{kit().name}-submission.zip")
    with zipfile.ZipFile(
        destination, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as archive:
        for name in (path.name, *work.helpers):
            archive.write(path.parent / name, name)
    return destination


def main() -> None:
    parser = argparse.ArgumentParser(
        f"python -m {RUNTIME.name}", description="Run a notebook from scratch and check it."
    )
    parser.add_argument("notebook", nargs="?", type=Path, help="default: the last one saved here")
    parser.add_argument("--export", action="store_true", help="also write the zip to hand in")
    options = parser.parse_args()
    path = options.notebook or next(iter(notebooks()), None)
    if path is None:
        parser.error("name a notebook")
    try:
        work = read_work(path)
    except (OSError, Unreadable) as error:
        parser.error(f"{path}: {error}")
    # Redirected output on Windows has no ✓ or ✗ in its default encoding.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    print(f"Checking {path.name}", flush=True)
    report = check_saved(work)
    print(report)
    if options.export:
        print(f"Hand in {pack(path, work)}")
    sys.exit(0 if report.passed_all else 1)
