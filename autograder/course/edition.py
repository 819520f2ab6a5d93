"""What an assignment judged work by at one time, and which questions a later edit touches.

A gradebook keeps editions whole, and not as hashes, so that today's Python and today's rules
compare both sides. An upgrade of either can then make no grade look out of date.
"""

import hashlib
import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from msgspec import Struct

from ..limits import Limits
from ..source.bare import bare, words
from ..source.dependencies import Dependencies
from ..source.statement import statements_of
from .any_assignment import AnyAssignment
from .assignment import Assignment, files_under
from .master import FIGURES
from .packages import names_of

if TYPE_CHECKING:
    from .imported.assignment import Imported

_NEVER_JUDGES = re.compile(rf"checks/(mistakes|styles)/.*|provided/{FIGURES}\.py|.*/README[^/]*")


class Edition(Struct, frozen=True, omit_defaults=True):
    questions: dict[str, tuple[tuple[str, ...], float]]  # names and points; no names if written
    reference: str
    modules: dict[str, str]  # source, by path under checks/ or provided/
    data: dict[str, str]  # a hash of each other file
    seed: int
    limits: Limits
    forbidden: tuple[str, ...]
    packages: tuple[str, ...] = ()  # their names alone
    tolerance: str = "largest"


def edition_of(assignment: AnyAssignment) -> Edition:
    if not isinstance(assignment, Assignment):
        return _of_imported(assignment)
    files = {f"checks/{path}": content for path, content in files_under(assignment.checks)}
    provided = files_under(assignment.provided_files.folder)  # with their solutions
    files |= {f"provided/{path}": content for path, content in provided}
    modules, data = {}, {}
    for path, content in files.items():
        if _NEVER_JUDGES.fullmatch(path):
            continue
        if path.endswith(".py"):
            modules[path] = content.decode("utf-8-sig", errors="replace")
        else:
            data[path] = hashlib.sha256(content).hexdigest()
    return Edition(
        {question.id: (question.names, question.points) for question in assignment.questions},
        assignment.master.code,
        modules,
        data,
        assignment.seed,
        assignment.limits,
        assignment.forbidden,
        names_of(assignment.packages),
        assignment.tolerance or "each",
    )


def _of_imported(assignment: "Imported") -> Edition:
    """Each question's tests stand as its module, and the given code among the data."""
    suite, modules = assignment.suite, {}
    tests = [test for sheet in suite.sheets for test in sheet.tests]
    for question in suite.questions:
        own = [(t.source, t.points, t.hidden_from) for t in tests if t.question == question.id]
        if own:
            modules[f"checks/test_{question.id}.py"] = (
                f"tests = {own, question.id in suite.all_or_nothing}"
            )
    files = dict(assignment.provided_files)
    for sheet in suite.sheets:
        # A cell of nbgrader's tests can leave variables for the next one.
        cells = sheet.solved or sheet.blank
        code = [cell.source for cell in cells if cell.kind == "code"]
        files[f"{sheet.name}.ipynb"] = repr((code, suite.seed, suite.seed_variable)).encode()
    data = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    questions = {question.id: (question.names, question.points) for question in suite.questions}
    return Edition(questions, "", modules, data, 0, assignment.limits, ())


def changed_questions(old: Edition, new: Edition) -> tuple[str, ...]:
    """Those whose results under `old` do not hold under `new`."""
    if old == new:
        return ()
    before, after = _grounds(old), _grounds(new)
    changed = [key for key in after if before.get(key) != after[key]]
    # An answer that is no longer graded is no longer replaced in the retries of others.
    removed = [key for key, (names, _) in old.questions.items() if names and key not in after]
    return (*changed, *removed)


def _grounds(edition: Edition) -> dict[str, object]:
    """For each question, all that its result depends on."""
    provided = {p: bare(code) for p, code in edition.modules.items() if p.startswith("provided/")}
    settings = edition.seed, edition.limits, edition.forbidden, edition.packages, edition.tolerance
    common = provided, edition.data, settings
    statements = statements_of(edition.reference)
    graded = {name for names, _ in edition.questions.values() for name in names}
    defined = {name for statement in statements for name in statement.binds}
    dependencies = Dependencies([statements], graded, harmless=())
    lines = edition.reference.split("\n")
    grounds: dict[str, object] = {}
    for key, (names, points) in edition.questions.items():
        if not names:
            grounds[key] = "written"  # its points and rubric are watched by each mark
            continue
        modules, mentioned = _checks_of(key, edition.modules)
        needed = dependencies.needed({*names, *(mentioned & defined)})
        reference = [bare("\n".join(lines[s.lines])) for s in statements if s in needed]
        grounds[key] = common, names, points, modules, reference
    return grounds


def _checks_of(question: str, modules: dict[str, str]) -> tuple[dict[str, str], set[str]]:
    """Its test file with every module that this may import, and all the words in them."""
    checks = {path: PurePosixPath(path) for path in modules if path.startswith("checks/")}
    mentioned = {f"test_{question}", "conftest", "__init__"}
    found: dict[str, str] = {}
    while True:
        new = [p for p, path in checks.items() if path.stem in mentioned and p not in found]
        if not new:
            return found, mentioned
        for path in new:
            found[path] = bare(modules[path])
            try:
                mentioned.update(part for word in words(modules[path]) for part in word.split("."))
            except (SyntaxError, ValueError):
                continue  # grading will say what is wrong with it
