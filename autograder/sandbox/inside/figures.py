"""Open and close matplotlib's figures as Jupyter does, without drawing them."""

import os
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

_NAME = "notebook_backend"
BACKEND = f"module://{_NAME}"


def close_figures(*args: object, **kwargs: object) -> None:
    """After a cell, or at `plt.show()`. A figure that a name holds can still be read."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def use_quiet_backend() -> None:
    """Before matplotlib is imported."""
    register_backend()
    os.environ["MPLBACKEND"] = BACKEND


def register_backend() -> None:
    """As a module in memory, since a sandbox may be unable to read this package's folder."""
    backend = vars(sys.modules.setdefault(_NAME, ModuleType(_NAME)))

    def on_first_use(name: str) -> Any:
        if name != "FigureCanvas":
            raise AttributeError(name)
        backend[name] = import_module("matplotlib.backends.backend_template").FigureCanvas
        return backend[name]

    backend.update(__getattr__=on_first_use, show=close_figures)
