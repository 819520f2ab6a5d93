"""Turn the bytes of a notebook or a script into cells, without running or compiling any of it.

The handout carries a copy, so this imports only msgspec, `work`, `errors` and `percent`.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import msgspec
from msgspec import Struct

from ..errors import Unreadable
from ..percent import split_percent
from ..work import Cell

MAX_CELLS = 10_000
MAX_CODE_CHARACTERS = 5_000_000
MAX_JSON_VALUES = 4_000_000  # each takes up to 100 bytes once decoded, however short its text

_NOT_A_NOTEBOOK = {
    r"\s*\Z": "is empty",
    r"%PDF": "is a PDF, not a notebook",
    r"\s*<(?!<)": "is a web page, not a notebook",
    r"\{\\rtf": "is a word processor's document, not a notebook",
    r"version https://git-lfs": "is a Git LFS pointer, not the notebook itself",
}
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_PYTHON = re.compile(r"^(?:def \w+\(|class \w+[(:]|import \w|from [\w.]+ import )", re.MULTILINE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_JSON_VALUE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{]|[^\s"\[\]{},:]++')


class _Cell(Struct, gc=False):
    cell_type: str
    source: str | list[str] | None = None
    input: str | list[str] | None = None  # where format 3 keeps code


class _Sheet(Struct):
    cells: list[_Cell]


class _Notebook(Struct):
    cells: list[_Cell] | None = None
    worksheets: list[_Sheet] | None = None  # format 3


def read_cells(data: bytes, filename: str) -> tuple[Cell, ...]:
    """The content decides between notebook and script, since people rename both."""
    try:
        cells = tuple(islice(_read(decode(data), filename.lower()), MAX_CELLS + 1))
        if len(cells) > MAX_CELLS:
            raise Unreadable(f"has more than {MAX_CELLS:,} cells")
        _limit_code(sum(len(cell.source) for cell in cells if cell.kind == "code"))
    except Unreadable as error:
        raise Unreadable(f"{filename} {error}.") from None
    return cells


def json_cells(data: bytes) -> list[Any]:
    """The cells, with all that they hold, of a file that `read_cells` has accepted.

    A script has none, and neither has a notebook of format 3.
    """
    text = decode(data)
    try:
        return (_parse(text).get("cells") or []) if _is_json(text) else []
    except RecursionError:  # it only just fitted the stack when it was accepted
        return []


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace")


def tidy(source: str) -> str:
    """Source that Python can compile and UTF-8 can hold, with Unix line ends."""
    source = source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").lstrip("\ufeff")
    return source if source.isascii() else _SURROGATE.sub("\ufffd", source)


def _limit_code(characters: int) -> None:
    if characters > MAX_CODE_CHARACTERS:
        raise Unreadable(f"has more than {MAX_CODE_CHARACTERS:,} characters of code")


def _read(text: str, filename: str) -> Iterator[Cell]:
    for start, cause in _NOT_A_NOTEBOOK.items():
        if re.match(start, text):
            raise Unreadable(cause)
    if _is_json(text):
        return _notebook(text)
    _refuse_conflict(text)
    _limit_code(len(text))
    binary = text.count("\0") + text.count("\ufffd") > len(text) / 5
    text = tidy(text)
    if _PYTHON.search(text) or (filename.endswith(".py") and not binary):
        return _script(text)
    raise Unreadable("is neither a notebook nor a Python script")


def _refuse_conflict(text: str) -> None:
    if _CONFLICT.search(text):
        raise Unreadable("holds the markers of an unresolved merge conflict (<<<<<<<)")


def _notebook(text: str) -> Iterator[Cell]:
    try:
        notebook = msgspec.convert(_parse(text), _Notebook)
    except (msgspec.ValidationError, RecursionError) as error:
        raise Unreadable(f"is JSON, but not a notebook ({error})") from None
    except ValueError as error:
        _refuse_conflict(text)
        raise Unreadable(f"is damaged or cut short: it is not valid JSON ({error})") from None
    if notebook.cells is None and notebook.worksheets is None:
        raise Unreadable("is JSON, but not a notebook (it has no cells)")
    for cell in notebook.cells or (c for sheet in notebook.worksheets or () for c in sheet.cells):
        source = cell.source or cell.input or ""
        source = tidy(source if isinstance(source, str) else "".join(source))
        yield Cell("code" if cell.cell_type == "code" else "markdown", source)


def _is_json(text: str) -> bool:
    return bool(re.match(r"\s*[{\[]", text))


def _parse(text: str) -> Any:
    """Python's own parser reads all that Jupyter writes: NaN, and halves of surrogate pairs."""
    if _is_crowded(text):
        raise Unreadable(f"holds more than {MAX_JSON_VALUES:,} JSON values; clear its outputs")
    return json.loads(text, strict=False)


