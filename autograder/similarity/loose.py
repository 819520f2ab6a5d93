"""Read notebooks and scripts from outside any gradebook. They are only read, and never run."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile

from msgspec.structs import replace

from ..errors import Unreadable
from ..intake import files
from ..intake.notebook import read_cells
from ..intake.submission import File
from ..limits import Limits
from ..work import Work

_ZIPS_WITHIN_ZIPS = 2  # an LMS's download, and a student's zip in it


class LooseFiles:
    def __init__(self, limits: Limits, notes: list[str]) -> None:
        """Each file that cannot be read is added to `notes`."""
        self._limits, self._notes = limits, notes

    def under(self, path: Path) -> Iterator[Work]:
        """Every notebook and script is one piece of work, named by its path."""
        if path.is_dir():
            listing = list(files.list_folder(str(path), (), f"{path.as_posix()}/"))
        else:
            listing = [files.on_disk(str(path.resolve()), path.as_posix())]
        return self._among(listing, None, 0)

    def _among(
        self, listing: Iterable[File], archive: ZipFile | None, depth: int
    ) -> Iterator[Work]:
        for file in filter(files.is_work, listing):
            try:
                if files.split_name(file.name)[1] != "zip":
                    data = files.read(file, self._limits, archive)
                    yield Work(file.name, read_cells(data, file.name))
                elif depth < _ZIPS_WITHIN_ZIPS:
                    yield from self._zipped(file, archive, depth)
            except Unreadable as cause:
                self._notes.append(f"Not compared: {cause}")

    def _zipped(self, file: File, archive: ZipFile | None, depth: int) -> Iterator[Work]:
        if file.packed:
            data = files.read(file, self._limits, archive)
            archive = files.open_zip(io.BytesIO(data), file.name, files.MAX_DIRECTORY_MB)
            listing = files.list_entries(archive, file.source)
            if cause := files.excess(listing, self._limits):
                raise Unreadable(f"{file.name}: {cause}")
        else:
            with files.opened(file) as stream:
                listing = files.list_zip(stream, file, files.MAX_DOWNLOAD_DIRECTORY_MB)
        named = (replace(each, name=f"{file.name}/{each.name}") for each in listing)
        return self._among(named, archive, depth + 1)
