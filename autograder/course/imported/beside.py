"""Which of the files beside a lone notebook belong to its assignment."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from ...work import Cell

_NOT_GIVEN = shutil.ignore_patterns("*.ipynb", ".*", "*.pyc", "__pycache__")


def copy_all(folder: Path, files: Path) -> None:
    shutil.copytree(folder, files, ignore=_NOT_GIVEN, dirs_exist_ok=True)


def copy_mentioned(folder: Path, cells: Iterable[Cell], tests: Iterable[str], files: Path) -> None:
    """The folder may also hold the class's work, a roster or grades, which no sandbox may see."""
    text = "\n".join([*(cell.source for cell in cells), *tests])
    others = [path for path in folder.glob("[!.]*") if path.suffix != ".ipynb"]
    while True:  # until the modules that were copied mention no more
        found = [path for path in others if _is_mentioned(path, text)]
        if not found:
            return
        for path in found:
            others.remove(path)
            if path.is_dir():
                copy_all(path, files / path.name)
            else:
                shutil.copyfile(path, files / path.name)
            if path.suffix == ".py":
                text += path.read_text(encoding="utf-8", errors="replace")


def _is_mentioned(path: Path, text: str) -> bool:
    name, module = re.escape(path.name), re.escape(path.name.removesuffix(".py"))
    if re.search(rf"(?m)^\s*(from|import|%run) +{module}\b", text):
        return True
    if path.is_dir():  # Otter's tests may be hidden ones
        return path.name != "tests" and bool(re.search(rf"""["'](\./)?{name}["'/]""", text))
    return "." in path.name and bool(re.search(rf"(?<![\w.-]){name}\b", text))
