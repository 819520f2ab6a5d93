"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

CourseOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="The course. Default: this folder if it has otter_config.json, else the bundled one.",
    ),
]
AssignmentOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which assignment, if the course has several.")
]
TrustOption = Annotated[
    bool,
    typer.Option(
        "--trust-submissions",
        help="Run the code without a sandbox. It can then read and change all that you can.",
    ),
]
