"""Students who give the same wrong outputs are grouped, and get one comment or one mark."""

import re

import pytest
from playwright.sync_api import expect

from autograder.course.assignment import write_files
from autograder.course.ipynb import notebook_bytes
from autograder.gradebook.class_grades import class_grades
from autograder.gradebook.mistake_groups import mistake_groups
from autograder.gradebook.store import Gradebook
from autograder.reports.site.app import create_app
from autograder.work import Image, Origin
from examples.demo_class import UNKNOWN
from examples.synthetic import filled, mistakes
from tests.engine.doors import autograder
from tests.engine.gradebook.classroom import RIGHT, result
from tests.engine.imported.courses import answer, check, write
from tests.engine.reports.keyboard import marking, saved

WRONG = {"a": "x * 3", "b": "x + x + x", "c": "x * 3.0000001", "d": "x + 1", "e": "x**2"}


def groups(out):
    with Gradebook(out) as book:
        found = mistake_groups(class_grades(book).rows)
    return [(g.question, g.by_outputs, [row.student for row in g.rows]) for g in found]


@pytest.fixture
def graded(room):
    for student, value in WRONG.items():
        room.hand_in(student, RIGHT.replace("x**2", value))
    room.hand_in("blank-1", "def double(x):\n    return 2 * x")
    room.hand_in("blank-2", "def double(x):\n    return 2 * x")
    room.grade()
    return room


def test_the_same_outputs_make_a_group_whatever_the_code(graded):
    assert [g for g in groups(graded.out) if g[1]] == [("square", True, ["a", "b", "c"])]
    example = re.search(r'class="example">(.*)', graded.report())[1]
    assert "square(5)" in example and "15" in example


def test_counts_include_what_only_a_retry_shows(cnn, tmp_path):
    known = mistakes(cnn)
    float32 = (
        UNKNOWN["unknown-1"]
        .replace("return ", "return np.float32(1) * ")
        .replace("shifted = logits", "shifted = logits.astype('f4')")
    )
    odd = "def softmax_cross_entropy(logits, targets):\n    p = softmax(logits)\n"
    odd += "    return p.std() + 3, p, p * p\n"
    work = {
        "plain": [known["conv2d/flipped-kernel"]],
        "behind": [known["conv2d/flipped-kernel"], known["im2col/no-transpose"]],
        "odd": [odd],
        "odd-behind": [odd, UNKNOWN["unknown-2"]],
        "single": [float32],
    }
    files = {f"{name}.ipynb": notebook_bytes(filled(cnn, *own)) for name, own in work.items()}
    write_files(tmp_path / "class", files)
    autograder("grade", tmp_path / "class", "-o", tmp_path / "out")
    assert sorted(groups(tmp_path / "out")) == [
        ("conv2d", False, ["behind", "plain"]),
        ("cross_entropy", True, ["odd", "odd-behind"]),
        ("im2col", False, ["behind"]),
        ("softmax", True, ["odd-behind", "single"]),
    ]


def test_an_imported_test_groups_only_by_values_that_it_shows(tmp_path):
    def cells(x):
        tests = check("value", "assert x == 1"), check("table", "assert np.all(ones == 1)")
        return [answer("a", f"import numpy as np\nx = {x}\nones = np.full(99, x)"), *tests]

    source = write(tmp_path / "source/ps1/p1.ipynb", cells(1))
    for student, x in {"a": "2", "b": "1 + 1", "c": "3"}.items():
        write(tmp_path / f"class/{student}.ipynb", cells(x))
    autograder("grade", "class", "-o", "out", "--course", source, cwd=tmp_path)
    assert groups(tmp_path / "out") == [("value", True, ["a", "b"])]


def test_one_comment_reaches_the_group_and_lapses_with_the_mistake(graded, tabs):
    room, comment = graded, "You <b>tripled</b> it."
    room.mark("b", "square", points=1, reason="Close", text="See me.")
    before = room.rows()
    with room.reviewing() as (address, _):
        page = tabs.new_page()
        page.goto(f"{address}class")
        page.get_by_role("link", name="See their code").first.click()
        expect(page.locator("main")).to_contain_text("x + x + x")
        page.locator("textarea").fill(comment)
        page.get_by_role("button", name="Save for all").click()
        expect(page.locator("#having")).to_contain_text("3 of 3")
        told = [s for s in WRONG if "You &lt;b&gt;tripled" in room.page(s)]
        assert (told, room.rows()) == (["a", "b", "c"], before)
        assert "See me." in room.page("b")
        room.hand_in("a", RIGHT)
        room.hand_in("d", RIGHT.replace("x**2", "3 * x"))
        room.grade()
        assert "tripled" not in room.page("a")
        page.goto(f"{address}mistake/square/2")
        expect(page.locator("#having")).to_contain_text("2 of 3")


def test_a_comment_never_overwrites_one_that_its_author_has_not_seen(graded):
    site = create_app(graded.out, {"one": "marker 1", "two": "marker 2"}).test_client()
    seen = re.search(r'data-seen="(\w+)"', site.get("/one/mistake/square/1").text)[1]
    statuses = [
        site.post(f"/{token}/mistake/square/1", json={"text": text, "seen": seen}).status_code
        for token, text in [("one", "FIRST"), ("one", "FIRST"), ("two", "SECOND")]
    ]
    assert statuses == [200, 200, 400]
    assert "FIRST" in graded.page("c")
    assert site.get("/one/mistake/double/1").status_code == 404


def test_identical_answers_are_marked_at_once(room, tabs):
    room.store({f"s{n}": result(why="Signs cancel.") for n in range(5)})
    room.mark("s0", "why", points=1)
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        expect(page.locator("#twins")).to_contain_text("Identical to 3 other answers")
        room.store({"other": result(why="Signs do not cancel.")})
        page.keyboard.type("a")
        expect(page.locator("#alerts")).to_contain_text("Mark this answer first")
        page.keyboard.type("1cSay more.\na")
        expect(page.locator("#twins")).to_have_text("3 other answers got this mark too.")
        saved(page)
    assert [row["why"] for row in room.rows().values()] == ["", "1", "2", "2", "2", "2"]
    assert all("Say more." in room.page(f"s{n}") for n in range(1, 5))


def test_the_same_text_beside_another_figure_or_with_another_marker_is_left(room):
    for student, figure in {"s1": "AAAA", "s2": "AAAA", "s3": "BBBB", "s4": "AAAA"}.items():
        images = {"why": (Image(Origin.HANDOUT, 1, "image/png", figure),)}
        room.store({student: result(why="See the figure.")}, images=images)
    site = create_app(room.out, {"one": "marker 1"}).test_client()
    site.post("/one/mark/why/open", json={"tab": "theirs", "number": 4})
    unmarked = site.get("/one/mark/why/1").json["mark"]
    mark = site.post("/one/save", json=[unmarked | {"points": 3}]).json["saved"][0]
    assert site.post("/one/mark/why/twins", json={"tab": "", "mark": unmarked}).status_code == 400
    reply = site.post("/one/mark/why/twins", json={"tab": "", "mark": mark}).json
    assert "1 with the same text have other figures" in reply["warning"]
    assert [row["why"] for row in room.rows().values()] == ["3", "3", "", ""]
