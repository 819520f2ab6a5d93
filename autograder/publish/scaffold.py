"""Start a course from the bundled one, and an assignment from the starter."""

import re
from pathlib import Path

from ..course.assignment import assignment_names, bundled_courses, files_under, write_files
from ..course.config import FILENAME, add_settings
from ..errors import UserError

_IGNORED = b"__pycache__/\n.pytest_cache/\ndist/\nout/\n"
# Two assignments may have questions, and so modules of checks, of the same name.
_PYTEST = b"[pytest]\naddopts = --import-mode=importlib\ntestpaths = tests\n"


def copy_course(destination: Path) -> None:
    if destination.is_file() or any(destination.glob("[!.]*")):
        raise UserError(f"{destination} is not an empty folder, so nothing was written.")
    source = _bundled()
    destination.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in assignment_names(source):
        for part in ("solutions", "tests", "assignments"):
            write_files(destination / part / name, dict(files_under(source / part / name)))
    extras = {FILENAME: (source / FILENAME).read_bytes(), "pytest.ini": _PYTEST}
    if not (destination / ".gitignore").exists():
        extras[".gitignore"] = _IGNORED
    write_files(destination, extras)


def add_assignment(root: Path, name: str) -> list[Path]:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise UserError("Use lower-case letters, digits and _ in the name, starting with a letter.")
    folders = {part: root / part / name for part in ("solutions", "tests")}
    for folder in folders.values():
        if folder.exists():
            raise UserError(f"{folder} exists already, so nothing was written.")
    for part, folder in folders.items():
        write_files(folder, dict(files_under(_bundled() / "examples" / "starter" / part)))
    add_settings(root / FILENAME, name, {"tolerance": "each"})
    return list(folders.values())


def _bundled() -> Path:
    course = next(bundled_courses(), None)
    if course is None:
        raise UserError("This installation has no bundled course.")
    return course
