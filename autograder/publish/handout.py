"""The files of handout.zip: the template, the public checks, and the runtime that runs them."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import msgspec
from msgspec.structs import replace
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ..checks.diagnosis import KnownMistake
from ..checks.exercise import Exercise
from ..checks.recording import Recording
from ..course.assignment import DISTRIBUTION, ENGINE, Assignment
from ..course.imports import imported_packages
from ..course.ipynb import notebook_bytes
from ..course.model import Question
from ..course.template import RUNTIME
from ..grading.reference import Reference
from ..reports.text import HIDDEN_REMAIN
from ..source.statement import statements_of
from ..student.kit import KIT_FILE, PUBLIC, Kit
from ..student.numpy_release import numpy_names
from ..student.saved import PRELOADED_FILE
from .leaks import refuse_leaks
from .public import public_checks

# The last is run by name, as an interpreter of its own.
_ENTRY_POINTS = ("student/grader.py", "checks/__init__.py", "sandbox/inside/standalone.py")
_INIT = '''\
"""The self-check. You need not read or change anything in this folder."""

import sys

if sys.version_info < (3, 11):
    sys.exit("This assignment needs Python 3.11 or later, but this is " + sys.version.split()[0])
'''
_OTTER_TEST = """\
from otter.test_files import test_case

from {runtime}.student.live import pass_public_checks

OK_FORMAT = False
name = "{id}"


@test_case(name="public checks", success_message="{remain}")
def public_checks(env):
    pass_public_checks(name, env)
"""
# Wide ranges, so that pip installs only what is missing and replaces nothing, as on Colab.
_REQUIREMENTS = """\
numpy>=1.26
matplotlib>=3.7
otter-grader>=7.0,<7.1
pytest>=8.4
msgspec>=0.19
psutil>=5.9.5
"""
_README = """\
# {title}

You need Python 3.11 or later. In this folder, run:

    python -m pip install -r requirements.txt jupyterlab
    jupyter lab {name}.ipynb

The notebook explains the rest. To check it from a terminal: `python -m {runtime}`.

On Colab, open {name}.ipynb, then upload handout.zip, still zipped, under Files in the left bar.
"""


def handout_files(reference: Reference) -> dict[str, bytes]:
    assignment, exercises = reference.assignment, reference.prepare()
    name = assignment.name
    kit = _kit(assignment, exercises)
    texts = {
        "README.md": _README.format(title=assignment.title, name=name, runtime=RUNTIME),
        "requirements.txt": _REQUIREMENTS + "".join(f"{line}\n" for line in assignment.packages),
        f"{RUNTIME}/{PRELOADED_FILE}": "\n".join(assignment.preloaded),
        f"{RUNTIME}/__init__.py": _INIT,
        f"{RUNTIME}/__main__.py": "from .student.saved import main\n\nmain()\n",
    }
    for exercise in exercises:
        test = _OTTER_TEST.format(runtime=RUNTIME, id=exercise.question.id, remain=HIDDEN_REMAIN)
        texts[f"tests/{exercise.question.id}.py"] = test
    checks = public_checks(assignment, exercises)
    refuse_leaks(reference, checks, kit)
    texts |= {f"{RUNTIME}/{PUBLIC}/{name}/{path}": source for path, source in checks.items()}
    return {
        f"{name}.ipynb": notebook_bytes(assignment.template),
        **assignment.provided_files,
        **{f"{RUNTIME}/{p.relative_to(ENGINE).as_posix()}": p.read_bytes() for p in _runtime()},
        **{path: text.encode() for path, text in texts.items()},
        f"{RUNTIME}/{KIT_FILE}": msgspec.msgpack.encode(kit),
    }


def _runtime() -> list[Path]:
    """The engine's modules that the self-check imports, at any remove."""
    found: set[Path] = set()
    pending = [ENGINE / name for name in _ENTRY_POINTS]
    while pending:
        path = pending.pop()
        if path in found or not path.is_file():
            continue
        found.add(path)
        pending.append(path.with_name("__init__.py"))
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
                modules = [base, *(base / alias.name for alias in node.names)]
                pending += [module.with_suffix(".py") for module in modules]
    return sorted(found)


def _kit(assignment: Assignment, exercises: Sequence[Exercise]) -> Kit:
    return Kit(
        name=assignment.name,
        questions=tuple(Question(q.id, q.title, q.points, q.names) for q in assignment.questions),
        rules=replace(assignment.rules, seed=0),
        template=assignment.template,
        provided=assignment.provided,
        provided_files=tuple(assignment.provided_files),
        numpy=metadata.version("numpy"),
        numpy_names=numpy_names(),
        installed=_graders_packages(assignment),
        recordings={
            case.id: _for_students(e.recording(case)) for e in exercises for case in e.public
        },
        mistakes={exercise.question.id: _public_mistakes(exercise) for exercise in exercises},
    )


def _graders_packages(assignment: Assignment) -> frozenset[str]:
    """Those that any grader has. This machine may have more, which Gradescope would lack."""
    required = _required_distributions(assignment.packages)
    packages = {
        package
        for package, distributions in metadata.packages_distributions().items()
        if required.intersection(map(canonicalize_name, distributions))
    }
    statements = list(assignment.master.all_statements)
    for name in assignment.provided_files:
        if name.endswith(".py"):
            statements += statements_of(assignment.provided_files[name])
    return frozenset(packages | imported_packages(statements))


def _required_distributions(declared: Sequence[str]) -> set[str]:
    """What installing the autograder and the `declared` packages installs, at any remove."""
    found: set[tuple[str, str]] = set()
    roots = map(Requirement, [DISTRIBUTION, *declared])
    pending = [(root.name, extra) for root in roots for extra in ("", *root.extras)]
    while pending:
        name, extra = pending.pop()
        if (name, extra) in found:
            continue
        found.add((name, extra))
        with suppress(metadata.PackageNotFoundError):
            for needed in map(Requirement, metadata.requires(name) or ()):
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    pending += [(needed.name, each) for each in ("", *needed.extras)]
    return {canonicalize_name(name) for name, _ in found}


def _for_students(recording: Recording) -> Recording:
    """Without what the reference said in the student's place, which may be a graded value."""
    return Recording(recording.names, replace(recording.reference, requests=[]))


def _public_mistakes(exercise: Exercise) -> list[KnownMistake]:
    found = []
    for mistake in exercise.mistakes():
        evidence = {case.id: mistake.evidence[case.id] for case in exercise.public}
        if any(evidence.values()):
            found.append(replace(mistake, evidence=evidence))
    return found
