"""Replace each source of fresh randomness in a sandbox by one that depends on the seed alone."""

import os
import random
from functools import cached_property
from typing import Any

import numpy as np
import numpy.random

_seed_instance = random.Random.seed
_seed_python, _seed_numpy = random.seed, np.random.seed


class Entropy:
    def __init__(self, seed: int) -> None:
        self._seed = seed

        def seed_instance(instance: random.Random, a: Any = None, version: int = 2) -> None:
            _seed_instance(instance, self._bits(64) if a is None else a, version)

        os.urandom = vars(random)["_urandom"] = lambda size: self._stream.randbytes(size)
        vars(numpy.random.bit_generator)["randbits"] = self._bits
        random.Random.seed = seed_instance  # type: ignore[method-assign,assignment]
        random.seed = vars(random)["_inst"].seed
        self.reset()

    def reset(self, python_too: bool = True) -> None:
        """Before each cell, as Otter's `seed` does, and before each case."""
        vars(self).pop("_stream", None)
        _seed_numpy(self._seed)
        if python_too:  # this one is slow
            _seed_python(self._seed)

    @cached_property
    def _stream(self) -> random.Random:
        return random.Random(self._seed + 1)

    def _bits(self, count: int) -> int:
        return self._stream.getrandbits(count)
