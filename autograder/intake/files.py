"""List and read the files of folders and zips, within limits. Nothing is ever unpacked to disk.

Imports `submission` and the shared types.
"""

import bz2
import hashlib
import math
import os
import re
import stat
import time
import weakref
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, Any
from urllib.parse import quote, unquote

from ..errors import Unreadable
from ..limits import MB, Limits
from .submission import File, ZipEntry

MAX_FILES = 10_000  # in one submission, clutter aside
MAX_NESTING = 4  # zips within zips, not counting an LMS's own
MAX_ZIPS = 20
MAX_FOLDER_DEPTH = 32
EXPANSION = 4  # one submission may unpack to this many times the limit on a notebook
MAX_DIRECTORY_MB = 4  # a student's zip's table of contents; each MB takes up to 12 in memory
MAX_DOWNLOAD_DIRECTORY_MB = 24  # the same for a class: about 150,000 files

_CLUTTER = re.compile(
    r"(?:^|/)(?:\._|~\$|\.~"
    r"|(?:__MACOSX|__pycache__|site-packages|node_modules|\.ipynb_checkpoints|\.virtual_documents"
    r"|\.git|\.?venv|\.idea|\.vscode|\.\w+_cache|\.Trash[^/]*)/"
    r"|(?:\.DS_Store|Thumbs\.db|desktop\.ini)$)|:Zone\.Identifier$"
)
_SUFFIX = re.compile(r"(?:\.(?:ipynb|py|tar))*\.[^./ ]{1,8}$", re.IGNORECASE)
_COPY_NUMBER = re.compile(r"\(\d+\)")
_DRAFT_WORD = re.compile(
    r"(?:copy|of|final|old|new|backup|draft|v|version|checkpoint|untitled|scratch|tests?|template"
    r"|blank|original|starter|answered|answers|solved|solutions?|helpers?|utils?|src|data)\d*"
)
_ESCAPE = re.compile(r"^/|^[A-Za-z]:/|(?:^|/)\.\.(?:/|$)")
_ZIP_EPOCH = 1980  # the year that a zip gives to a file with no date
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1  # flags of a zip's entry
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2)
_DAMAGE = (
    *(OSError, EOFError, ValueError, IndexError, OverflowError, NotImplementedError),
    *(zipfile.BadZipFile, zlib.error),
)
_OPEN_DOWNLOADS = 8  # zips that are kept open, so that each one's directory is read once


@lru_cache(maxsize=2**14)
def split_name(name: str) -> tuple[str, str]:
    """A file's stem, and its kind: "notebook", "script", "zip", "text" (either, maybe) or ""."""
    base = name.rpartition("/")[2]
    found = _SUFFIX.search(base[-40:], 1)
    suffix = found[0].lower() if found else ""
    stem = base[: len(base) - len(suffix)]
    if suffix.endswith(".zip"):
        return stem, "zip"
    if re.search(r"\.ipynb(\.txt|\.json)?$", suffix):
        return stem, "notebook"
    if suffix.endswith((".py", ".py.txt")):
        return stem, "script"
    return stem, "text" if base and suffix in ("", ".txt", ".json") else ""


def is_work(file: File) -> bool:
    return split_name(file.name)[1] in ("notebook", "script", "zip")


def family(stem: str) -> str:
    """What a name shares with its copies and drafts: "lab" for "Copy of lab_final (2)"."""
    words = re.findall(r"[^\W_]+", _COPY_NUMBER.sub("", stem.lower()))
    return " ".join(word for word in words if not _DRAFT_WORD.fullmatch(word))


def unclashed(name: str) -> str:
    """Without what Canvas adds to the name of a file that was uploaded before."""
    return re.sub(r"-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)", "", name)


def printable(name: str) -> str:
    """A file's name may hold control characters, and bytes that no encoding explains."""
    if name.isprintable():
        return name
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in name)


def size_limit(name: str, limits: Limits) -> int:
    limit = limits.notebook_mb * MB
    if split_name(name)[1] == "zip":
        limit *= EXPANSION
    return int(limit)


