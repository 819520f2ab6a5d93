"""The `autograder` command. Each subcommand imports what it needs only when it runs."""

import gc
import os
import sys

import click

from ..errors import UserError
from .author import build, init, new, verify
from .check import check
from .export import export
from .grade import grade
from .review import review

app = click.Group(
    help="Grade Jupyter notebooks in a sandbox, with pytest checks and Otter.",
    commands=[grade, review, export, check, build, verify, init, new],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def main() -> None:
    # Set before NumPy loads: workers are forked, and a BLAS thread pool does not survive that.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    try:
        app()
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # spares the interpreter a last collection, of everything
