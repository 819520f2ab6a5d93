"""Import an assignment's packages, and use each once, before a student's time and memory count."""

import contextlib
import gc
import io
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module

import numpy as np

from ...errors import UserError
from ...machine import memory_in_use
from .figures import BACKEND, use_quiet_backend
from .forbidden import Forbidden


def preload(modules: Sequence[str], forbidden: Sequence[str]) -> int:
    """Returns the bytes of memory that this took."""
    if not modules:
        return 0
    before = memory_in_use()
    use_quiet_backend()
    Forbidden.install(forbidden)  # or a forbidden part of a package would lie ready for use
    with warnings.catch_warnings(action="ignore"):
        for name in modules:
            if "." in name:
                _import_part(name)
            else:
                _import_package(name)
        for name, use in _FIRST_USES.items():
            if name in modules:
                with contextlib.suppress(ImportError):  # it needs a forbidden part
                    use()
    gc.collect()
    return max(0, memory_in_use() - before)


def _import_package(name: str) -> None:
    try:
        import_module(name)
    except Exception as error:
        cause = " ".join(str(error).split())
        raise UserError(
            f"This assignment needs `{name}`, which {sys.executable} cannot import: {cause}"
        ) from error


def _import_part(name: str) -> None:
    with contextlib.suppress(Exception):  # it is forbidden, or this release lacks it
        import_module(name.removesuffix("."))


def _use_matplotlib() -> None:
    """This lists the fonts, and loads what draws and saves."""
    figure = import_module("matplotlib.figure").Figure(figsize=(1, 1))
    figure.subplots().plot([0, 1])
    figure.savefig(io.BytesIO(), format="png")
    import_module("matplotlib.pyplot").switch_backend(BACKEND)


def _use_pandas() -> None:
    table = import_module("pandas").read_csv(io.StringIO("key,value\na,1\n"))
    repr(table.groupby("key").mean())


def _use_scipy() -> None:
    """It has a BLAS of its own, which takes a buffer."""
    import_module("scipy.linalg.blas").dgemm(1, np.eye(128), np.eye(128))


def _use_sklearn() -> None:
    for part in import_module("sklearn").__all__:
        _import_part(f"sklearn.{part}")
    _use_scipy()
    # This looks for thread pools and counts cores, by means that a sandbox is denied.
    import_module("sklearn.cluster").KMeans(2, random_state=0).fit(np.eye(4))


def _use_torch() -> None:
    """No backward pass, since autograd may start threads that a fork would lose."""
    torch = import_module("torch")
    layer = torch.nn.Conv2d(1, 2, 3)
    layer(torch.ones(2, 1, 8, 8))
    torch.optim.SGD(layer.parameters(), lr=1).step()  # imports as much again as `torch` does


_FIRST_USES: dict[str, Callable[[], None]] = {
    "matplotlib": _use_matplotlib,
    "pandas": _use_pandas,
    "scipy": _use_scipy,
    "sklearn": _use_sklearn,
    "torch": _use_torch,
}
