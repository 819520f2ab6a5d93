"""What a check's author imports, and the machinery that runs a check. May import `sandbox`."""

from .behaviour import expect_fast, expect_raises, expect_unchanged
from .compare import expect, expect_array, expect_close, expect_equal, expect_near, expect_parts

__all__ = [
    "expect",
    "expect_array",
    "expect_close",
    "expect_equal",
    "expect_fast",
    "expect_near",
    "expect_parts",
    "expect_raises",
    "expect_unchanged",
]
