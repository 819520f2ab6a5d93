import sys
import zipfile

import pytest

from tests.engine.doors import BIN, ROOT, run
from tests.engine.student.desk import Desk


@pytest.fixture(scope="session")
def clean_python(dist, tmp_path_factory):
    """An environment with the handout's requirements, and so without our package."""
    folder = tmp_path_factory.mktemp("clean")
    requirements = zipfile.ZipFile(dist / "handout.zip").extract("requirements.txt", folder)
    run(BIN / "uv", "venv", "--no-project", "--python", sys.executable, folder / "env")
    python = folder / "env/bin/python"
    locked = ("--constraint", ROOT / "requirements.lock")
    run(BIN / "uv", "pip", "install", "--python", python, "-r", requirements, *locked)
    run(python, "-I", "-c", "import autograder", status=1)
    return python


@pytest.fixture
def desk(clean_python, dist, tmp_path):
    return Desk(clean_python, tmp_path / "my work", dist / "handout.zip")
