"""Write an assignment's template, handout, Otter bundle and solved notebook."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ..course.assignment import Assignment, write_files
from ..course.ipynb import notebook_bytes
from ..course.template import notebook_cells
from ..grading.reference import Reference
from .bundle import bundle_files
from .handout import handout_files


def build(assignment: Assignment, output: Path) -> list[Path]:
    """Nothing is written unless all of it can be."""
    name = assignment.name
    handout = handout_files(Reference(assignment))
    solved = notebook_cells(assignment.master, assignment.forbidden, solved=True)
    built = {
        "handout.zip": _zipped(handout),
        "autograder.zip": _zipped(bundle_files(assignment)),
        "solution.ipynb": notebook_bytes(solved),
    }
    template = assignment.root / "assignments" / name / f"{name}.ipynb"
    # An unchanged template is left alone, since the bundled course may be read-only.
    if not template.is_file() or template.read_bytes() != handout[template.name]:
        write_files(template.parent, {template.name: handout[template.name]})
    output.mkdir(mode=0o700, parents=True, exist_ok=True)  # two of the three hold the solutions
    write_files(output / name, built)
    return [template, *(output / name / file for file in built)]


def _zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
