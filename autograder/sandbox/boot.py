"""What a sandbox is told about one piece of work."""

from collections.abc import Mapping

from ..course.model import Rules
from ..source.cell_text import CellText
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
        if name.endswith(".py") and name.partition("/")[0].removesuffix(".py") not in rules.stubs:
            files[name] = provided[name]
    settings = rules.stubs, rules.forbidden, rules.seed, rules.limits, rules.blanks
    boot = Boot(cells, files, rules.names, *settings, installed=installed)
    return Sandbox(launcher, boot, CellText(work.cells))
