from tests.engine.gradebook.conftest import room
from tests.engine.reports.conftest import browser, tabs

__all__ = ["browser", "room", "tabs"]
