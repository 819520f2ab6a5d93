"""Replace each source of fresh randomness in a sandbox by one that depends on the seed alone."""

import os
import random
from functools import cached_property, lru_cache, wraps
from typing import Any

import numpy as np
import numpy.random

_seed_instance = random.Random.seed
_seed_python, _seed_numpy = random.seed, np.random.seed
_default_rng = np.random.default_rng


class _Seed(np.random.SeedSequence):
    """Checks build many objects from a few seeds, and hashing the seed is most of that work."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> np.ndarray:
        return _state(self.entropy, self.spawn_key, n_words, dtype).copy()


@lru_cache(maxsize=64)
def _state(entropy: int, spawn_key: tuple[int, ...], n_words: int, dtype: Any) -> np.ndarray:
    return np.random.SeedSequence(entropy, spawn_key=spawn_key).generate_state(n_words, dtype)


@wraps(_default_rng)
def _remembering_rng(seed: Any = None) -> np.random.Generator:
    """Draws exactly what NumPy's own does."""
    if type(seed) is int:
        return np.random.Generator(np.random.PCG64(_Seed(seed)))
    return _default_rng(seed)


class Entropy:
    def __init__(self, seed: int, python_too: bool) -> None:
        """`python_too`: the notebook imports `random`, which is slow to reseed if it does not."""
        self._seed = seed
        self._python_too = python_too

        def seed_instance(instance: random.Random, a: Any = None, version: int = 2) -> None:
            _seed_instance(instance, self._bits(64) if a is None else a, version)

        os.urandom = vars(random)["_urandom"] = lambda size: self._stream.randbytes(size)
        vars(numpy.random.bit_generator)["randbits"] = self._bits
        vars(np.random)["default_rng"] = _remembering_rng
        random.Random.seed = seed_instance  # type: ignore[method-assign,assignment]
        random.seed = vars(random)["_inst"].seed
        _seed_python(seed)

    def reset(self) -> None:
        """Before each cell, as Otter's `seed` does, and before each check."""
        vars(self).pop("_stream", None)
        _seed_numpy(self._seed)
        if self._python_too:
            _seed_python(self._seed)

    @cached_property
    def _stream(self) -> random.Random:
        return random.Random(self._seed + 1)

    def _bits(self, count: int) -> int:
        return self._stream.getrandbits(count)
