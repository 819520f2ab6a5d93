import pytest

from tests.engine.gradebook.classroom import Classroom


@pytest.fixture
def room(tmp_path):
    return Classroom(tmp_path)
