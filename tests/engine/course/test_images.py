"""Which images go with a written answer, and which are left out."""

import json
from base64 import b64decode

import pytest

from autograder.course.images import MAX_EXAMINED, MAX_IMAGES, find_images
from autograder.course.written import answer_cell
from autograder.intake.notebook import read_cells
from autograder.limits import MB
from autograder.work import Cell, Origin
from tests.engine.reports.illustrated import (
    CLOSING,
    HEADING,
    MARKER,
    code,
    encoded,
    notebook,
    picture,
    picture_of_bytes,
    plot,
    text,
)

EARLIER = "## Doubling\n\n*Question `double`, 4 points*"
PROMPT = f"### The data\n\n![](data:image/png;base64,{picture(99)})"
LATER = "## And how?\n\n*Question `how`, 1 point*"
TEMPLATE = [
    *(Cell("markdown", source) for source in (EARLIER, HEADING, PROMPT)),
    Cell("code", "show_data()"),
    answer_cell("why"),
    Cell("markdown", LATER),
    answer_cell("how"),
    Cell("markdown", CLOSING),
]
SVG = '<svg xmlns="http://www.w3.org/2000/svg"/>'


def found_in(data):
    return find_images(read_cells(data, "a.ipynb"), data, ["why", "how"], TEMPLATE)


def found(*cells):
    """Each image's base64, or why it was left out."""
    images = found_in(notebook(*cells).encode())
    return {key: [i.left_out or i.base64 for i in some] for key, some in images.items()}


def test_a_question_runs_from_its_heading_to_the_next_of_the_handout():
    why = [HEADING, plot(2), PROMPT, plot(3), MARKER, "## My plots", plot(4, 5)]
    assert found(EARLIER, plot(1), *why, LATER, plot(6), CLOSING, plot(7)) == {
        "why": [picture(width) for width in (2, 3, 4, 5)],
        "how": [picture(6)],
    }


@pytest.mark.parametrize("opening", [*HEADING.split("\n\n"), MARKER])
def test_any_one_of_its_three_lines_opens_a_question(opening):
    assert found(EARLIER, plot(1), opening, plot(2)) == {"why": [picture(2)]}


def test_merged_cells_are_divided_at_the_heading():
    source = f"{MARKER}![](attachment:a)\n\n{LATER}\n\n![](attachment:b)"
    assert found(text(source, a=picture(1), b=picture(2))) == {
        "why": [picture(1)],
        "how": [picture(2)],
    }


@pytest.mark.parametrize(
    "reference",
    [
        "![shot](attachment:shot (2).png)",
        "![shot](attachment:shot%20%282%29.png)",
        "![shot](<attachment:shot (2).png>)",
        '![shot](attachment:shot%20(2).png "A title")',
        '<img src="attachment:shot (2).png" width="50">',
        "<img src='attachment:shot%20(2).png' width=50>",
        "![shot][1]\n\n[1]: attachment:shot%20(2).png",
        f"![shot](data:image/png;base64,{picture(1)})",
        f'<img src="data:image/jpeg;base64,{picture(1).rstrip("=")}">',
    ],
)
def test_a_pasted_image_is_found_and_a_deleted_one_is_not(reference):
    cell = text(MARKER + reference, **{"shot (2).png": picture(1), "deleted": picture(2)})
    assert found(cell) == {"why": [picture(1)]}


def test_links_and_printed_text_are_no_images():
    links = "![](plot.png) ![](https://example.invalid/a.png) See the attachment: it is small."
    assert found(MARKER + links, code({"text/plain": "3"})) == {}


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF"])
def test_the_bytes_decide_the_type(kind):
    data = picture(1, kind)
    cell = code({"text/html": "<b>", "image/png": [data[:20] + "\n", data[20:]]})
    [image] = found_in(notebook(MARKER, cell).encode())["why"]
    assert (image.media_type, image.base64, image.cell) == (f"image/{kind.lower()}", data, 2)


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        (code({"image/svg+xml": SVG}), "it is SVG"),
        (code({"image/png": encoded(SVG.encode())}), "it is SVG"),
        (text(f"![](data:image/svg+xml;utf8,{SVG})"), "it is SVG"),
        (code({"text/html": "<b>"}), "it is HTML"),
        (code({"application/javascript": "1"}), "it is JavaScript"),
        (code({"application/vnd.plotly.v1+json": {"data": []}}), "it is an interactive chart"),
        (code({"image/bmp": picture(1, "BMP")}), "it is not a PNG, JPEG or GIF image"),
        (code({"image/png": encoded(b"\x89PNG\r\n\x1a\n<html>")}), "it is damaged"),
        (code({"image/png": encoded(b64decode(picture(1))[:-20])}), "it is damaged"),
        (code({"image/png": "é"}), "it is damaged"),
        (code({"image/png": 7}), "it is damaged"),
        (code() | {"outputs": "none"}, "it is damaged"),
        (text("![](attachment:gone.png)"), "it was not saved with the work"),
    ],
)
def test_anything_else_is_left_out_with_its_reason(cell, reason):
    assert found(MARKER, cell, plot(1)) == {"why": [reason, picture(1)]}


def test_the_limits_on_one_image_from_both_sides():
    fitting = [picture(5000, height=5000, mode="1"), picture_of_bytes(5 * MB)]
    over = [picture(5001, height=5000, mode="1"), picture_of_bytes(5 * MB + 1)]
    cell = code(*({"image/png": data} for data in fitting + over))
    assert found(MARKER, cell) == {
        "why": [*fitting, "it has over 25 million pixels", "it is over 5 MB"]
    }


def test_an_answer_holds_ten_megabytes():
    large = {"image/png": picture_of_bytes(5 * MB)}
    *kept, last = found(MARKER, code(large, large), plot(1))["why"]
    assert kept == [large["image/png"]] * 2
    assert "over 10 MB" in last


def test_a_loop_of_plots_is_cut_short_and_crowds_out_no_pasted_image():
    pasted = text(f"{MARKER}![](attachment:a)", a=picture(50))
    fitting = [picture(50), *(picture(width) for width in range(1, MAX_IMAGES))]
    assert found(HEADING, plot(*range(1, MAX_IMAGES)), pasted) == {"why": fitting}
    *kept, last = found(HEADING, plot(*range(1, 40)), pasted)["why"]
    assert kept == fitting
    assert "too many" in last


def test_the_reasons_are_limited_too():
    assert len(found(MARKER, code(*[{"text/html": "<b>"}] * 500))["why"]) == MAX_EXAMINED + 1


def test_the_handouts_own_plot_is_told_from_the_students():
    data = notebook(HEADING, plot(1, source="show_data()"), plot(2)).encode()
    assert [image.origin for image in found_in(data)["why"]] == [Origin.OUTPUT, Origin.HANDOUT]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("oddity", [0, float("nan"), "\ud800"])
def test_every_file_that_can_be_graded_gives_its_images(encoding, oddity):
    data = json.dumps(json.loads(notebook(MARKER, plot(1))) | {"metadata": {"x": oddity}})
    assert [image.base64 for image in found_in(data.encode(encoding))["why"]] == [picture(1)]
