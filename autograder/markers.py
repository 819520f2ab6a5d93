"""The markers and fixture names that checks use. Loaded into every pytest run, so kept light."""

import pytest


def pytest_configure(config: pytest.Config) -> None:
    for marker in (
        "share(weight): this check's weight among those of its question",
        "hidden: students see this check's title and outcome, and nothing more",
        "inputs(name): this check's `rng` draws what it does in the others that give this name",
        "speed(*names): this check times the student's code, in which `names` do the work",
    ):
        config.addinivalue_line("markers", marker)


class _Supplied:
    """Holds the place of an argument that is made afresh for each run of a check."""

    def __getattr__(self, name: str) -> None:
        raise AttributeError("a fixture cannot use `student`, `reference` or `rng`; use a function")


@pytest.fixture
def student() -> object:
    """A stand-in for the submission's namespace."""
    return _Supplied()


@pytest.fixture
def reference() -> object:
    """A stand-in for the reference's namespace."""
    return _Supplied()


@pytest.fixture
def rng() -> object:
    """A NumPy generator that is the same for every student."""
    return _Supplied()
