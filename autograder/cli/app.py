"""The `autograder` command. Each subcommand imports what it needs only when it runs."""

import errno
import gc
import os
import sys

import click

from ..errors import UserError
from ..machine import require_room_to_start
from .author import build, init, new, verify
from .check import check
from .export import export
from .grade import grade
from .options import INTERRUPTED
from .regrade import regrade
from .review import review
from .similar import similar

_SHORT_OF = {
    errno.EMFILE: "open files; see `ulimit -n`",
    errno.ENFILE: "open files",
    errno.ENOMEM: "memory",
    errno.EAGAIN: "processes; see `ulimit -u`",
    errno.ENOSPC: "disk space",
}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        """Whatever the command, and however early, these end it in the same way."""
        try:
            require_room_to_start()
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except MemoryError as error:
            raise UserError("This machine ran out of memory.") from error
        except OSError as error:
            if error.errno not in _SHORT_OF:
                raise
            raise UserError(f"This machine ran out of {_SHORT_OF[error.errno]}.") from error


app = _Commands(
    help="Grade Jupyter notebooks in a sandbox, with pytest checks and Otter.",
    commands=[grade, regrade, review, similar, export, check, build, verify, init, new],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def main() -> None:
    # Set before NumPy loads: workers are forked, and a BLAS thread pool does not survive that.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # spares the interpreter a last collection, of everything
