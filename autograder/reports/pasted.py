"""Text with pasted images in it, made fit to read. The images are shown apart from it."""

import re

from ..intake.displays import DATA_URI

_LONGEST_DATA = 60  # characters that are shown as typed; hardly any image is so short
_IMAGE = re.compile(
    r"!\[([^\[\]\n]*+)\]\((?:attachment:|data:image/)(?:[^()\n]|\([^()\n]*+\)){0,300}+\)"
)


def without_data(text: str) -> str:
    """Each `data:` URI is cut short."""

    def shorten(uri: re.Match[str]) -> str:
        if len(uri["data"]) <= _LONGEST_DATA:
            return uri[0]
        return uri[0].removesuffix(uri["data"]) + "…"

    return DATA_URI.sub(shorten, text)


def with_placeholders(text: str) -> str:
    """Markdown's image becomes a few words that mark its place."""
    return _IMAGE.sub(
        lambda image: f"[image: {image[1]}]" if image[1] else "[image]", without_data(text)
    )
