"""Write a file that staff asked for, whole or not at all. Imports only `errors`."""

import os
from contextlib import suppress
from pathlib import Path

from ..errors import UserError


def write_whole(destination: Path, data: bytes) -> None:
    draft = destination.with_name(f".{destination.name}.{os.getpid()}")
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(destination)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise UserError(f"{destination} cannot be written: {error.strerror}.") from None
