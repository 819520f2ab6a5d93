"""Keep a user's text from being run as a formula by a spreadsheet. Imports nothing."""

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def as_text(value: str) -> str:
    """Prefix an apostrophe where Excel, Calc or Sheets could take `value` for a formula."""
    risky = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(_FORMULA_STARTS)
    return "'" + value if risky else value
