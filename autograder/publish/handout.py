"""The files of handout.zip: the template, the public checks, and the runtime that runs them."""

import re
from collections.abc import Sequence
from importlib import metadata

import msgspec
from msgspec.structs import replace

from ..checks.recording import yardstick
from ..checks.suite import Exercise
from ..course.assignment import ENGINE, Assignment, files_under
from ..course.ipynb import notebook_bytes
from ..course.model import Question
from ..course.template import RUNTIME
from ..reports.text import HIDDEN_REMAIN
from ..student.kit import KIT_FILE, PUBLIC, Kit, RecordedMistake, Symptom
from .leaks import refuse_leaks
from .public import public_checks

_RUNTIME = re.compile(
    r"""(\w+/)?__init__\.py | (checks|student)/.*
    | (errors|limits|markers|names|percent|results|work)\.py
    | course/(model|written)\.py | intake/(helpers|notebook)\.py | reports/(markup|text)\.py
    | sandbox/(boot|cells|child|forbidden|habitat|host|link|magics|plain|process|rlimits)\.py
    | sandbox/(scratch|supervisor|wire)\.py""",
    re.VERBOSE,
)
_OTTER_TEST = """\
from otter.test_files import test_case

from {runtime}.student.live import require

OK_FORMAT = False
name = "{id}"


@test_case(name="public checks", success_message="{remain}")
def public_checks(env):
    require(name, env)
"""
_README = """\
# {title}

You need Python 3.11, 3.12 or 3.13. In this folder, run:

    python -m pip install -r requirements.txt
    jupyter lab {name}.ipynb

The notebook explains the rest. To check it from a terminal: `python -m {runtime}`.

On Colab, open {name}.ipynb, then upload handout.zip, still zipped, under Files in the left bar.
"""


def handout_files(assignment: Assignment, exercises: Sequence[Exercise]) -> dict[str, bytes]:
    name = assignment.name
    kit = _kit(assignment, exercises)
    texts = {
        "README.md": _README.format(title=assignment.title, name=name, runtime=RUNTIME),
        "requirements.txt": _requirements(),
        f"{RUNTIME}/__main__.py": "from .student.saved import main\n\nmain()\n",
    }
    for exercise in exercises:
        test = _OTTER_TEST.format(runtime=RUNTIME, id=exercise.question.id, remain=HIDDEN_REMAIN)
        texts[f"tests/{exercise.question.id}.py"] = test
    checks = public_checks(assignment, exercises)
    refuse_leaks(assignment, exercises, checks, kit)
    texts |= {f"{RUNTIME}/{PUBLIC}/{name}/{path}": source for path, source in checks.items()}
    runtime = {path: data for path, data in files_under(ENGINE) if _RUNTIME.fullmatch(path)}
    return {
        f"{name}.ipynb": notebook_bytes(assignment.template),
        **assignment.provided_files,
        **{path: text.encode() for path, text in texts.items()},
        **{f"{RUNTIME}/{path}": data for path, data in runtime.items()},
        f"{RUNTIME}/{KIT_FILE}": msgspec.msgpack.encode(kit),
    }


def _requirements() -> str:
    """NumPy is pinned, since a release can change what an answer does. The rest may move."""
    lines = [f"numpy=={metadata.version('numpy')}"]
    for package in ("otter-grader", "pytest", "msgspec", "psutil"):
        lines.append(f"{package}~={'.'.join(metadata.version(package).split('.')[:2])}")
    return "\n".join([*lines, "matplotlib~=3.10", "jupyterlab~=4.2", ""])


def _kit(assignment: Assignment, exercises: Sequence[Exercise]) -> Kit:
    mistakes: dict[str, list[RecordedMistake]] = {}
    for exercise in exercises:
        recorded = mistakes[exercise.question.id] = []
        for known in exercise.known():
            verdicts = {case.id: known.verdict(case) for case in exercise.public}
            symptoms = {
                k: Symptom.of(v.outcome, v.evidence) for k, v in verdicts.items() if v.evidence
            }
            recorded += [RecordedMistake(known.hint, known.any_error, symptoms)] * bool(symptoms)
    return Kit(
        name=assignment.name,
        questions=tuple(Question(q.id, q.title, q.points, q.names) for q in assignment.questions),
        rules=replace(assignment.rules, seed=0),
        template=assignment.template,
        provided=assignment.provided,
        provided_files=tuple(assignment.provided_files),
        pace=yardstick(),
        recordings={case.id: e.recording(case) for e in exercises for case in e.public},
        mistakes=mistakes,
    )
