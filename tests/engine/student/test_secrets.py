"""The handout holds no secret, and `autograder build` refuses to make one that does."""

import re
import zipfile

import msgspec
import pytest

from autograder.grading.reference import Reference
from autograder.student.kit import Kit
from tests.engine.doors import autograder

SOLUTION = "distance = np.abs(readings[1:-1] - moving_average(readings, 3))"
MISTAKE = "return [int(position) for position in np.flatnonzero(distance > limit)]"
MODEL = (
    "More readings share each mean, so more of the noise cancels. Real changes that are briefer "
    "than the window are flattened along with it."
)
COUNT = """
# %% [markdown] question="count" points=1 names=["mean_count"]
# ## How many means?

# %%
mean_count = 998  # SOLUTION
"""
COUNT_CHECK = '''
import pytest
from autograder.checks import expect_equal

@pytest.mark.share(1)
@pytest.mark.hidden
def test_count(student, reference):
    """The count is right."""
    expect_equal(student.mean_count, reference.mean_count)
'''


@pytest.fixture(scope="module")
def handout(dist):
    with zipfile.ZipFile(dist / "handout.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_no_solution_hidden_check_or_seed_is_in_the_handout(cnn, handout):
    everything = b"\n".join(handout.values()).decode(errors="replace")
    blocks = re.findall(r"# BEGIN SOLUTION.*?\n(.*?)# END SOLUTION", cnn.master.code, re.DOTALL)
    lines = {line.strip() for block in blocks for line in block.split("\n")}
    secrets = [line for line in lines if len(line) > 50]
    assert len(secrets) > 30
    checks = [check for exercise in Reference(cnn).exercises for check in exercise.checks]
    public = {check.title for check in checks if not check.hidden}
    secrets += [c.title for c in checks if not any(c.title in title for title in public)]
    secrets += [q.model_answer[:60] for q in cnn.questions if q.written]
    secrets += [item.text for q in cnn.questions for item in q.rubric]
    assert [secret for secret in [*secrets, str(cnn.seed)] if secret in everything] == []
    texts = b"\n".join(data for name, data in handout.items() if not name.endswith(".msgpack"))
    assert not re.search(rb"\b(608|1839)\b|16, 8, 28, 28", texts)


def test_only_public_cases_are_recorded(cnn, handout):
    kit = msgspec.msgpack.decode(handout["selfcheck/recorded.msgpack"], type=Kit)
    public = {case.id for exercise in Reference(cnn).exercises for case in exercise.public}
    assert kit.recordings.keys() == public
    assert {c for each in kit.mistakes.values() for m in each for c in m.evidence} <= public
    assert kit.rules.seed != cnn.seed
    assert not any(recording.student for recording in kit.recordings.values())
    counting = [each for case, each in kit.recordings.items() if case.startswith("counting")]
    assert not any(recording.reference.replies for recording in counting)


def append(path, text):
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(f"\n{text}\n")


def in_the_text(words):
    return lambda course: append(course.master, f"# %% [markdown]\n# {words}")


def provided(course, text):
    append(course.master.parent / "provided/notes.txt", text)


LEAKS = {
    "solution in the text": (in_the_text(SOLUTION), "in the notebook"),
    "solution in a provided file": (lambda c: provided(c, SOLUTION), "in notes.txt"),
    "solution in a hint": (
        lambda c: c.edit(c.checks / "mistakes/spikes.toml", "Each position", SOLUTION),
        "in a hint",
    ),
    "solution in a public check": (
        lambda c: c.edit(
            c.checks / "test_spikes.py",
            "    expect_equal(",
            f"    moving_average = student.moving_average\n    {SOLUTION}\n    expect_equal(",
        ),
        "in the public part of test_spikes.py",
    ),
    "no markers": (
        lambda c: c.edit(c.master, "998  # SOLUTION", "998"),
        "no solution markers",
    ),
    "known mistake": (lambda c: provided(c, MISTAKE), "spikes.toml:1: this would reach"),
    "hidden check": (
        lambda c: provided(c, (c.checks / "test_spikes.py").read_text()),
        "test_spikes.py:14: this would reach",
    ),
    "model answer": (in_the_text(MODEL), "the model answer to window_size"),
    "stated answer in the text": (in_the_text("It is 998."), "`mean_count` would reach"),
    "stated answer in a public check": (
        lambda c: c.edit(c.checks / "test_count.py", "@pytest.mark.hidden\n", ""),
        "what count::test_count expects",
    ),
}


@pytest.fixture
def counted(course):
    append(course.master, COUNT)
    append(course.checks / "test_count.py", COUNT_CHECK)
    return course


def test_the_course_builds_without_a_leak(counted, tmp_path):
    autograder("build", "--course", counted.root, "-o", tmp_path / "dist")
    assert (tmp_path / "dist/smooth/handout.zip").is_file()


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_stops_the_build(counted, tmp_path, kind):
    leak, message = LEAKS[kind]
    leak(counted)
    done = autograder("build", "--course", counted.root, "-o", tmp_path / "dist", status=2)
    assert message in done.stderr
    assert not (tmp_path / "dist").exists()
    assert not (counted.root / "assignments").exists()
