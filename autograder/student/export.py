"""The notebook's last cell: find the saved file, check it from scratch, and write the zip."""

import math
import os
import re
import secrets
import sys
import time
from contextlib import suppress
from html import escape
from pathlib import Path
from urllib.parse import quote

from IPython.display import display

from ..errors import Unreadable
from ..intake.notebook import tidy
from ..source.text import defined_names
from ..work import Work
from . import kernel, saved

SAVE_SECONDS = 15  # to wait for the browser, which may be slow, or show another tab
_DRAW_SECONDS = 0.3  # for it to take in this cell's output
_UNDATED = 1e9  # a file from the handout's zip is dated 1980
_COPY = re.compile(r"-Copy\d+$| copy( \d+)?$")
_COLAB = """\
Colab keeps your notebook in Drive, where this cell cannot read it. To hand it in:
1. Choose Runtime > Restart session and run all, and read the output of grader.check_all().
2. Choose File > Download > Download .ipynb.
3. Upload that one .ipynb file to your course. Do not upload handout.zip."""


def export(named: Path | None) -> None:
    if "google.colab" in sys.modules:
        print(_COLAB)
        return
    on_screen = _saved_just_now()
    path = named or on_screen or _likeliest()
    if path is None:
        print(f"Save this notebook in {saved.HANDOUT}, then run this cell again.")
        return
    try:
        work = saved.read_work(path)
    except (OSError, Unreadable) as error:
        print(f"{path.name} cannot be read: {error} Save it, then run this cell again.")
        return
    is_confirmed = on_screen is not None and path.samefile(on_screen)
    if not is_confirmed and (unsaved := _unsaved(work)):
        print(
            f"No zip was written: {path.name} does not hold the {', '.join(unsaved)} that you last "
            "ran.\nSave the notebook, then run this cell again. If you have saved, restart the "
            "kernel and run all cells."
        )
        return
    print(f"Running {path.name} from scratch, as it was {_when_saved(path)} ...")
    display(saved.check_saved(work))
    _announce(saved.pack(path, work).name, path, is_confirmed)


def _announce(name: str, path: Path, is_confirmed: bool) -> None:
    if is_confirmed:
        before = "Hand in "
        after = f", which is beside {path.name}. If you change anything, run this cell again."
    else:
        before = "This cell cannot confirm that the file is what you see on screen. It wrote "
        after = (
            f" from {path.name}, as it was {_when_saved(path)}. Hand it in only if that is this "
            "notebook, and you have changed nothing since. Otherwise save, and run this cell again."
        )
        if len(saved.notebooks()) > 1:
            after += ' To choose the notebook, run grader.export("its name.ipynb").'
    link = f'<a href="{quote(name)}" download="{escape(name)}">{escape(name)}</a>'
    html = f"<b>{escape(before)}{link}</b>{escape(after)}"
    display({"text/plain": f"{before}{name}{after}", "text/html": html}, raw=True)


def _front_ends_name() -> str:
    """The notebook that this kernel was started for. It may have been renamed since."""
    in_vs_code = vars(sys.modules["__main__"]).get("__vsc_ipynb_file__", "")
    return Path(in_vs_code or os.environ.get("JPY_SESSION_NAME", "")).name


def _saved_just_now() -> Path | None:
    """The file that has this cell's own output in it can only be the notebook on screen."""
    if not _front_ends_name():
        return None
    mark = secrets.token_hex(4)
    print(f"Saving the notebook. If this takes long, press Ctrl+S or Cmd+S. [{mark}]", flush=True)
    if "JPY_SESSION_NAME" in os.environ:
        import ipylab  # type: ignore[import-untyped]

        time.sleep(_DRAW_SECONDS)
        ipylab.JupyterFrontEnd().commands.execute("docmanager:save")
    deadline = time.monotonic() + SAVE_SECONDS
    while time.monotonic() < deadline:
        for path in saved.notebooks():
            with suppress(OSError):
                content = path.read_bytes()
                if mark.encode() in content and content.rstrip().endswith(b"\n}"):  # it is whole
                    return path
        time.sleep(0.2)
    return None


def _likeliest() -> Path | None:
    """Never a backup or an older file, however well its code fits what was run."""
    notebooks = saved.notebooks()
    originals = [path for path in notebooks if not _COPY.search(path.stem)] or notebooks
    choices = [*(path for path in notebooks if path.name == _front_ends_name()), *originals[:1]]

    def misfit(path: Path) -> float:
        with suppress(OSError, Unreadable):
            return len(_unsaved(saved.read_work(path)))
        return math.inf

    return min(choices, key=misfit, default=None)


def _when_saved(path: Path) -> str:
    if path.stat().st_mtime < _UNDATED:
        return "handed out: it has never been saved"
    seconds = max(time.time() - path.stat().st_mtime, 0)
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        if count := int(seconds // length):
            return f"saved {count} {unit}{'' if count == 1 else 's'} ago"
    return "saved a moment ago"


def _unsaved(work: Work) -> list[str]:
    """The graded names whose latest definition in this kernel is not in `work`."""
    latest = {
        name: tidy(source).strip()
        for source in kernel.history(raw=True)
        for name in sorted(saved.kit().rules.names.intersection(defined_names(source)))
    }
    cells = {cell.source.strip() for cell in work.cells}
    return [name for name, source in latest.items() if source not in cells]
