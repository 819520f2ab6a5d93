"""Make a self-check's interpreter refuse what the grader's would, though this machine allows it."""

import builtins
import sys
import warnings
from collections.abc import Collection
from pathlib import Path
from typing import Any


def refuse_what_numpy_has_removed() -> None:
    """Older releases only warn of this, and the warning is easily missed."""
    warnings.filterwarnings("error", "Conversion of an array with ndim > 0", DeprecationWarning)


def is_lacking(name: str, installed: Collection[str], folder: Path) -> bool:
    """`folder` holds the notebook, and the modules beside it."""
    package = name.partition(".")[0]
    is_beside = (folder / f"{package}.py").exists() or (folder / package).is_dir()
    return not (package in installed or package in sys.stdlib_module_names or is_beside)


def hide_other_packages(installed: Collection[str]) -> None:
    """From the student's own code. A library here may need packages that it does not need there."""
    importing, folder = builtins.__import__, Path.cwd()

    def guarded(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        caller = globals.get("__name__", "") if globals else ""
        is_own = caller == "__main__" or Path(
            (globals or {}).get("__file__") or "/"
        ).is_relative_to(folder)
        if is_own and not level and is_lacking(name, installed, folder):
            raise ModuleNotFoundError(f"No module named {name.partition('.')[0]!r}")
        return importing(name, globals, locals, fromlist, level)

    builtins.__import__ = guarded
