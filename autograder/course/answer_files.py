"""The provided modules that have solution markers, which students fill in and hand in."""

from collections.abc import Mapping
from pathlib import Path

from ..errors import UserError
from ..source.names import module_name
from ..source.statement import statements_of
from .provided import names_under
from .solution_markers import MARKER, apply_markers


class AnswerFile:
    def __init__(self, folder: Path, name: str, text: str) -> None:
        self.name = name  # its POSIX path from the notebook
        self.path = folder / name
        self.module = module_name(name)
        self.text = text
        try:
            self.statements = statements_of(text, str(self.path))
        except SyntaxError as error:
            raise UserError(f"{self.path}:{error.lineno}: {error.msg}") from error
        own = (each.reading.names for each in self.statements if not each.is_import)
        self.names = frozenset[str]().union(*own)
        self.blank = apply_markers(text, self.path, 1, solved=False)
        self.solved = apply_markers(text, self.path, 1, solved=True)


def read_answer_files(folder: Path, edited: Mapping[str, str]) -> tuple[AnswerFile, ...]:
    """`edited` holds, by name, text that stands for a file's own."""
    texts = {
        name: (folder / name).read_text(encoding="utf-8-sig", errors="replace")
        for name in names_under(folder)
        if name.endswith(".py")
    }
    marked = [name for name, text in texts.items() if MARKER.search(text)]
    return tuple(AnswerFile(folder, name, edited.get(name, texts[name])) for name in marked)
