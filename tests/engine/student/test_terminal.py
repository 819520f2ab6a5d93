"""The self-check from a terminal, in the student's own environment."""

import zipfile

from autograder.reports.text import HIDDEN_REMAIN
from autograder.work import Cell
from examples.synthetic import bare, filled, mistakes
from tests.engine.doors import save

# Takes away what Windows lacks, in every Python process. psutil has its own code for each system.
NOT_POSIX = """
import os, select, signal, socket, sys, sysconfig, time
os.supports_dir_fd.clear()
import psutil

sysconfig.get_config_vars()
sys.platform = "other"
sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp", "termios"]))
for module, names in {
    os: "fork forkpty killpg setsid getuid geteuid O_NONBLOCK",
    signal: "SIGALRM SIGVTALRM SIGPROF alarm setitimer ITIMER_REAL ITIMER_VIRTUAL ITIMER_PROF",
    socket: "AF_UNIX send_fds recv_fds",
    time: "clock_gettime",
}.items():
    for name in names.split():
        delattr(module, name)
"""
HANG = "class AvgPool2D:\n    def __init__(self, pool_size=2):\n        while True: pass"


def test_a_right_notebook_passes_and_can_be_exported(cnn, desk):
    save(desk.folder / "renamed.ipynb", filled(cnn))
    text = desk.terminal("-m", "selfcheck", "--export")
    assert text.startswith("Checking renamed.ipynb")
    assert f"18 of 18 questions pass their public checks. {HIDDEN_REMAIN}" in text
    assert zipfile.ZipFile(desk.folder / "cnn-submission.zip").namelist() == ["renamed.ipynb"]


def test_a_hang_and_a_half_typed_cell_without_anything_posix(cnn, desk, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NOT_POSIX)
    desk.environment |= {"PYTHONPATH": str(tmp_path), "PYTHONIOENCODING": "cp1252"}
    assert "no attribute 'fork'" in desk.terminal("-c", "import os; os.fork", status=1)
    save(desk.folder / "cnn.ipynb", [Cell("code", "x = ("), *filled(cnn, HANG)])
    text = desk.terminal("-m", "selfcheck", "cnn.ipynb", status=1)
    assert "cell 1, line 1:  x = (" in text
    assert "✗ avgpool" in text
    assert "for more than 2 s" in text
    assert "17 of 18 questions pass" in text


def test_a_damaged_file_gets_a_message(desk):
    (desk.folder / "cnn.ipynb").write_text('{"cells": [')
    text = desk.terminal("-m", "selfcheck", status=2)
    assert "cnn.ipynb" in text
    assert "Traceback" not in text


def test_otter_check(cnn, desk):
    setup = next(cell for cell in cnn.template if cell.kind == "code")
    wrong = bare(cnn, mistakes(cnn)["conv2d/flipped-kernel"])
    save(desk.folder / "cnn.ipynb", [setup, *wrong, *cnn.template[-3:]])
    text = desk.terminal("-m", "otter", "check", "cnn.ipynb")
    assert "flipped kernel" in text
    assert HIDDEN_REMAIN in text.partition("softmax results")[2]
    assert not (desk.folder / "cnn-submission.zip").exists()