def _is_crowded(text: str) -> bool:
    # Each value but the first follows one of these marks. They are quick to count, and values slow.
    if len(text) <= MAX_JSON_VALUES or sum(map(text.count, ",:[{")) < MAX_JSON_VALUES:
        return False
    return any(islice(_JSON_VALUE.finditer(text), MAX_JSON_VALUES, None))


_PROMPT = re.compile(r"^# In\[[ \d*]*\]:?[ \t]*$", re.MULTILINE)
_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_MAGIC = re.compile(
    rf"^get_ipython\(\)\.run_(?:cell|line)_magic\('(\w+)', ({_QUOTED})(?:, ({_QUOTED}))?\)$",
    re.MULTILINE,
)
_COLAB_MAGIC = re.compile(
    r"^# Commented out IPython magic.*\n# %%(?:time|capture|prun)\b.*\n((?:#.*\n?)*+)", re.MULTILINE
)
_LONG_STRING = (
    r'''"""(?:[^"\\]|\\.|"(?!""))*+(?:""")?|\'\'\'(?:[^'\\]|\\.|'(?!\'\'))*+(?:\'\'\')?'''
)
_TOKEN = re.compile(
    rf"(?P<long>{_LONG_STRING})"
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|#[^\n]*|\\\n"""
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<margin>\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b))",
    re.DOTALL,
)
_DEFINITION = re.compile(r"^(?:(?:def|class|import) |@\w.*\n(?:def |class |@))", re.MULTILINE)


def _script(text: str) -> Iterator[Cell]:
    if _PROMPT.search(text):  # Jupyter's export
        pieces: Iterator[str] = (_MAGIC.sub(_as_typed, cell) for cell in _PROMPT.split(text))
    else:
        # Colab's export comments out the whole of a cell that starts with a cell magic.
        text = _COLAB_MAGIC.sub(lambda found: _uncomment(found[1]), text)
        if re.search(r"^# ?%%(?!\S)", text, re.MULTILINE):
            for _, _, cell in split_percent(text):
                if cell.kind == "code":  # one marker may head a whole file, so it is split further
                    yield from _cells(statements(cell.source))
                else:
                    yield cell
            return
        pieces = statements(text)
    yield from _cells(pieces)


def _as_typed(call: re.Match[str]) -> str:
    """Jupyter's export hides the whole of a cell under `%%time` in a string."""
    escapes = {"n": "\n", "t": "\t", "r": ""}
    line, body = (
        re.sub(r"\\([ntr\\'\"])", lambda found: escapes.get(found[1], found[1]), quoted[1:-1])
        for quoted in (call[2], call[3] or "")
    )
    if not call[3]:
        return f"%{call[1]} {line}"
    return f"%%{call[1]} {line}".rstrip() + f"\n{body}"


def _cells(pieces: Iterator[str]) -> Iterator[Cell]:
    """Exports keep Markdown, and so written answers, as comments or strings between the code."""
    for piece in pieces:
        lines = piece.strip("\n").split("\n")
        end = len(lines)
        while end and (lines[end - 1].startswith("#") or not lines[end - 1].strip()):
            end -= 1
        if end and re.search("\"\"\"|'''", "".join(lines[end:])):
            end = len(lines)  # those lines may be the end of a string
        code, prose = "\n".join(lines[:end]), _uncomment("\n".join(lines[end:])).strip()
        if code.startswith('"""') and re.fullmatch(_LONG_STRING, code, re.DOTALL):
            yield Cell("markdown", code[3:].removesuffix('"""').strip())
        elif code:
            yield Cell("code", code)
        if prose:
            yield Cell("markdown", prose)


def _uncomment(text: str) -> str:
    return re.sub(r"(?m)^# ?", "", text)


def statements(code: str) -> Iterator[str]:
    """Split code at its top-level statements. Unlike a parser, this goes on after an error."""
    unclosed = any(
        len(text := token[0]) < 6 or text[-3:] != text[:3]
        for token in _TOKEN.finditer(code)
        if token.lastgroup == "long"
    )
    starts, depth, position, line = [0], 0, 0, 0
    while len(starts) <= MAX_CELLS and (token := _TOKEN.search(code, position)):
        position = token.end()
        if token.lastgroup == "long" and unclosed:
            # The string that was left open is taken to be the first that runs over a definition.
            if definition := _DEFINITION.search(code, token.start(), position):
                position, unclosed = definition.start() - 1, False
        elif token.lastgroup in ("open", "close"):
            depth = max(0, depth + (1 if token.lastgroup == "open" else -1))
        elif token.lastgroup == "margin" and (not depth or _DEFINITION.match(code, position)):
            if code[line] != "@":
                starts.append(position)
            depth, line = 0, position
    return (code[start:end] for start, end in pairwise([*starts, len(code)]))
