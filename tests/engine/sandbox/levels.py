"""Run `autograder grade` as machines with other users and kernels would."""

import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pytest

from autograder.course.assignment import ENGINE
from tests.engine.doors import run

IS_ROOT = os.geteuid() == 0
NOBODY = 65534
# As on a kernel without Landlock. The filter passes to every process that the grader starts.
_NO_LANDLOCK = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in ("create_ruleset", "add_rule", "restrict_self"):
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_" + call)
rules.load()
"""
_MAIN = "from autograder.cli.app import main; main()"


@dataclass(frozen=True)
class Level:
    root: bool
    landlock: bool

    def __str__(self):
        return (
            f"{'root' if self.root else 'user'}-{'with' if self.landlock else 'without'}-landlock"
        )

    @property
    def protections(self):
        return ("Landlock" if self.landlock else "separate user", "seccomp", "rlimits")


USER, ROOT_WITH_LANDLOCK = Level(root=False, landlock=True), Level(root=True, landlock=True)
CONTAINER, NEITHER = Level(root=True, landlock=False), Level(root=False, landlock=False)
CONFINING = (USER, ROOT_WITH_LANDLOCK, CONTAINER)


def has_landlock():
    from py_landlock import LandlockError, get_abi_version

    try:
        return get_abi_version() > 0
    except LandlockError:
        return False


class Machine:
    """Makes accounts under `folder`, which every user can enter."""

    def __init__(self, folder):
        self._folder = folder
        self._made = 0

    def account(self, level):
        if level.root and not IS_ROOT:
            pytest.skip("only root can grade as root")
        if level.landlock and not has_landlock():
            pytest.skip("this kernel has no Landlock")
        self._made += 1
        home = self._folder / str(self._made)
        if IS_ROOT and not level.root:
            python, path = self._for_nobody
            return Account(level, home, python, {"PYTHONPATH": path}, NOBODY)
        return Account(level, home, sys.executable, {}, None)

    @cached_property
    def _for_nobody(self):
        """An interpreter and a path. The checkout and its Python may lie in a private folder."""
        version = sysconfig.get_python_version()
        pythons = [sys.executable, f"/usr/bin/python{version}", f"/usr/local/bin/python{version}"]
        python = next((each for each in pythons if _nobody_runs(each, "import ctypes")), None)
        if python is None:
            pytest.skip(f"no Python {version} here can be run by an ordinary user")
        packages = Path(sysconfig.get_path("purelib"))
        if not _nobody_runs(python, f"import os; os.listdir({str(packages)!r})"):
            packages = shutil.copytree(packages, self._folder / "packages", copy_function=_link)
        shutil.copytree(ENGINE, self._folder / "engine" / ENGINE.name)
        return python, os.pathsep.join([str(self._folder / "engine"), str(packages)])


def _link(source, destination):
    try:
        os.link(source, destination)
    except OSError:  # another file system
        shutil.copy2(source, destination)


def _identity(uid):
    return {} if uid is None else {"user": uid, "group": uid, "extra_groups": []}


def _nobody_runs(python, source):
    try:
        done = run(python, "-c", source, cwd="/", status=None, **_identity(NOBODY))
    except OSError:
        return False
    return done.returncode == 0


class Account:
    """Whoever runs the grader. `home` holds `course`, `class`, `out` and `tmp`."""

    def __init__(self, level, home, python, variables, uid):
        self.level, self.home, self.python, self._uid = level, home, python, uid
        self.out, self.tmp, self.submissions = home / "out", home / "tmp", home / "class"
        for folder, mode in ((home, 0o755), (self.tmp, 0o755), (self.submissions, 0o700)):
            folder.mkdir()
            folder.chmod(mode)
        self.variables = os.environ | variables | {"HOME": str(home), "TMPDIR": str(self.tmp)}

    def grade(self, *options, status=0, first="", **more):
        """`first` is Python that runs before the command does."""
        return run(*self._command(options, first), status=status, **self._options(), **more)

    def start_grading(self, *options, **more):
        return self.start(self._command(options, ""), **more)

    def start(self, command, **more):
        words = [str(word) for word in command]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(words, start_new_session=True, **output, **self._options(), **more)

    def _command(self, options, first):
        source = "\n".join([first, "" if self.level.landlock else _NO_LANDLOCK, _MAIN])
        paths = self.submissions, "-o", self.out, "--course", self.home / "course"
        return [self.python, "-c", source, "grade", *paths, *options]

    def _options(self):
        if self._uid is not None:
            for path in (self.home, *self.home.rglob("*")):
                os.lchown(path, self._uid, self._uid)
        return {"cwd": self.home, "env": self.variables, **_identity(self._uid)}
