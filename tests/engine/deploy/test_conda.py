"""conda's Pythons, like uv's, are built for an old C library, and lack calls that others have."""

import shutil

import pytest

from autograder.course.assignment import write_files
from examples.demo_class import demo_class
from tests.engine.doors import BIN, ROOT, autograder, grades, run

# The newest that is supported, and so the newest NumPy too.
VERSION = "3.15"


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba on the path")
def test_the_demo_class_gets_the_same_grades_on_condas_python(tmp_path):
    prefix = tmp_path / "conda"
    channel = "--override-channels", "--channel", "conda-forge"
    run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        prefix,
        *channel,
        f"python={VERSION}",
    )
    lock = ROOT / "requirements.lock"
    run(BIN / "uv", "pip", "install", "--quiet", "--python", prefix, "--constraint", lock, ROOT)
    write_files(tmp_path / "class", demo_class())
    run(prefix / "bin/autograder", "grade", "class", "-o", "conda-out", cwd=tmp_path, timeout=300)
    autograder("grade", tmp_path / "class", "-o", tmp_path / "out")
    assert grades(tmp_path / "conda-out") == grades(tmp_path / "out")
    assert grades(tmp_path / "out")["synthetic-right-1"]["total"] == "94"
