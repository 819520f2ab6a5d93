"""A written answer as it is shown: its text with its images. Imports the course."""

from msgspec import Struct

from ..course.images import images_of
from ..results import Result
from ..work import Image, Work, own_images


class Answer(Struct, frozen=True):
    text: str | None  # None if its marker was not found
    images: tuple[Image, ...]

    @classmethod
    def of(cls, question_id: str, result: Result, work: Work | None) -> "Answer":
        text = result.answers.get(question_id)
        return cls(text, images_of(work, question_id, text))

    @property
    def is_blank(self) -> bool:
        return self.text == "" and not own_images(self.images)
