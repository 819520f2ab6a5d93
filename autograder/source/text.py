"""Find definitions in the text alone: it may not parse, or may be too untrusted to parse."""

import re

_MAX_LINES = 50_000
_MAX_WIDTH = 300
_DEFINITION = re.compile(
    r"(?:def|class) +(?P<declared>\w+)"
    r"|(?:from \S+ +)?import (?P<imported>.+)"
    r"|(?P<assigned>\w[\w, ]*+)(?::[^=]*+)?=(?!=)"
)


def defined_names(source: str, *, imports: bool = False) -> dict[str, int]:
    """The names that unindented lines seem to define, each with the last line that does."""
    found = {}
    for number, line in enumerate(source.split("\n", _MAX_LINES), 1):
        match = _DEFINITION.match(line[:_MAX_WIDTH])
        if match and (imports or match.lastgroup != "imported"):
            found.update(dict.fromkeys(re.findall(r"\w+", match[match.lastindex or 0]), number))
    return found


def letters(name: str) -> str:
    """The same for two spellings of one name, such as `MeanValue` and `mean_value`."""
    return name.lower().replace("_", "")