def excess(listing: Collection[File], limits: Limits) -> str:
    """Why one student's files, with all that their zips unpack to, are too much; or ""."""
    allowance = EXPANSION * limits.notebook_mb
    if len(listing) > MAX_FILES:
        return f"It holds more than {MAX_FILES:,} files."
    if sum(f.size for f in listing if f.packed or split_name(f.name)[1]) > allowance * MB:
        return f"It is larger, or unpacks to more, than the limit of {allowance:g} MB."
    return ""


def on_disk(path: str, name: str) -> File:
    name, source = printable(name), quote(path, errors="surrogateescape")
    try:
        status = os.lstat(path)
    except OSError as error:
        return File(name, source, 0, problem=f"cannot be opened ({error.strerror})")
    if stat.S_ISREG(status.st_mode):
        return File(name, source, status.st_size, dated=status.st_mtime)
    return File(name, source, 0, problem="is a link or a special file, which is never followed")


def list_folder(folder: str, exclude: Collection[str], prefix: str = "") -> Iterator[File]:
    try:
        if prefix.count("/") > MAX_FOLDER_DEPTH:
            raise OSError(0, f"it is more than {MAX_FOLDER_DEPTH} folders deep")
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        yield File(printable(prefix), "", 0, problem=f"cannot be opened ({error.strerror})")
        return
    if prefix:
        yield File(printable(prefix), "", 0)
    for entry in entries:
        name = f"{entry.name}/" if entry.is_dir(follow_symlinks=False) else entry.name
        if entry.path in exclude or _CLUTTER.search(name):
            continue
        if name.endswith("/"):
            yield from list_folder(entry.path, exclude, prefix + name)
        else:
            yield on_disk(entry.path, prefix + name)


class _Capped:
    """A stream that refuses long reads: `ZipFile` takes in a directory of any size at once."""

    def __init__(self, stream: IO[bytes], megabytes: int) -> None:
        self.stream, self.megabytes = stream, megabytes
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > self.megabytes * MB:
            raise ValueError(f"it lists too many files, over {self.megabytes} MB of names")
        return self.stream.read(size)


def open_zip(stream: IO[bytes], name: str, directory_mb: int) -> zipfile.ZipFile:
    capped: Any = _Capped(stream, directory_mb)
    try:
        archive = zipfile.ZipFile(capped)
    except (zipfile.BadZipFile, ValueError, OSError, OverflowError, NotImplementedError) as error:
        cause = "it is damaged or cut short" if isinstance(error, zipfile.BadZipFile) else error
        raise Unreadable(f"{name} cannot be opened as a zip: {cause}.") from None
    capped.megabytes = math.inf  # the files in it have limits of their own
    return archive


def list_zip(stream: IO[bytes], file: File, directory_mb: int) -> list[File]:
    return list_entries(open_zip(stream, file.name, directory_mb), file.source)


def list_entries(archive: zipfile.ZipFile, source: str) -> list[File]:
    files = []
    for position, entry in enumerate(archive.infolist()):
        name, problem = entry.filename, ""
        if not entry.flag_bits & _UTF8_NAME and not name.isascii():  # macOS omits the flag
            name = name.encode("cp437", "replace").decode(errors="replace")
        name = re.sub(r"^(?:\./)+", "", printable(name).replace("\\", "/"))
        if name in ("", "/"):
            continue
        if _ESCAPE.search(name):
            problem = "points outside its zip"
        elif _CLUTTER.search(name):
            continue
        elif stat.S_ISLNK(entry.external_attr >> 16):
            problem = "is a link, which a zip may not hold"
        elif entry.flag_bits & _ENCRYPTED:
            problem = "is protected by a password"
        elif name.count("/") > MAX_FOLDER_DEPTH:
            name, problem = name[:200], f"is more than {MAX_FOLDER_DEPTH} folders deep"
        packed = ZipEntry(position, entry.CRC)
        order = int.from_bytes([entry.date_time[0] - _ZIP_EPOCH, *entry.date_time[1:]])
        undated = entry.date_time[0] == _ZIP_EPOCH
        dated = 0 if undated else time.mktime((*entry.date_time, 0, 0, -1))
        files.append(File(name, source, entry.file_size, packed, order, problem, dated))
    return files


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """A file that is on disk by itself."""
    with _reading(file), _open(_path(file)) as stream:
        yield stream


