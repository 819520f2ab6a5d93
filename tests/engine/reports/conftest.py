import pytest

from tests.engine.chromium import chromium
from tests.engine.gradebook.conftest import room

__all__ = ["room"]


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def tabs(browser):
    context, errors = browser.new_context(), []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    assert not errors
