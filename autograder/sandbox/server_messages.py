"""What the grader and the fork server say to each other. None of it is secret."""

from msgspec import Struct

from ..limits import Limits


class Settings(Struct, frozen=True):
    control: int  # a descriptor
    limits: Limits
    forbidden: tuple[str, ...]


class Lease(Struct, frozen=True):
    pid: int
    folder: str
    uid: int | None
    obstacle: str = ""  # why no sandbox was started
