"""The files of autograder.zip, for `otter run` and for Gradescope."""

import contextlib
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from ..course.assignment import DISTRIBUTION, ENGINE, Assignment, files_under, write_files
from ..course.config import FILENAME
from ..course.packages import pinned

FOLDER = "bundle"  # under Otter's `files/`, it holds `course/` and `engine/`
_SCRIPTS = Path(__file__).with_name("gradescope")


def bundle_files(assignment: Assignment) -> dict[str, bytes]:
    """Otter's generator makes the bundle. Its conda scripts then give way to ours."""
    from otter.generate import main as generate

    course = assignment.files()
    config = course.pop(FILENAME)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_files(Path(), {FILENAME: config, "tests/README.py": _NO_TESTS})
        write_files(Path(FOLDER, "course"), course)
        write_files(Path(FOLDER, "engine", ENGINE.name), dict(files_under(ENGINE)))
        generate(output_path="generated.zip", files=[FOLDER])
        with zipfile.ZipFile("generated.zip") as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    del files["environment.yml"], files["run_otter.py"]
    python = "{}.{}\n".format(*sys.version_info).encode()
    versions = {"requirements.txt": _requirements(assignment), "python-version": python}
    return files | dict(files_under(_SCRIPTS)) | versions


_NO_TESTS = b"# Otter needs this folder. The checks are pytest files, which its plugin runs.\n"


def _requirements(assignment: Assignment) -> bytes:
    """The releases that built the bundle, so that it grades as this machine does."""
    lines = []
    for requirement in map(Requirement, metadata.requires(DISTRIBUTION) or ()):
        if not requirement.marker or requirement.marker.evaluate(
            {"sys_platform": "linux", "extra": ""}
        ):
            requirement.marker = None
            with contextlib.suppress(metadata.PackageNotFoundError):  # built on another system
                requirement.specifier &= f"=={metadata.version(requirement.name)}"
            lines.append(f"{requirement}\n")
    lines += [f"{pin}\n" for pin in pinned(assignment.packages)]
    return "".join(lines).encode()
