"""Make randomness depend on the seed alone."""

import os
import random
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import numpy.random

_seed_instance = random.Random.seed
_seed_python, _seed_numpy = random.seed, np.random.seed


def seed_generators(seed: int, python_too: bool = True) -> None:
    _seed_numpy(seed)
    if python_too:  # this one is slow
        _seed_python(seed)
    if generator := _torchs_generator():
        generator.manual_seed(seed)


@contextmanager
def generators_restored() -> Iterator[None]:
    torchs = _torchs_generator()
    saved = np.random.get_state(legacy=False), random.getstate(), torchs and torchs.get_state()
    try:
        yield
    finally:
        np.random.set_state(saved[0])
        random.setstate(saved[1])
        if torchs:
            torchs.set_state(saved[2])


def _torchs_generator() -> Any:
    return getattr(sys.modules.get("torch"), "default_generator", None)


class Entropy:
    """Takes the place of each source of fresh randomness in a sandbox."""

    def __init__(self, seed: int) -> None:
        self._seed = self._latest = seed

        def seed_instance(instance: random.Random, a: Any = None, version: int = 2) -> None:
            _seed_instance(instance, self._bits(64) if a is None else a, version)

        os.urandom = vars(random)["_urandom"] = lambda size: self._stream.randbytes(size)
        vars(numpy.random.bit_generator)["randbits"] = self._bits
        random.Random.seed = seed_instance  # type: ignore[method-assign,assignment]
        random.seed = vars(random)["_inst"].seed
        self.reset()

    def reset(self, python_too: bool = True, cell: str = "") -> None:
        """Before a case, or a `cell`. Its text counts, or two cells would draw the same numbers."""
        self._latest = zlib.crc32(cell.encode(), self._seed)
        vars(self).pop("_stream", None)
        seed_generators(self._latest, python_too)

    @cached_property
    def _stream(self) -> random.Random:
        return random.Random(self._latest + 1)

    def _bits(self, count: int) -> int:
        return self._stream.getrandbits(count)
