"""List and read the files of folders and zips, within limits. Nothing is ever unpacked to disk.

Imports `submission` and the shared types.
"""

import bz2
import hashlib
import io
import os
import re
import stat
import struct
import time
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
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field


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
    return int(limits.notebook_mb * MB * (EXPANSION if split_name(name)[1] == "zip" else 1))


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
        name = entry.name + "/" * entry.is_dir(follow_symlinks=False)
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
        self.seek, self.tell = stream.seek, stream.tell

    def read(self, size: int = -1, /) -> bytes:
        if size > self.megabytes * MB:
            raise ValueError(f"it lists too many files, over {self.megabytes} MB of names")
        return self.stream.read(size)


def list_zip(stream: IO[bytes], archive: File, directory_mb: int) -> list[File]:
    capped: Any = _Capped(stream, directory_mb)
    try:
        entries = zipfile.ZipFile(capped).infolist()
    except (zipfile.BadZipFile, ValueError, OSError, OverflowError, NotImplementedError) as error:
        cause = "it is damaged or cut short" if isinstance(error, zipfile.BadZipFile) else error
        raise Unreadable(f"{archive.name} cannot be opened as a zip: {cause}.") from None
    files = []
    for entry in entries:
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
        packed = ZipEntry(entry.header_offset, entry.compress_size, entry.compress_type, entry.CRC)
        order = int.from_bytes([entry.date_time[0] - _ZIP_EPOCH, *entry.date_time[1:]])
        undated = entry.date_time[0] == _ZIP_EPOCH
        dated = 0 if undated else time.mktime((*entry.date_time, 0, 0, -1))
        files.append(File(name, archive.source, entry.file_size, packed, order, problem, dated))
    return files


@contextmanager
def opened(file: File, archive: bytes | None = None) -> Iterator[IO[bytes]]:
    """The stream that holds `file`. `archive` is its zip, if that is in memory."""

    def never_follow(path: str, flags: int) -> int:  # it may have changed since it was listed
        return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))

    if file.problem:
        raise Unreadable(f"{file.name} {file.problem}.")
    try:
        path = unquote(file.source, errors="surrogateescape")
        with io.BytesIO(archive) if archive else open(path, "rb", opener=never_follow) as stream:
            yield stream
    except (OSError, ValueError, OverflowError, EOFError, struct.error, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is damaged"
        raise Unreadable(f"{file.name} cannot be read: {cause}.") from None


def _stored(file: File, limits: Limits, archive: bytes | None = None) -> bytes:
    """The file's bytes as they lie, compressed or not."""
    limit = size_limit(file.name, limits)
    if max(file.size, file.packed.size if file.packed else 0) > limit:
        raise Unreadable(f"{file.name} is larger than the limit of {limit / MB:g} MB.")
    with opened(file, archive) as stream:
        if not file.packed:
            return stream.read(file.size + 1) or b""
        stream.seek(file.packed.offset)
        stream.seek(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))), os.SEEK_CUR)
        return stream.read(file.packed.size)


def read(file: File, limits: Limits, archive: bytes | None = None) -> bytes:
    """Unpacks no more than the declared size; `ZipFile.read` trusts bzip2 data to stop there."""
    data, packed = _stored(file, limits, archive), file.packed
    try:
        if packed and packed.method == zipfile.ZIP_DEFLATED:
            data = zlib.decompressobj(-zlib.MAX_WBITS).decompress(data, file.size + 1)
        elif packed and packed.method == zipfile.ZIP_BZIP2:
            data = bz2.BZ2Decompressor().decompress(data, file.size + 1)
        elif packed and packed.method != zipfile.ZIP_STORED:
            raise Unreadable(f"{file.name} is compressed in an unusual way; use a standard zip.")
        intact = len(data) == file.size and (not packed or zlib.crc32(data) == packed.crc)
    except (zlib.error, OSError):
        intact = False
    if not intact:
        raise Unreadable(f"{file.name} is damaged, or changed while it was being read.")
    return data


def digests(files: Iterable[File], limits: Limits) -> tuple[str, str]:
    """A submission's `digest`, and its `contents`, which needs no unpacking either."""
    total, contents = hashlib.sha256(), hashlib.sha256()
    for file in files:
        content = b""
        try:
            if split_name(file.name)[1]:
                content = _stored(file, limits)
        except Unreadable as error:
            content = str(error).encode()
        crc = file.packed and file.packed.crc
        total.update(repr((file.name, file.order, file.problem, crc, len(content))).encode())
        total.update(content)
        if split_name(file.name)[1]:
            checksum = file.packed.crc if file.packed else zlib.crc32(content)
            contents.update(repr((file.name, file.size, checksum)).encode())
    return total.hexdigest(), contents.hexdigest()[:20]
