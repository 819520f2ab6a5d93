import os
import signal

import pytest

from autograder.course.assignment import load_assignment
from tests.engine.doors import ROOT, autograder
from tests.engine.starter import Course
from tests.engine.subjects.bikes import Bikes

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as the command line sets it
# A background job starts with Ctrl-C ignored, and would pass that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def cnn():
    return load_assignment(ROOT, "cnn")


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """What `autograder build` writes for cnn, from a copy of the course."""
    folder = tmp_path_factory.mktemp("built")
    autograder("init", folder / "course")
    autograder("build", "--course", folder / "course", "-o", folder / "dist")
    return folder / "dist" / "cnn"


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")


@pytest.fixture(scope="session")
def bikes(tmp_path_factory):
    return Bikes(tmp_path_factory.mktemp("bikes"))