def read(file: File, limits: Limits, archive: zipfile.ZipFile | None = None) -> bytes:
    """No more is unpacked than the declared size. `archive` is its zip, if that is in memory."""
    _refuse_if_over(file.size, file, limits)
    with _reading(file), _unpacking(file, limits, archive) as stream:
        data = stream.read(file.size + 1)
    if len(data) != file.size:
        raise Unreadable(f"{file.name} is damaged, or changed while it was being read.")
    return data


def _unpacking(file: File, limits: Limits, archive: zipfile.ZipFile | None) -> IO[bytes]:
    if not file.packed:
        return _open(_path(file))
    archive, entry = _entry(file, file.packed, limits, archive)
    if entry.compress_type not in _METHODS:
        raise Unreadable(f"{file.name} is compressed in an unusual way; use a standard zip.")
    if entry.compress_type == zipfile.ZIP_BZIP2:  # `zipfile` would unpack all of a bomb at once
        return bz2.open(archive.open(_as_stored(entry)))
    return archive.open(entry)


def _read_stored(file: File, limits: Limits) -> bytes:
    """The file's bytes as they lie, compressed or not."""
    if not file.packed:
        return read(file, limits)
    _refuse_if_over(file.size, file, limits)
    with _reading(file):
        archive, entry = _entry(file, file.packed, limits, None)
        return archive.read(_as_stored(entry))


def _entry(
    file: File, packed: ZipEntry, limits: Limits, archive: zipfile.ZipFile | None
) -> tuple[zipfile.ZipFile, zipfile.ZipInfo]:
    if archive is None:
        status = os.stat(_path(file))
        archive = _download(_path(file), status.st_size, status.st_mtime_ns, os.getpid())
    entry = archive.infolist()[packed.position]
    if packed.crc != entry.CRC:
        raise Unreadable(f"{file.name} changed while it was being read.")
    _refuse_if_over(entry.compress_size, file, limits)
    return archive, entry


@lru_cache(maxsize=_OPEN_DOWNLOADS)
def _download(path: str, size: int, modified: int, process: int) -> zipfile.ZipFile:
    """Opened anew if it changes, and by each worker, since forks would share one position."""
    stream = _open(path)
    archive = open_zip(stream, printable(os.path.basename(path)), MAX_DOWNLOAD_DIRECTORY_MB)
    weakref.finalize(archive, stream.close)
    return archive


def _as_stored(entry: zipfile.ZipInfo) -> zipfile.ZipInfo:
    """The same entry, for `zipfile` to hand over still compressed."""
    stored = zipfile.ZipInfo(entry.orig_filename)
    stored.header_offset = entry.header_offset
    stored.file_size = stored.compress_size = entry.compress_size
    return stored


def _path(file: File) -> str:
    return unquote(file.source, errors="surrogateescape")


def _open(path: str) -> IO[bytes]:
    def never_follow(path: str, flags: int) -> int:  # it may have changed since it was listed
        return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))

    return open(path, "rb", opener=never_follow)


@contextmanager
def _reading(file: File) -> Iterator[None]:
    """Whatever stops `file` from being read becomes a cause for its student."""
    if file.problem:
        raise Unreadable(f"{file.name} {file.problem}.")
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged"
        raise Unreadable(f"{file.name} cannot be read: {cause}.") from None


def _refuse_if_over(size: int, file: File, limits: Limits) -> None:
    limit = size_limit(file.name, limits)
    if size > limit:
        raise Unreadable(f"{file.name} is larger than the limit of {limit / MB:g} MB.")


def digests(files: Iterable[File], limits: Limits) -> tuple[str, str]:
    """A submission's `digest` and `contents`. Gradebooks hold both, so their form is fixed."""
    total, contents = hashlib.sha256(), hashlib.sha256()
    for file in files:
        content = b""
        try:
            if split_name(file.name)[1]:
                content = _read_stored(file, limits)
        except Unreadable as error:
            content = str(error).encode()
        crc = file.packed.crc if file.packed else None
        total.update(repr((file.name, file.order, file.problem, crc, len(content))).encode())
        total.update(content)
        if split_name(file.name)[1]:
            checksum = file.packed.crc if file.packed else zlib.crc32(content)
            contents.update(repr((file.name, file.size, checksum)).encode())
    return total.hexdigest(), contents.hexdigest()[:20]
