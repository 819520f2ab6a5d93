"""What staff decide about lateness and dropped questions. Imports nothing of ours."""

from msgspec import Struct


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    dropped: tuple[str, ...] = ()
