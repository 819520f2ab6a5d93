"""The marking page and the report, in real Chromium."""

import pytest
from playwright.sync_api import expect

from autograder.results import Hint, Result, Status
from tests.engine.chromium import chromium
from tests.engine.gradebook.classroom import result

SCRIPT = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def tabs(browser):
    context, errors = browser.new_context(), []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context
    context.close()
    assert not errors


def marking(tabs, address):
    page = tabs.new_page()
    page.goto(f"{address}mark/why")
    expect(page.locator("#answer")).not_to_be_empty()
    return page


def saved(page):
    expect(page.locator("#status")).to_have_text("Saved")


def test_a_hundred_answers_are_marked_without_the_mouse(room, tabs):
    room.store({f"s{n}": result(why=f"answer {n}") for n in range(100)})
    keys = {"12": "3", "1": "2", "2": "1", "0": "0", "f": "3", "p1.5\n": "1.5", "122": "2"}
    given = {}
    with room.reviewing("--marker", "marker 2") as (address, _):
        page = tabs.new_page()
        page.goto(address)
        expect(page.locator("a.progress")).to_be_focused()
        page.keyboard.press("Enter")
        for n in range(100):
            student = "s" + page.locator("#answer .prose").inner_text().split()[1]
            typed, given[student] = list(keys.items())[n % len(keys)]
            page.keyboard.type(typed + "\n")
        saved(page)
        expect(page.locator("#progress")).to_have_text("All marked")
    assert len(given) == 100
    assert list(given) != sorted(given)
    assert {student: row["why"] for student, row in room.rows().items()} == given


def test_comments_blanks_and_names(room, tabs):
    room.store({"s1": result(why=""), "s2": result(why=""), "s3": result(why="$x^2$")})
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        page.keyboard.type("bcJust 1 line, for fun\nj")
        page.keyboard.press("Shift+Digit1")
        saved(page)
        assert [row["why"] for row in room.rows().values()] == ["0", "0", ""]
        assert sum("Just 1 line, for fun" in room.page(s) for s in ("s1", "s2", "s3")) == 2
        page.reload()
        expect(page.locator("#comments button")).to_have_count(1)
        expect(page.locator("#answer math msup")).to_be_visible()
        expect(page.locator("#name")).to_be_empty()
        page.keyboard.type("nw")
        expect(page.locator("#name")).to_have_text("s3")
        expect(page.locator("#answer")).to_contain_text("def double")


def test_a_changed_answer_is_shown_and_confirmed(room, tabs):
    room.store({"s1": result()})
    room.mark("s1", "why", points=2)
    room.store({"s1": result(why="Rewritten.")}, digest="2")
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        expect(page.locator("#changed")).to_be_visible()
        page.keyboard.type("y")
        saved(page)
        expect(page.locator("#changed")).to_be_hidden()
    assert room.rows()["s1"]["why"] == "2"
    assert "Changed" not in room.rows()["s1"]["attention"]


def test_a_second_tab_does_not_overwrite_the_first(room, tabs):
    room.store({"s1": result(why=""), "s2": result(why=""), "s3": result(why="")})
    with room.reviewing("--marker", "marker 2") as (address, _):
        one, two = marking(tabs, address), marking(tabs, address)
        one.keyboard.type("f")
        saved(one)
        two.keyboard.type("b")
        expect(two.locator("#alerts")).to_contain_text("marker 2 changed this in another tab")
        expect(two.locator("#points")).to_have_value("3")
        saved(two)
    assert sorted(row["why"] for row in room.rows().values()) == ["0", "0", "3"]


def test_a_failed_save_is_shown_and_tried_again(room, tabs):
    room.store({"s1": result()})
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        tabs.set_offline(True)
        page.keyboard.type("f")
        expect(page.locator("#status")).to_have_text("Not saved")
        assert room.rows()["s1"]["why"] == ""
        tabs.set_offline(False)
        saved(page)
    assert room.rows()["s1"]["why"] == "3"


def test_an_override_needs_a_reason(room, tabs):
    room.store({"s1": result(double=0)})
    with room.reviewing("--marker", "marker 2") as (address, _):
        page = tabs.new_page()
        page.goto(f"{address}class")
        page.locator("#students").get_by_text("s1").click()
        form = page.locator("#q-double form")
        form.get_by_label("Override").fill("2.5")
        form.get_by_text("Save").click()
        expect(form.locator("output")).to_contain_text("Give a reason")
        form.get_by_label("Reason").fill("one slip")
        page.keyboard.press("Enter")
        expect(page.locator("#final")).to_have_text("5.5")
        expect(page.locator("#history")).to_contain_text("marker 2")
    assert room.rows()["s1"]["double"] == "2.5"


def test_text_stays_text_and_nothing_else_is_fetched(room, tabs):
    made = result(why=SCRIPT, attention=(SCRIPT,), output=SCRIPT)
    room.store({SCRIPT: made}, name=SCRIPT, notes=(SCRIPT,))
    room.mark(SCRIPT, "why", points=1, text="</script>" + SCRIPT)
    fetched = []
    tabs.on("request", lambda request: fetched.append(request.url))
    files = [path.as_uri() for path in room.out.rglob("*.html")]
    with room.reviewing() as (address, _):
        page = tabs.new_page()
        for url in [*files, *(address + path for path in ("class", "student/1", "mark/why"))]:
            page.goto(url)
            expect(page.locator("main")).to_contain_text(SCRIPT)
            assert page.locator("img, main script").count() == 0
    assert len(files) == 2
    assert all(url in files or url.startswith(address) for url in fetched)


def test_the_report(room, tabs):
    cubed, halved = Hint("cubed", "Cubed", "..."), Hint("halved", "Halved", "...")
    results = {f"s{n}": result(square=0, hint=cubed) for n in range(3)}
    results |= {"s #3": result(double=2, hint=halved), "s4": result(attention=("ran too long",))}
    room.store(results | {"s5": Result(Status.UNREADABLE, "it is a PDF")})
    page = tabs.new_page()
    page.goto((room.out / "report.html").as_uri())
    expect(page.locator(".tiles dd")).to_have_text(["5 of 6", "4 / 7", "4.8 / 7", "5"])
    assert page.locator(".histogram").inner_text().split() == ["3", "1", "1"]
    expect(page.locator("#questions tr", has_text="square")).to_contain_text("40%")
    expect(page.locator(".mistake summary")).to_have_text(["Cubed square 3", "Halved double 1"])
    expect(page.locator(".mistake p").first).to_have_text("s0, s1, s2")
    expect(page.locator("#attention")).to_contain_text("s5: it is a PDF")
    expect(page.locator("#attention")).to_contain_text("s4: ran too long")
    expect(page.locator("#protections")).to_contain_text("5 graded in a sandbox: Landlock, seccomp")
    page.locator("#students").get_by_text("s #3").click()
    expect(page.locator("h1")).to_have_text("s #3")
