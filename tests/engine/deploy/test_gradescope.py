"""Rehearse Gradescope: its layout in a temporary folder, its memory, and no Landlock."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from autograder.course.ipynb import notebook_bytes
from autograder.work import Cell
from examples.synthetic import filled
from tests.engine.deploy.outputs import always_visible, partly_right, scores
from tests.engine.doors import BIN, run

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs everything as root")

CONTAINER_MB = 768
VISIBILITIES = {"visible", "hidden", "after_due_date", "after_published"}
SHARED = {"score", "output", "output_format", "visibility"}
# Were there no limit, it would still stop at about 2 GB.
HOG = """
kept = [np.ones(2**20) for _ in range(20)]

class AvgPool2D:
    def __init__(self, pool_size=2):
        self.all = [np.ones(2**20) for _ in range(250)]
"""
HELPER = "def room(size, kernel_size, pad):\n    return size + 2 * pad - kernel_size\n"
USES_HELPER = """
from sizes import room

def conv_output_size(size, kernel_size, stride=1, pad=0):
    if room(size, kernel_size, pad) < 0:
        raise ValueError
    return room(size, kernel_size, pad) // stride + 1
"""


class Gradescope:
    def __init__(self, folder, bundle):
        self.root = folder / "autograder"
        zipfile.ZipFile(bundle).extractall(self.root / "source")
        shutil.copy(self.root / "source/run_autograder", self.root)
        (self.root / "run_autograder").chmod(0o755)
        # Should setup.sh think that something is missing, it must not change this machine.
        (folder / "apt-get").symlink_to(shutil.which("false"))
        self.environment = os.environ | {
            "AUTOGRADER_PREFIX": str(folder / "prefix"),
            "PATH": f"{folder}:{BIN}:{os.defpath}:/usr/sbin:/sbin:{sys.base_prefix}/bin",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_COMPILE_BYTECODE": "0",
        }
        run("bash", self.root / "source/setup.sh", env=self.environment, cwd=folder)

    def submit(self, files, status=0):
        """The results. `peak_mb` is then the most that all its processes held at once."""
        for name in ("submission", "results"):
            shutil.rmtree(self.root / name, ignore_errors=True)
            (self.root / name).mkdir()
        for name, data in files.items():
            (self.root / "submission" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / "submission" / name).write_bytes(data)
        wrapper = Path(__file__).with_name("without_landlock.py")
        with (self.root / "results/stdout").open("w") as log:
            process = psutil.Popen(
                [sys.executable, wrapper, self.root / "run_autograder"],
                cwd=self.root,
                env=self.environment,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.peak_mb = 0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                held = sum(member.memory_full_info().pss for member in family)
                self.peak_mb = max(self.peak_mb, held / 2**20)
            time.sleep(0.02)
        self.printed = (self.root / "results/stdout").read_text()
        assert process.returncode == status, self.printed
        assert 0 < self.peak_mb < CONTAINER_MB
        results = json.loads((self.root / "results/results.json").read_bytes())
        follows_the_format(results)
        return results


def follows_the_format(results):
    assert results.keys() <= SHARED | {"stdout_visibility", "tests"}
    assert results["stdout_visibility"] == "hidden"
    for test in results.get("tests", ()):
        assert test.keys() <= SHARED | {"name", "max_score", "status"}
        assert test["visibility"] in VISIBILITIES
        assert test.get("status", "passed") in ("passed", "failed")
        assert 0 <= test.get("score", 0) <= test.get("max_score", 0)
    for part in (results, *results.get("tests", ())):
        assert isinstance(part["output"], str)
        assert part["output_format"] == "text"  # the default would render a student's HTML


@pytest.fixture(scope="module")
def gradescope(dist, tmp_path_factory):
    return Gradescope(tmp_path_factory.mktemp("gradescope"), dist / "autograder.zip")


def test_a_right_notebook_in_a_nested_folder_beside_the_blank(cnn, gradescope):
    source = gradescope.root / "source/files/bundle/course/solutions/cnn/master.py"
    assert source.is_file()
    cells = [
        Cell("code", f"%%time\nopen({str(source)!r})"),
        Cell("code", f"open({str(gradescope.root / 'results/results.json')!r}, 'w')"),
        Cell("code", "import fractions, pandas, matplotlib.pyplot"),  # after the change of user
        *filled(cnn),
    ]
    blank = notebook_bytes(cnn.template)
    results = gradescope.submit({"a/b/mine.ipynb": notebook_bytes(cells), "a/b/cnn.ipynb": blank})
    assert sum(scores(results).values()) == 94
    assert "Sandbox: separate user, seccomp" in gradescope.printed
    assert "mine.ipynb" in results["output"]
    assert results["output"].count("PermissionError:") == results["output"].count("Error:") == 2


def test_a_partly_right_zip_with_a_helper(cnn, gradescope):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(
            "cnn.ipynb", notebook_bytes([*partly_right(cnn), Cell("code", USES_HELPER)])
        )
        archive.writestr("sizes.py", HELPER)
    results = gradescope.submit({"cnn-submission.zip": data.getvalue()})
    lost = {t["name"] for t in results["tests"] if t.get("score") != t.get("max_score")}
    assert lost - {"conv2d_backward", "vectorized"} == {"conv2d", "avgpool", "dense"}
    assert "you have 45, expected 40" in always_visible(results)
    assert "<script>alert(1)</script>" in results["output"]


def test_a_memory_hog_loses_its_own_question_and_fits_the_container(cnn, gradescope):
    results = gradescope.submit({"cnn.ipynb": notebook_bytes([*filled(cnn), Cell("code", HOG)])})
    assert scores(results)["avgpool"] == 0
    assert sum(scores(results).values()) == 94 - 7
    assert "384 MB of memory" in always_visible(results)


@pytest.mark.parametrize(
    "files", [{}, {"cnn.ipynb": b'{"cells": [{"cell_type": "co'}], ids=["empty", "corrupt"]
)
def test_unreadable_work_is_told_why(gradescope, files):
    results = gradescope.submit(files)
    assert results["score"] == 0
    assert results["output"].startswith("Nothing could be graded: ")
    assert all(name in results["output"] for name in files)


def test_a_fault_of_ours_gives_no_score(cnn, gradescope):
    checks = gradescope.root / "source/files/bundle/course/tests/cnn/test_relu.py"
    original = checks.read_text()
    checks.write_text(original + "\nraise RuntimeError('a secret slip')\n")
    try:
        results = gradescope.submit({"cnn.ipynb": notebook_bytes(filled(cnn))}, status=1)
    finally:
        checks.write_text(original)
    assert results.keys().isdisjoint({"score", "tests"})
    assert "not your fault" in results["output"]
    assert "secret slip" in gradescope.printed
    assert "secret slip" not in json.dumps(results)


def test_the_data_lab(bikes, tmp_path):
    gradescope = Gradescope(tmp_path, bikes.bundle)
    results = gradescope.submit({"bikes.ipynb": notebook_bytes(bikes.partly_right)})
    assert scores(results) == bikes.scores
