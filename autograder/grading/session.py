"""Set up everything that grading needs, once, and take it down again."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..course.assignment import Assignment, bundled_courses

if TYPE_CHECKING:
    from ..sandbox.supervisor import Launcher
    from .grader import Grader


@contextmanager
def open_launcher(assignment: Assignment, trust: bool) -> Iterator["Launcher"]:
    from ..sandbox.forked import ForkLauncher
    from ..sandbox.plain import PlainLauncher

    limits = assignment.limits
    launcher = PlainLauncher(limits) if trust else ForkLauncher(limits, assignment.forbidden)
    with closing(launcher):
        yield launcher


def prove_private(launcher: "Launcher", assignment: Assignment, secrets: Iterable[Path]) -> None:
    """Refuse to go on if a sandbox can open the course, any bundled copy of it, or `secrets`."""
    from ..sandbox.probe import probe

    copies = [root for root in bundled_courses() if (root / "solutions" / assignment.name).exists()]
    parts = ("solutions", "tests", "dist", ".git")
    course = [root / part for root in (assignment.root, *copies) for part in parts]
    probe(launcher, assignment.limits, [path for path in (*course, *secrets) if path.exists()])


@contextmanager
def open_grader(
    assignment: Assignment, *, trust: bool, secrets: Iterable[Path] = (), forking: bool = False
) -> Iterator["Grader"]:
    """`forking`: several forks of this process will use it."""
    with open_launcher(assignment, trust) as launcher, ExitStack() as stack:
        # Imported only now, so that the fork server warms up on another core meanwhile.
        from .grader import Grader
        from .memo import Memo
        from .reference import Reference

        memo = stack.enter_context(closing(Memo())) if forking else None
        exercises = Reference(assignment, memo).prepare()
        prove_private(launcher, assignment, secrets)
        yield Grader(assignment, exercises, launcher)
