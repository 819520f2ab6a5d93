"""What a sandbox is told about one piece of work."""

from collections.abc import Mapping

from msgspec.structs import replace

from ..course.model import Rules
from ..source.cell_text import CellText
from ..source.landmarks import Landmarks
from ..work import Work
from .supervisor import Launcher, Sandbox
from .wire import Boot


def sandbox_for(
    launcher: Launcher,
    work: Work,
    rules: Rules,
    provided: Mapping[str, bytes],
    installed: frozenset[str] = frozenset(),
) -> Sandbox:
    """`provided` holds the files that the handout puts beside the notebook."""
    cells = {
        number: cell.source
        for number, cell in enumerate(work.cells, 1)
        if cell.kind == "code" and cell.source not in rules.idle_cells
    }
    files = {name: source.encode() for name, source in work.helpers.items()}
    for name in provided:  # data files are the launcher's to supply
        is_module = name.endswith(".py")
        is_stub = name.partition("/")[0].removesuffix(".py") in rules.stubs
        if is_module and not is_stub and not (name in rules.answer_files and name in files):
            files[name] = provided[name]
    landmarks = Landmarks(work.cells)
    boot = Boot(
        cells,
        files,
        rules.names,
        rules.stubs,
        rules.forbidden,
        rules.seed,
        rules.limits,
        rules.blanks,
        installed=installed,
        answers=tuple(replace(a, cell=landmarks.checked(a.question)) for a in rules.answers),
        headings=landmarks.headings,
        answer_files=rules.answer_files,
        is_seeded=rules.is_seeded,
    )
    return Sandbox(launcher, boot, CellText(work.cells))
