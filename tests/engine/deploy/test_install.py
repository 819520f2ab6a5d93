"""Install into a new environment, away from the checkout, and use it from an empty folder."""

import os
import shutil
import sys

import pytest

from autograder.work import Cell
from examples.synthetic import filled
from tests.engine.doors import BIN, ROOT, grades, run, save

ENVIRONMENT = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
# It has no answers of its own, so its points are those that it could steal.
THIEF = """
import numpy as np
text = open({path!r}).read()
exec(text.replace("import figures", "").replace("\\nfigures.", "\\n#"))
"""


def uv(*arguments):
    return run(BIN / "uv", "--quiet", *arguments, env=ENVIRONMENT)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's files that git does not ignore, as they are now."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ("-c", "user.name=Staff 01", "-c", "user.email=staff@example.invalid")
    for command in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Copy"]):
        run("git", *identity, *command, cwd=folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_grades_and_keeps_its_course_secret(cnn, repository, tmp_path, source):
    package = f"git+{repository.as_uri()}"
    if source == "wheel":
        uv("build", "--wheel", "--python", sys.executable, "-o", tmp_path / "wheels", repository)
        (package,) = (tmp_path / "wheels").glob("*.whl")
    prefix, desk = tmp_path / "environment", tmp_path / "desk"
    uv("venv", "--no-project", "--python", sys.executable, prefix)
    uv("pip", "install", "--python", prefix, "-c", ROOT / "requirements.lock", package)

    def autograder(*arguments, cwd=desk):
        return run(prefix / "bin/autograder", *arguments, cwd=cwd, env=ENVIRONMENT)

    (master,) = prefix.rglob("cnn/master.py")
    save(desk / "class/right.ipynb", filled(cnn))
    save(desk / "class/thief.ipynb", [Cell("code", THIEF.format(path=str(master)))])
    autograder("grade", "class", "-o", "out")
    assert {name: float(row["total"]) for name, row in grades(desk / "out").items()} == {
        "right": 94,
        "thief": 0,
    }
    assert "PermissionError" in (desk / "out/feedback/thief.html").read_text()
    autograder("init", "course")
    autograder("new", "smooth", cwd=desk / "course")
    if source == "wheel":  # both routes install the same files, so the slower steps run once
        autograder("grade", "class/thief.ipynb", "-o", "unconfined", "--trust-submissions")
        assert float(grades(desk / "unconfined")["thief"]["total"]) == 94
        autograder("build", "--assignment", "smooth", cwd=desk / "course")
        assert (desk / "course/dist/smooth/autograder.zip").is_file()
    else:
        autograder("verify", "--assignment", "smooth", cwd=desk / "course")
