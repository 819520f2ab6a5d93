"""What a check's author imports, and the machinery that runs a check. May import `sandbox`."""

from .behaviour import after_call, expect_fast, expect_raises, expect_unchanged
from .compare import expect, expect_array, expect_close, expect_equal, expect_near, expect_parts
from .plots import read_plot
from .secrets import expect_secret

__all__ = [
    "after_call",
    "expect",
    "expect_array",
    "expect_close",
    "expect_equal",
    "expect_fast",
    "expect_near",
    "expect_parts",
    "expect_raises",
    "expect_secret",
    "expect_unchanged",
    "read_plot",
]
