"""What one submission may use. Imports nothing of ours."""

from typing import Annotated

from msgspec import Meta, Struct

MB = 2**20
Positive = Annotated[float, Meta(gt=0)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    """Seconds count CPU time and time asleep, never time spent waiting for a free core."""

    statement_seconds: Positive = 10  # a short training cell fits
    check_seconds: Positive = 2  # seven nested Python loops need under a tenth of this
    submission_seconds: Positive = 120
    memory_mb: Annotated[float, Meta(ge=300)] = 1024  # address space; Python and NumPy take 200
    output_mb: Positive = 1  # printed text that is kept; the rest is dropped, at no cost
    scratch_mb: Positive = 64
    reply_mb: Positive = 8  # one returned value
    notebook_mb: Positive = 50
