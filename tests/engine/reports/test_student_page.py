"""The forms on one student's page, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.engine.gradebook.classroom import CANVAS_ROSTER, result


@pytest.fixture
def visit(room, tabs):
    room.store({})
    with room.reviewing("--marker", "marker 2") as (address, _):

        def page_of(student):
            page = tabs.new_page()
            page.goto(f"{address}class")
            page.locator("#students").get_by_role("link", name=student, exact=True).click()
            return page

        yield page_of


def form(page, item):
    return page.locator(f'[id="form-{item}"]')


def save(page, item, **fields):
    for label, value in fields.items():
        form(page, item).get_by_label(label).fill(value)
    form(page, item).get_by_role("button", name="Save").click()


def test_an_override_needs_a_reason_and_the_sum_follows(room, visit):
    room.store({"s1": result(double=0)})
    page = visit("s1")
    save(page, "double", Override="2.5")
    expect(form(page, "double").locator("output")).to_contain_text("Give a reason")
    save(page, "double", Reason="one slip")
    expect(page.locator("#final")).to_have_text("5.5")
    expect(page.locator(".sum .n")).to_have_text(["5.5 / 7", "5.5 / 7"])
    expect(page.locator("#history")).to_contain_text("marker 2")
    assert room.rows()["s1"]["double"] == "2.5"


def test_saving_one_form_keeps_what_is_typed_in_the_others(room, visit):
    room.store({"s1": result(double=0)})
    page = visit("s1")
    form(page, "@comment").get_by_label("Comment").fill("3*3*3 is $3^3$")
    expect(form(page, "@comment").locator(".preview msup")).to_be_visible()
    save(page, "why", Points="2")
    expect(page.locator("#final")).to_have_text("5")
    expect(form(page, "@comment").get_by_label("Comment")).to_have_value("3*3*3 is $3^3$")
    save(page, "@comment")
    expect(page.locator("#history")).to_contain_text("3*3*3")
    assert "3*3*3" in room.page("s1")


def test_taking_back_a_change_restores_the_markers_mark(room, visit):
    room.store({"s1": result()})
    room.mark("s1", "why", rubric=(0,), text="The marker's comment")
    page = visit("s1")
    save(page, "why", Points="0.5", Comment="On appeal")
    expect(page.locator("#final")).to_have_text("7.5")
    save(page, "why", Points="")
    expect(page.locator("#final")).to_have_text("9")
    assert all(text in room.page("s1") for text in ("Treats negative", "The marker's comment"))


def test_a_conflict_offers_both(room, visit):
    room.store({"s1": result()})
    page = visit("s1")
    room.mark("s1", "why", points=1, text="Theirs")
    save(page, "why", Points="2")
    expect(form(page, "why").locator("output")).to_contain_text("1 point, “Theirs”")
    page.get_by_text("Use mine").click()
    expect(page.locator("#final")).to_have_text("9")


def test_a_submission_is_given_to_an_absent_student(room, visit):
    room.enrol(CANVAS_ROSTER)
    room.store({"101": result()}, lms="canvas")
    page = visit("101")
    form(page, "@owner").get_by_label("Counts for").select_option(label="Student, 02 (102)")
    save(page, "@owner", Reason="sent from a friend's account")
    expect(page.locator("h1")).to_have_text("Student, 02")
    assert {key: row["status"] for key, row in room.rows().items()} == {
        "101": "missing",
        "102": "graded",
        "103": "missing",
    }
    assert room.export("canvas", CANVAS_ROSTER, "--allow-unmarked").returncode == 0
    assert room.uploaded() == {"101": "", "102": "7", "103": "EX"}


def test_a_missing_student_has_a_page_and_can_be_given_a_grade(room, visit):
    room.enrol(CANVAS_ROSTER)
    page = visit("102")
    save(page, "@final", Final="6", Reason="an oral exam")
    expect(page.locator("#final")).to_have_text("6")
    assert room.export("canvas", CANVAS_ROSTER).returncode == 0
    assert room.uploaded() == {"101": "", "102": "6", "103": "EX"}
    room.store({"102": result()}, lms="canvas")
    assert room.rows()["102"]["final"] == "7"
    assert "replaces a grade of 6" in room.report()


def test_staff_see_every_attempt_and_choose_another(room, visit):
    room.store({"s1": result(double=0, why="First.")})
    room.mark("s1", "why", points=1)
    room.store({"s1": result(why="Second.")}, digest="2")
    room.mark("s1", "why", points=3)
    page = visit("s1")
    page.get_by_role("link", name="Attempt 1").click()
    expect(page.locator("#q-why")).to_contain_text("First.")
    form(page, "@attempt").get_by_label("The attempt").select_option(label="Attempt 1")
    save(page, "@attempt", Reason="the second came after the solutions")
    expect(page.locator("#final")).to_have_text("4")
    assert room.rows()["s1"]["attention"] == "Several attempts"
    assert "attempt 1 of 2" in room.page("s1")
