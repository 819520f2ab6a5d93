"""The IPython shell behind a notebook's magics. Most notebooks have none, so it loads late."""

import sys
import tempfile
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .habitat import nothing

# They install, draw, wait for a person, or repeat code only to time it.
_IDLE_LINES = """pip conda mamba micromamba uv matplotlib pylab gui load_ext reload_ext autoreload
    aimport config debug pdb timeit pinfo pinfo2 system sx ls cat tensorflow_version"""
_IDLE_CELLS = "bash sh script system sx ! html javascript js latex markdown svg"


class Shell(InteractiveShell):
    system = getoutput = enable_gui = show_usage = staticmethod(nothing)

    def init_virtualenv(self) -> None:
        """It would put another environment's packages on the path."""


def _start() -> Any:
    main = sys.modules["__main__"]
    config = Config({"HistoryManager": {"enabled": False}, "Completer": {"use_jedi": False}})
    with tempfile.TemporaryDirectory() as profile:
        shell = Shell.instance(config=config, ipython_dir=profile)
    sys.modules["__main__"] = main
    for kind, names in (("line", _IDLE_LINES), ("cell", _IDLE_CELLS)):
        shell.magics_manager.magics[kind].update(dict.fromkeys(names.split(), nothing))
    return shell


shell = _start()
