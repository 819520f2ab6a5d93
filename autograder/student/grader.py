"""`grader`, as the notebook calls it: Otter's checker, with our messages and our export."""

import re
import sys
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import otter
from IPython.core.getipython import get_ipython
from IPython.display import HTML, display

from ..errors import Unreadable
from ..sandbox.forbidden import Forbidden
from ..work import Work
from . import live, saved
from .report import Report

_COLAB = (
    "Colab keeps your notebook in Drive, where this cell cannot read it. Choose Runtime > Restart "
    "session and run all, and read the output of grader.check_all(). Then choose File > Download > "
    "Download .ipynb, and upload that one .ipynb file to your course."
)


class Grader(otter.Notebook):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(tests_dir=str(saved.HANDOUT / "tests"))
        self._questions = [exercise.question.id for exercise in saved.exercises()]
        Forbidden.install(saved.kit().rules.forbidden)

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> Report:
        """Run one question's public checks on the code as you last ran it."""
        if question not in self._questions:
            choices = ", ".join(self._questions)
            return Report((), remarks=[f"{question!r} has no checks. These have: {choices}."])
        live.latest.pop(question, None)
        outcome = super().check(question, global_env or sys._getframe(1).f_globals)
        return live.latest.get(question) or Report((), remarks=[outcome.summary()])

    def check_all(self) -> Report:
        """Run every question's public checks."""
        namespace = sys._getframe(1).f_globals
        reports = [self.check(question, namespace) for question in self._questions]
        results = [result for report in reports for result in report.questions]
        return Report(results, remarks=[remark for report in reports for remark in report.remarks])

    def export(self, nb_path: str | Path | None = None, **ignored: object) -> None:
        """Check the saved notebook from scratch, and write the zip to hand in."""
        if "google.colab" in sys.modules:
            return print(_COLAB)
        works = {}
        for path in [Path(nb_path)] if nb_path else saved.notebooks():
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
        print(f"Running {path.name} from scratch, as it was last saved ...")
        display(saved.check_saved(works[path]))
        name = saved.pack(path, works[path]).name
        link = f'<a href="{quote(name)}" download="{escape(name)}">{escape(name)}</a>'
        display(HTML(f"<b>Hand in {link}</b>, which is beside this notebook."))
        return None


def _unsaved(work: Work) -> list[str]:
    """The graded names whose latest definition in this kernel is not in `work`."""
    shell = get_ipython()
    history = shell.history_manager.input_hist_raw if shell and shell.history_manager else []
    cells = {cell.source.strip() for cell in work.cells}
    unsaved = []
    for name in sorted(saved.kit().rules.names):
        defines = re.compile(rf"^((def|class) +{name}\b|{name} *=)", re.MULTILINE)
        last = next((source for source in reversed(history) if defines.search(source)), None)
        unsaved += [name] * (last is not None and last.strip() not in cells)
    return unsaved
