import sys
import zipfile

import pytest

from tests.engine.doors import BIN, ROOT, run
from tests.engine.student.desk import Desk


def environment(folder, dist, *options):
    """One with the handout's requirements, and so without our package."""
    requirements = zipfile.ZipFile(dist / "handout.zip").extract("requirements.txt", folder)
    run(BIN / "uv", "venv", "--no-project", "--python", sys.executable, folder / "env")
    python = folder / "env/bin/python"
    run(BIN / "uv", "pip", "install", "--python", python, "-r", requirements, *options, cwd=folder)
    run(python, "-I", "-c", "import autograder", status=1)
    return python


@pytest.fixture(scope="session")
def clean_python(dist, tmp_path_factory):
    locked = ("--constraint", ROOT / "requirements.lock")
    return environment(tmp_path_factory.mktemp("clean"), dist, "ipykernel", *locked)


@pytest.fixture(scope="session")
def oldest_python(dist, tmp_path_factory):
    """With the oldest release of each requirement that the handout allows."""
    if sys.version_info >= (3, 12):
        pytest.skip("the oldest releases have wheels only for Python 3.11")
    oldest = ("--resolution", "lowest-direct")
    return environment(tmp_path_factory.mktemp("oldest"), dist, "ipykernel>=6.17", *oldest)


@pytest.fixture
def desk(clean_python, dist, tmp_path):
    return Desk(clean_python, tmp_path / "my work", dist / "handout.zip")
