"""Images from a handed-in notebook to the pages that show them."""

import socket

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from autograder.course.assignment import load_assignment
from autograder.course.submitted import read_one
from autograder.gradebook.arrivals import register
from autograder.intake.submission import Submission
from autograder.packing import pack
from autograder.reports.site.app import create_app
from autograder.sandbox.boot import sandbox_for
from autograder.sandbox.wire import encode
from autograder.work import Image, Origin
from tests.engine.gradebook.classroom import RIGHT, result
from tests.engine.intake.samples import zipped
from tests.engine.reports.illustrated import (
    CLOSING,
    HEADING,
    MARKER,
    code,
    embedded,
    encoded,
    notebook,
    picture,
    plot,
    text,
)
from tests.engine.reports.keyboard import marking

ANSWERS = code(source=RIGHT)


def site_of(room):
    return create_app(room.out, {"token": "marker 1"}).test_client()


def read(room, *cells):
    return read_one(room.write("a.ipynb", notebook(*cells)), load_assignment(room.course, None))


def keep(room, work, why, student="s1", digest="1"):
    with room.book() as book:
        [given] = register(book, [Submission(student, digest)])
        book.save(book.setup, given.attempt, work, result(why=why), False)


def test_images_reach_every_page_and_outlast_a_regrade(room):
    pasted = text(f"{MARKER}See ![my sketch](attachment:a)", a=picture(1))
    cells = plot(9, source=RIGHT), HEADING, plot(2), pasted, CLOSING, plot(8)
    files = {"draft.ipynb": notebook(MARKER, plot(7)), "sums.ipynb": notebook(*cells)}
    (room.inbox / "s1.zip").write_bytes(zipped(files))
    assert room.grade().returncode == 0
    assert room.run("regrade", "out", "--all").returncode == 0
    site = site_of(room)
    answer = site.get("/token/mark/why/1").json["html"]
    for page in (answer, site.get("/token/student/1").text, room.page("s1")):
        assert embedded(page) == [picture(1), picture(2)]
        assert "See [image: my sketch]" in page


def test_images_of_no_written_question_are_not_kept(room):
    plain = read(room, ANSWERS, HEADING, MARKER, CLOSING, code())
    assert pack(read(room, plot(1, source=RIGHT), HEADING, MARKER, CLOSING, plot(2))) == pack(plain)


def test_the_sandbox_is_sent_no_image(room):
    pasted = f"{MARKER}![](data:image/png;base64,{picture(1)})"
    work = read(room, ANSWERS, HEADING, pasted, plot(2))
    assert len(work.images["why"]) == 2
    sent = encode(sandbox_for(None, work, load_assignment(room.course, None).rules, {}).boot)
    assert b"def double" in sent
    assert not any(image.base64.encode() in sent for image in work.images["why"])


@pytest.mark.parametrize(
    ("image", "points"),
    [
        (Image(Origin.PASTED, 2, "image/png", picture(1)), ""),
        (Image(Origin.OUTPUT, 2, left_out="it is SVG"), ""),
        (Image(Origin.HANDOUT, 2, "image/png", picture(1)), "0"),
    ],
)
def test_only_an_image_of_the_students_own_makes_an_answer(room, image, points):
    keep(room, replace(read(room, ANSWERS), images={"why": (image,)}), why="")
    site = site_of(room)
    assert ("Left blank" in site.get("/token/mark/why/1").json["html"]) == bool(points)
    site.post("/token/mark/why/blanks", json={"tab": "1"})
    assert room.refresh()["s1"]["why"] == points


def test_another_image_under_the_same_words_is_another_answer(room):
    keep(room, read(room, ANSWERS, HEADING, plot(1), MARKER), "Above.")
    room.mark("s1", "why", points=3)
    keep(room, read(room, ANSWERS, code(), HEADING, plot(1), MARKER), "Above.", digest="2")
    assert not site_of(room).get("/token/mark/why/1").json["mark"]["changed"]
    keep(room, read(room, ANSWERS, HEADING, plot(2), MARKER), "Above.", digest="3")
    reply = site_of(room).get("/token/mark/why/1").json
    assert reply["mark"]["changed"]
    assert embedded(reply["html"]) == [picture(1), picture(2)]


def test_work_that_was_stored_without_images_shows_those_in_its_text(room):
    why = f"Look: ![](data:image/png;base64,{picture(1)}) ![](attachment:a.png)"
    room.store({"s1": result(why=why)})
    with room.book() as book:
        old = {"filename": "a.ipynb", "cells": [["markdown", why]], "helpers": {}, "notes": []}
        book.db.execute("UPDATE works SET data = ?", (pack(old),))
    page = site_of(room).get("/token/mark/why/1?notebook").json["html"]
    assert embedded(page) == [picture(1)]
    assert page.count(picture(1)) == 1  # neither the answer nor the notebook spells it out
    assert "left out: it was not saved with the work" in page


def test_a_file_name_that_must_be_mended_costs_no_image(room):
    work = read(room, ANSWERS, MARKER, plot(1))
    keep(room, replace(work, filename="a\udce9.ipynb"), "Below.")
    assert embedded(site_of(room).get("/token/mark/why/1").json["html"]) == [picture(1)]


def test_in_a_browser_images_show_and_nothing_runs_or_is_fetched(room, tabs):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        decoy = f"http://127.0.0.1:{listener.getsockname()[1]}/a.png"
        script = "<script>document.title='ran'</script>"
        svg = f'<svg xmlns="http://www.w3.org/2000/svg">{script}<image href="{decoy}"/></svg>'
        outputs = code(
            {"image/png": picture(3000)},
            {"image/png": f'{picture(1)}" onload="document.title=`ran`'},
            {"image/png": encoded(svg.encode())},
            {"text/html": f'{script}<img src="{decoy}">'},
            {"application/javascript": "document.title='ran'"},
        )
        keep(room, read(room, ANSWERS, MARKER, outputs), f"![]({decoy})")
        with room.reviewing() as (address, _):
            page = marking(tabs, address)
            figure = page.locator("#answer img").first
            expect(figure).to_have_js_property("naturalWidth", 3000)
            assert figure.bounding_box()["width"] < 1000
            figure.click()
            assert figure.bounding_box()["width"] >= 3000
            for kind in ("SVG", "HTML", "JavaScript"):
                expect(page.locator("#answer")).to_contain_text(f"was left out: it is {kind}.")
            expect(page.locator("#answer :is(script, svg, [onload])")).to_have_count(0)
            expect(page).to_have_title("Mark why")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
