from tests.engine.gradebook.conftest import room

__all__ = ["room"]
