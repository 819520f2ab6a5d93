import sys
import tempfile
from pathlib import Path

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture(scope="session")
def machine():
    from tests.engine.sandbox.levels import Machine

    # pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory(prefix="levels-", dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield Machine(Path(folder))
