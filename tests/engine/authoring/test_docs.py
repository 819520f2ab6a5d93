"""The commands and examples that the docs show are run as they are written."""

import os
import re
import shlex
import subprocess

import pytest
from playwright.sync_api import expect

from autograder.course.assignment import Assignment
from autograder.course.ipynb import notebook_bytes
from examples.synthetic import filled
from tests.engine.chromium import chromium
from tests.engine.doors import BIN, ROOT, autograder, run
from tests.engine.lms.downloads import download, roster, uploaded

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# What these start is tested elsewhere, or needs what a test does not have.
NOT_HERE = {
    "make ": "this very run, and grading/test_demo_class.py",
    ".venv/bin/pytest ": "this very run",
    "python -m pip install -r": "student/conftest.py",
    "python -m selfcheck": "student/test_terminal.py",
    "jupyter lab": "student/test_notebook.py drives its kernel",
    "dask ": "grading/test_cluster.py",
    "autograder grade submissions.zip -o out --scheduler": "grading/test_cluster.py",
    "docker ": "needs a container engine",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(page):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True) for line in lines if not line.startswith((*NOT_HERE,))]


def give_full_marks(words, cwd):
    with subprocess.Popen([BIN / words[0], *words[1:]], cwd=cwd, stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().decode().split()[-1]
            with chromium() as browser:
                page = browser.new_page()
                for question in ("why_relu", "parameter_sharing"):
                    page.goto(f"{address}mark/{question}")
                    expect(page.locator("#answer")).not_to_be_empty()
                    page.keyboard.press("f")
                    expect(page.locator("#status")).to_have_text("Saved")
        finally:
            server.terminate()


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda p: p.name)
def test_commands(page, cnn, dist, tmp_path):
    cwd = tmp_path / "course"
    autograder("init", cwd)
    os.symlink(dist.parent, cwd / "dist")
    (cwd / "submissions.zip").write_bytes(download("canvas", {1: notebook_bytes(filled(cnn))}))
    (cwd / "roster.csv").write_bytes(roster("canvas", [1]))
    for words in commands(page):
        if words[0] == "cd":
            cwd /= words[1]
        elif words[:2] == ["autograder", "review"]:
            give_full_marks(words, cwd)
        else:
            run(BIN / words[0], *words[1:], cwd=cwd)
        if words[1] == "export":
            assert float(uploaded("canvas", cwd / "upload.csv")[1]) == 100


def test_the_example_in_the_authors_guide_verifies(course):
    page = ROOT / "docs/authors.md"
    master, check = blocks(page, "python")
    course.master.write_text(f"{course.master.read_text()}\n\n{master}")
    (course.checks / "test_doubling.py").write_text(check)
    (course.checks / "mistakes/doubling.toml").write_text(*blocks(page, "toml"))
    assert "5 known mistakes" in autograder("verify", cwd=course.root).stdout


def test_the_example_configuration_loads(tmp_path):
    (tmp_path / "c.json").write_text(*blocks(ROOT / "docs/configuration.md", "json"))
    assert Assignment(ROOT, "cnn", config_file=tmp_path / "c.json").limits.check_seconds == 3


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            assert f"# {heading.replace('-', ' ')}\n" in target.read_text("utf-8").lower()
