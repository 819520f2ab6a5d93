import pytest

from tests.engine.corpus.files import DOWNLOAD
from tests.engine.corpus.room import CORPUS, Room
from tests.engine.sandbox.courses import results


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    return Room(tmp_path_factory.mktemp("room"))


@pytest.fixture(scope="session")
def rows(room):
    """The whole corpus, graded in one run into the room's `out`."""
    graded = room.grade(room.hand_in(CORPUS.values()), "out", room.path / DOWNLOAD)
    return {student.removeprefix("'"): row for student, row in graded.items()}


@pytest.fixture(scope="session")
def staff(room, rows):
    """The whole results of that run."""
    return results(room.path / "out")
