"""The notebook's last cell: find the saved file, check it from scratch, and write the zip."""

import os
import sys
import time
from html import escape
from pathlib import Path
from urllib.parse import quote

from IPython.display import display

from ..errors import Unreadable
from ..intake.notebook import tidy
from ..source.text import defined_names
from ..work import Work
from . import kernel, saved

SAVE_SECONDS = 3  # to wait for the browser, which may not be listening
_COLAB = """\
Colab keeps your notebook in Drive, where this cell cannot read it. To hand it in:
1. Choose Runtime > Restart session and run all, and read the output of grader.check_all().
2. Choose File > Download > Download .ipynb.
3. Upload that one .ipynb file to your course. Do not upload handout.zip."""


def export(named: Path | None) -> None:
    if "google.colab" in sys.modules:
        return print(_COLAB)
    _ask_browser_to_save()
    works = {}
    for path in [named] if named else saved.notebooks():
        try:
            works[path] = saved.read_work(path)
        except (OSError, Unreadable) as error:
            print(f"{path.name} cannot be read: {error}")
    if not works:
        return print(f"Save this notebook in {saved.HANDOUT}, then run this cell again.")
    # A kernel is not told when its notebook is renamed, so the notebook is known by its code.
    path = min(works, key=lambda each: len(_unsaved(works[each])))
    if unsaved := _unsaved(works[path]):
        return print(
            f"No zip was written: {path.name} does not hold the {', '.join(unsaved)} that you "
            "last ran.\nSave the notebook, then run this cell again. If you have saved, "
            "restart the kernel and run all cells."
        )
    print(f"Running {path.name} from scratch, as it was saved {_ago(path)} ...")
    if len(works) > 1:
        print('To hand in another notebook instead, run grader.export("its name.ipynb").')
    display(saved.check_saved(works[path]))
    name = saved.pack(path, works[path]).name
    link = f'<a href="{quote(name)}" download="{escape(name)}">{escape(name)}</a>'
    after = f", which is beside {path.name}. If you change anything, run this cell again."
    html = f"<b>Hand in {link}</b>{escape(after)}"
    display({"text/plain": f"Hand in {name}{after}", "text/html": html}, raw=True)
    return None


def _ask_browser_to_save() -> None:
    """A kernel cannot see an unsaved written answer. Only Jupyter's own pages can be asked."""
    if "JPY_SESSION_NAME" not in os.environ:
        return
    import ipylab  # type: ignore[import-untyped]

    def stamps() -> list[int]:
        return [path.stat().st_mtime_ns for path in saved.notebooks() if path.stat().st_size]

    before, deadline = stamps(), time.monotonic() + SAVE_SECONDS
    ipylab.JupyterFrontEnd().commands.execute("docmanager:save")
    while stamps() == before and time.monotonic() < deadline:
        time.sleep(0.1)
    time.sleep(0.2)  # the write has begun, and may not have ended


def _ago(path: Path) -> str:
    seconds = max(time.time() - path.stat().st_mtime, 0)
    units = ("day", 86400), ("hour", 3600), ("minute", 60)
    unit, count = next(((u, int(seconds // n)) for u, n in units if seconds >= n), ("", 0))
    return f"{count} {unit}{'s' * (count != 1)} ago" if count else "a moment ago"


def _unsaved(work: Work) -> list[str]:
    """The graded names whose latest definition in this kernel is not in `work`."""
    latest = {
        name: tidy(source).strip()
        for source in kernel.history(raw=True)
        for name in sorted(saved.kit().rules.names.intersection(defined_names(source)))
    }
    cells = {cell.source.strip() for cell in work.cells}
    return [name for name, source in latest.items() if source not in cells]
