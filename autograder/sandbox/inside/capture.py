"""Standard output, while a check wants to read what a call prints."""

import io

_ROOM = 100_000  # characters; the rest is dropped


class Capture(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(_ROOM - self.tell(), 0)])
        return len(text)

    @property
    def text(self) -> str:
        return self.getvalue().encode(errors="replace").decode()
