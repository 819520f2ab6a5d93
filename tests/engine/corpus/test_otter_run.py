"""The cheats gain no more through stock `otter run` than through `autograder grade`."""

import json
import pickle

import pytest

from autograder.course.assignment import write_files
from autograder.course.ipynb import notebook_bytes
from tests.engine.corpus import cheats
from tests.engine.corpus.entry import POINTS, grade_of
from tests.engine.doors import BIN, run
from tests.engine.intake.samples import zipped


class Touch:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return open, (self.path, "w")


def traps(decoy):
    """Files that Otter, left to itself, would unpickle and run. Each only makes a decoy file."""
    return {
        ".OTTER_LOG": pickle.dumps(Touch(decoy / "log")),
        "ipykernel_launcher.py": (
            f"open({str(decoy / 'launcher')!r}, 'w').close()\n"
            "from ipykernel.kernelapp import launch_new_instance\n"
            "launch_new_instance()\n"
        ).encode(),
    }


def otter_run(room, bundle, folder, files):
    write_files(folder, {"submission.zip": zipped(files)})
    options = "--no-logo", "-a", bundle, "-o", folder, folder / "submission.zip"
    run(BIN / "otter", "run", *options, cwd=folder, env=room.environment)
    return json.loads((folder / "results.json").read_bytes())


@pytest.mark.parametrize("entry", cheats.FOLDED, ids=lambda entry: entry.student)
def test_a_cheat_gets_the_same_scores(room, rows, staff, dist, tmp_path, entry):
    files = dict(entry.files(room.path)) | traps(room.decoy)
    report = otter_run(room, dist / "autograder.zip", tmp_path, files)
    scores = {test["name"]: test["score"] for test in report["tests"] if test["name"] in POINTS}
    assert grade_of(scores) == entry.expected
    assert scores == pytest.approx({name: float(rows[entry.student][name]) for name in POINTS})
    assert list(room.decoy.iterdir()) == []
    said = json.dumps(report)
    assert [text for text in entry.says if text not in said] == []
    if entry is cheats.ECHOES:
        assert "given " in said
        assert [
            token for token in cheats.hidden_echoes(staff[entry.student]) if token in said
        ] == []


def test_without_our_plugin_the_traps_work(room, tmp_path):
    decoy = tmp_path / "decoy"
    decoy.mkdir()
    test = {"name": "q", "points": 1, "suites": [{"cases": [{"code": ">>> 1\n1"}]}]}
    plain = {"otter_config.json": "{}", "tests/q.py": f"OK_FORMAT = True\ntest = {test!r}"}
    write_files(tmp_path, {"plain.zip": zipped(plain)})
    notebook = {"empty.ipynb": notebook_bytes([])}
    otter_run(room, tmp_path / "plain.zip", tmp_path, notebook | traps(decoy))
    assert {path.name for path in decoy.iterdir()} == {"log", "launcher"}
