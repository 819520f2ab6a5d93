"""Run a course's checks under plain pytest: on the reference, or with `--submission` on a notebook.

pytest loads this in every run, so it imports the engine only once it meets a check.
"""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from .errors import UserError
from .markers import pytest_configure, reference, rng, student

if TYPE_CHECKING:
    from .grading.direct import DirectRun

__all__ = ["pytest_configure", "reference", "rng", "student"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autograder")
    group.addoption("--submission", type=Path, help="run the checks on this notebook or script")
    group.addoption("--trust-submissions", action="store_true", help="without a sandbox")


def pytest_sessionstart(session: pytest.Session) -> None:
    session.config.pluginmanager.register(_Runner())


class _Runner:
    def __init__(self) -> None:
        self._open = ExitStack()
        self._runs: dict[Path, DirectRun] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> bool | None:
        folder = pyfuncitem.path.parent
        if not (folder.parent.parent / "solutions" / folder.name / "master.py").is_file():
            return None
        run = self._run_for(folder, pyfuncitem.config)
        question = pyfuncitem.path.stem.removeprefix("test_")
        if question in run.assignment.left_out:
            pytest.skip(f"`questions` leaves out `{question}`")
        try:
            complaint = run.complaint(pyfuncitem)
        except UserError as error:
            complaint = str(error)
        if complaint:
            pytest.fail(complaint, pytrace=False)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Iterator[None]:
        with self._open:
            return (yield)

    def _run_for(self, folder: Path, config: pytest.Config) -> "DirectRun":
        from .grading.direct import DirectRun

        if folder not in self._runs:
            options = config.option.submission, config.option.trust_submissions
            try:
                self._runs[folder] = DirectRun(folder, *options, self._open)
            except UserError as error:
                pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
        return self._runs[folder]
