"""What the grader and the fork server say to each other. None of it is secret."""

from msgspec import Struct

from ..limits import Limits
from .supplies import Supplies


class Settings(Struct, frozen=True):
    control: int  # a descriptor
    limits: Limits
    forbidden: tuple[str, ...]
    supplies: Supplies


class Greeting(Struct, frozen=True):
    protections: tuple[str, ...] = ()
    obstacle: str = ""  # why the assignment's supplies cannot be had


class Lease(Struct, frozen=True):
    pid: int
    folder: str
    uid: int | None
    preloaded: int = 0  # bytes of memory
    obstacle: str = ""  # why no sandbox was started
