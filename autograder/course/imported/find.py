"""Tell what kind of thing `--course` names, and read it if it is another tool's."""

import json
import shutil
import tempfile
from pathlib import Path

import msgspec

from ...errors import UserError
from ...limits import Limits
from ...policy import Policy
from ..config import FILENAME
from . import nbgrader, otter
from .assignment import LIMITS, SHIPPED, Imported
from .model import Suite
from .notebooks import read_notebook

SETTINGS = "autograder.json"


def load_imported(path: Path, name: str | None) -> Imported:
    path = path.resolve()
    files = tempfile.TemporaryDirectory(prefix="autograder-files-")
    if (path / SHIPPED).is_file():
        shipped = (path / SHIPPED).read_bytes()
        suite, limits = msgspec.msgpack.decode(shipped, type=tuple[Suite, Limits])
        if (path / "files").is_dir():
            shutil.copytree(path / "files", files.name, dirs_exist_ok=True)
        return Imported(path, suite, files, Policy(), limits)
    suite = _read(path, name, Path(files.name))
    settings = _settings(path)
    try:
        limits = msgspec.convert(msgspec.structs.asdict(LIMITS) | settings.limits, Limits)
    except msgspec.ValidationError as error:
        raise UserError(f"{SETTINGS}: `limits`: {error}") from error
    student_files = *suite.student_files, *settings.student_files
    suite = msgspec.structs.replace(suite, student_files=student_files)
    return Imported(path, suite, files, settings.policies.get(suite.name, Policy()), limits)


def _read(path: Path, name: str | None, files: Path) -> Suite:
    if path.is_dir():
        return _read_folder(path, name, files)
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if path.suffix.lower() == ".zip":
        return otter.read_bundle(path, files)
    if path.suffix.lower() != ".ipynb":
        raise UserError(f"{path} is neither a zip nor a Jupyter notebook of Python.")
    notebook = read_notebook(path)
    if otter.is_master(notebook):
        return otter.read_master(path, files)
    # Courses that moved to Otter still have nbgrader's marks on some cells.
    if nbgrader.is_source(notebook) and not otter.is_handed_out(notebook):
        return nbgrader.read_sources([path], files)
    return otter.read_handed_out(path, files)


def _read_folder(path: Path, name: str | None, files: Path) -> Suite:
    if (path / "source").is_dir():
        path /= "source"
    if path.name == "source":
        path = _assignment_in(path, name)
    sources = [p for p in sorted(path.glob("[!.]*.ipynb")) if nbgrader.is_source(read_notebook(p))]
    if sources:
        return nbgrader.read_sources(sources, files)
    if (path / "tests").is_dir() and (path / "run_autograder").is_file():
        return otter.read_folder(path, files, path.name, path)
    raise UserError(
        f"{path} is not a course: it has no {FILENAME} of ours, and none of nbgrader's notebooks. "
        "See `autograder init`, or name Otter's autograder.zip or master notebook."
    )


def _assignment_in(source: Path, name: str | None) -> Path:
    names = sorted({path.parent.name for path in source.glob("[!.]*/[!.]*.ipynb")})
    if name in names or (name is None and len(names) == 1):
        return source / (name or names[0])
    raise UserError(f"Choose an assignment of {source} with --assignment: {', '.join(names)}.")


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    limits: dict[str, float] = {}
    student_files: tuple[str, ...] = ()
    policies: dict[str, Policy] = {}  # by assignment


def _settings(path: Path) -> _Settings:
    """From the course's folder or, for nbgrader, the one that holds `source/`."""
    folder = path if path.is_dir() else path.parent
    roots = [each.parent for each in (folder, folder.parent) if each.name == "source"]
    for file in (each / SETTINGS for each in (folder, *roots)):
        if file.is_file():
            try:
                return msgspec.convert(json.loads(file.read_bytes()), _Settings)
            except ValueError as error:
                raise UserError(f"{file}: {error}") from error
    return _Settings()
