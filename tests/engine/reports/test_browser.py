"""The marking page and the report, in real Chromium."""

from playwright.sync_api import expect

from autograder.results import Hint, Result, Status
from tests.engine.gradebook.classroom import result
from tests.engine.reports.keyboard import marking, saved, student_shown

SCRIPT = "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">"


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
            student = student_shown(page)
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


def test_a_changed_answer_is_shown_beside_the_old_and_only_y_confirms_it(room, tabs):
    room.store({"s1": result(why="As it was.")})
    room.mark("s1", "why", rubric=(0,))
    room.store({"s1": result(why="Rewritten.")}, digest="2")
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        expect(page.locator("#answer .prose")).to_have_text(["As it was.", "Rewritten."])
        page.keyboard.type("cLook again\n")
        saved(page)
        expect(page.locator("#changed")).to_be_visible()
        assert "Changed" in room.rows()["s1"]["attention"]
        page.keyboard.type("y")
        saved(page)
        expect(page.locator("#changed")).to_be_hidden()
    assert room.rows()["s1"]["why"] == "2"
    assert "Changed" not in room.rows()["s1"]["attention"]
    assert all(text in room.page("s1") for text in ("Treats negative numbers", "Look again"))


def test_slips_in_the_fields_change_nothing(room, tabs):
    room.store({"s1": result()})
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        page.keyboard.type("p1,5\npabc\np9\np\np2")
        page.keyboard.press("Escape")
        page.keyboard.type("cKept\nc and undone")
        expect(page.locator("#preview")).to_contain_text("undone")
        page.keyboard.press("Escape")
        saved(page)
        expect(page.locator("#alerts")).to_contain_text("“abc” is not a number")
    assert room.rows()["s1"]["why"] == "1.5"
    assert ("Kept" in room.page("s1"), "undone" in room.page("s1")) == (True, False)


def test_keys_typed_ahead_land_on_the_right_answers(room, tabs):
    room.store({f"s{n}": result(why=f"answer {n}") for n in range(4)})
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        page.keyboard.type("1\n2cNo zero\n\np0.5\n\nf\n0")  # the last has no answer to land on
        expect(page.locator("#answer")).to_contain_text("Nothing is left")
        saved(page)
    given = {row["why"]: student for student, row in room.rows().items()}
    assert given.keys() == {"2", "1", "0.5", "3"}
    assert "No zero" in room.page(given["1"])


def test_a_comment_keeps_its_key_and_its_drafts_leave_no_trace(room, tabs):
    room.store({f"s{n}": result(why=f"answer {n}") for n in range(2)})
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        first = student_shown(page)
        page.keyboard.type("cFir")
        saved(page)
        page.keyboard.type("st $x^2$\njcSecond\nk1")
        expect(page.locator("#preview msup")).to_be_visible()
        saved(page)
        page.reload()
        expect(page.locator("#comments button")).to_have_text(["⇧1First $x^2$", "⇧2Second"])
        page.goto(f"{address}class")
        page.locator("#students").get_by_text(first).click()
        expect(page.locator("#history td:nth-child(5)")).to_have_text(["First $x^2$"] * 2)


def test_a_comment_typed_while_the_server_is_down_is_saved_after_its_restart(room, tabs):
    room.store({"s1": result()})
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
    page.keyboard.type("fcTyped in the dark\n")
    expect(page.locator("#status")).to_have_text("Not saved")
    with room.reviewing():
        saved(page)
    assert room.rows()["s1"]["why"] == "3"
    assert "Typed in the dark" in room.page("s1")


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


def test_everything_fits_a_phone(room, tabs):
    long = "word" * 60
    room.enrol(f"id,name,section\ns1,{long},A\ns2,Student 02,B\n")
    room.configure({"due": "2027-03-01", "timezone": "UTC", "late_percent": 10})
    for digest in "12":
        made = result(0, 0, why=f"{long} {digest} $${'x+' * 90}x$$", hint=Hint("a", long, long))
        room.store({"s1": made}, digest=digest, late=True)
        room.mark("s1", "why", points=1, text=f"{long} `{long}`")
    page = tabs.new_page()
    page.set_viewport_size({"width": 360, "height": 740})
    with room.reviewing() as (address, _):
        files = [path.as_uri() for path in room.out.rglob("*.html")]
        for url in [*files, *(address + path for path in ("", "class", "student/1", "mark/why"))]:
            page.goto(url, wait_until="networkidle")
            assert page.evaluate("document.documentElement.scrollWidth") == 360, url
