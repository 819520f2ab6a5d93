"""What the grader and the fork server say to each other. None of it is secret."""

import re

from msgspec import Struct

from ..limits import Limits

# The server imports a slow module once some notebook looks as if it will need it.
PRELOADS = {
    f"{__package__}.magics": re.compile(r"\n(?:[ \t]*+[%!]|from IPython|import IPython)"),
    "matplotlib.pyplot": re.compile("matplotlib"),
}


class Settings(Struct, frozen=True):
    control: int  # a descriptor
    limits: Limits
    forbidden: tuple[str, ...]


class Greeting(Struct, frozen=True):
    protections: tuple[str, ...]
    obstacle: str = ""  # why there are none


class Lease(Struct, frozen=True):
    pid: int
    folder: str
    uid: int | None
