"""The files that an assignment puts beside the notebook."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from ..errors import UserError
from ..limits import MB

MAX_MB = 500  # `build` and a cluster hold them all in memory, several times over
MAX_FILES = 2000  # each is linked into every sandbox, and looked at whenever that is measured


def names_under(folder: Path) -> Iterator[str]:
    """Each file's POSIX path from `folder`; caches and dot files left out."""
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        hidden = any(part.startswith((".", "__pycache__")) for part in relative.parts)
        if not hidden and path.is_file():
            yield relative.as_posix()


class ProvidedFiles(Mapping[str, bytes]):
    """Content by path. A file is read only when it is asked for, since it may be large."""

    def __init__(self, folder: Path, blanks: Mapping[str, str]) -> None:
        """`blanks` holds, by path, what students get of the files that have solutions in them."""
        self.folder = folder
        self._blanks = blanks
        self._paths = {name: folder / name for name in names_under(folder)}
        self.top_names = frozenset(name.partition("/")[0] for name in self._paths)
        if len(self) > MAX_FILES:
            raise UserError(
                f"{folder} has {len(self):,} files, and the limit is {MAX_FILES:,}. "
                "Pack them into one, such as a .zip or .npz."
            )
        size = sum(path.stat().st_size for path in self._paths.values())
        if size > MAX_MB * MB:
            raise UserError(f"{folder} holds {size / MB:,.1f} MB, and the limit is {MAX_MB} MB.")

    def __getitem__(self, name: str) -> bytes:
        if name in self._blanks:
            return self._blanks[name].encode()
        return self._paths[name].read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)
