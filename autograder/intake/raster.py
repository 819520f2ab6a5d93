"""Tell from its bytes whether an image is fit for a page. No pixel is decoded here."""

import io
import re
from base64 import b64decode
from collections.abc import Callable

from ..errors import Unreadable
from ..limits import MB

MAX_IMAGE_MB = 5  # a screenshot of a whole 4K screen fits
MAX_MEGAPIXELS = 25  # a phone's photograph fits; a browser needs 4 bytes for each pixel

_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
}
_TOO_LARGE = f"it is over {MAX_IMAGE_MB} MB"
DAMAGED = "it is damaged"


def raster(encoded: str) -> tuple[str, bytes]:
    """The real media type and the bytes of a base64 image, whatever type it was said to have."""
    if len(encoded) > 2 * MAX_IMAGE_MB * MB:  # base64 and its line ends add less than that
        raise Unreadable(_TOO_LARGE)
    try:
        data = b64decode(encoded + "==")  # browsers do without the padding
    except ValueError:
        raise Unreadable(DAMAGED) from None
    if len(data) > MAX_IMAGE_MB * MB:
        raise Unreadable(_TOO_LARGE)
    media_type = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), "")
    if not media_type:
        is_svg = re.search(rb"<svg\b", data[:1000])
        raise Unreadable("it is SVG" if is_svg else "it is not a PNG, JPEG or GIF image")
    width, height = _size(media_type, data)
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise Unreadable(f"it has over {MAX_MEGAPIXELS} million pixels")
    return media_type, data


def _size(media_type: str, data: bytes) -> tuple[int, int]:
    """Pillow reads these three headers in Python, so no C decoder meets a student's bytes."""
    from PIL.GifImagePlugin import GifImageFile  # slow to import
    from PIL.ImageFile import ImageFile
    from PIL.JpegImagePlugin import JpegImageFile
    from PIL.PngImagePlugin import PngImageFile

    readers: dict[str, Callable[[io.BytesIO], ImageFile]] = {
        "image/png": PngImageFile,
        "image/jpeg": JpegImageFile,
        "image/gif": GifImageFile,
    }
    try:
        image = readers[media_type](io.BytesIO(data))
        image.verify()
    except Exception:  # Pillow has no one error for a bad file
        raise Unreadable(DAMAGED) from None
    return image.size
