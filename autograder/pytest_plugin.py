"""The pytest side of the checks."""
