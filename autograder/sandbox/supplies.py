"""What an assignment gives to every sandbox, at no cost to the student. None of it is secret."""

import shutil
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

LOADING_SECONDS = 300  # to load PyTorch, list the fonts, or copy large files
PRELOADED_BYTES = 8  # the length of the number in which a sandbox says what its packages took
# One thread on the CPU keeps timing fair and address space small.
LIBRARY_SETTINGS = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # so `n_jobs=-1` works where no process can be started
    "CUDA_VISIBLE_DEVICES": "",
}


class Supplies(Struct, frozen=True):
    folder: str = ""  # where the provided files are
    sizes: dict[str, int] = {}  # of each, by POSIX path from there
    modules: tuple[str, ...] = ()  # of the declared packages, to import in advance

    @property
    def data_files(self) -> list[str]:
        """Modules are sent with the notebook instead, since their source is read with its cells."""
        return [name for name in self.sizes if not name.endswith(".py")]

    @property
    def largest(self) -> int:
        return max(self.sizes.values(), default=0)

    @property
    def seconds_to_load(self) -> int:
        return LOADING_SECONDS if self.modules or self.data_files else 0

    def copy_to(self, destination: str | Path) -> None:
        for name in self.data_files:
            Path(destination, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(Path(self.folder, name), Path(destination, name))


def supplies_from(folder: Path, names: Collection[str], modules: tuple[str, ...]) -> Supplies:
    return Supplies(str(folder), {name: (folder / name).stat().st_size for name in names}, modules)
