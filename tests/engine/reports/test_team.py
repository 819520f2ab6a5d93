"""Two markers at once, in real Chromium."""

import random

import pytest
from playwright.sync_api import expect

from tests.engine.gradebook.classroom import result
from tests.engine.reports.keyboard import marking, saved, student_shown

TEAM = "--marker", "marker 1", "--marker", "marker 2"


def answers(count):
    return {f"s{n}": result(why=f"answer {n}") for n in range(count)}


@pytest.mark.parametrize("one_link", [False, True])
def test_nobody_is_handed_anothers_answer(room, tabs, one_link):
    room.store(answers(20))
    turns, given = random.Random(0), {}
    with room.reviewing(*TEAM) as (first, second, _):
        pages = {"1": marking(tabs, first), "2": marking(tabs, first if one_link else second)}
        while pages:
            key = turns.choice(list(pages))
            page = pages[key]
            expect(page.locator("#answer")).not_to_be_empty()
            if "Nothing is left" in page.locator("#answer").inner_text():
                page.keyboard.type("x0")
                saved(pages.pop(key))
                continue
            assert student_shown(page) not in given
            given[student_shown(page)] = {"1": "2", "2": "1"}[key]
            page.keyboard.type(f"{key}\n")
    assert set(given.values()) == {"1", "2"}
    assert {student: row["why"] for student, row in room.rows().items()} == given


def test_anothers_mark_is_changed_only_on_purpose(room, tabs):
    room.store(answers(1))
    room.mark("s0", "why", "marker 1", points=3)
    with room.reviewing(*TEAM) as (_, second, _):
        page = marking(tabs, second)
        page.keyboard.type("j0xc")
        expect(page.locator("#locked")).to_contain_text("marker 1 marked this answer")
        saved(page)
        assert room.rows()["s0"]["why"] == "3"
        page.keyboard.type("e2")
        expect(page.locator("#points")).to_have_value("1")
        saved(page)
    assert room.rows()["s0"]["why"] == "1"


@pytest.mark.parametrize(
    ("choice", "points", "comment"),
    [("Keep this", "3", "From two"), ("Use mine", "", "From one, who goes on typing")],
)
def test_a_conflict_shows_both_marks_and_merges_nothing(room, tabs, choice, points, comment):
    room.store(answers(1))
    with room.reviewing(*TEAM) as (first, second, _):
        one, two = marking(tabs, first), marking(tabs, second)
        expect(two.locator("#answer")).to_contain_text("The rest is with marker 1")
        two.keyboard.type("jefcFrom two\n")
        expect(two.locator("#preview")).to_have_text("From two")
        saved(two)
        one.keyboard.type("cFrom one")
        expect(one.locator(".conflict")).to_contain_text("marker 2 changed this first")
        one.keyboard.type(", who goes on typing\n0")
        both = ["3 points, “From two”", "no points given, “From one, who goes on typing”"]
        expect(one.locator(".conflict section p")).to_have_text(both)
        assert room.rows()["s0"]["why"] == "3"
        one.get_by_text(choice).click()
        expect(one.locator("#comment")).to_have_value(comment)
        saved(one)
    with room.book() as book:
        assert book.entries()[0].marks["why"].text == comment
    assert room.rows()["s0"]["why"] == points


def test_a_resubmission_under_the_markers_hands_is_shown_before_it_is_marked(room, tabs):
    room.store(answers(1))
    with room.reviewing() as (address, _):
        page = marking(tabs, address)
        room.store({"s0": result(why="Rewritten.")}, digest="2")
        page.keyboard.type("f")
        expect(page.locator(".conflict")).to_contain_text("has changed since you opened it")
        expect(page.locator("#answer")).to_contain_text("Rewritten.")
        assert room.rows()["s0"]["why"] == ""
        page.get_by_text("Use mine").click()
        saved(page)
    assert room.rows()["s0"]["why"] == "3"


def test_a_marker_keeps_to_a_section(room, tabs):
    room.enrol("id,section\ns0,Mon 9 & 10\ns1,Tue\ns2,Mon 9 & 10\ns3,Tue\n")
    room.store(answers(3) | {"s3": result(why="")})
    with room.reviewing() as (address, _):
        page = tabs.new_page()
        page.goto(address)
        page.get_by_text("Mon 9 & 10").click()
        page.get_by_text("0 of 2 marked").click()
        expect(page.locator("#answer .prose")).to_be_visible()
        page.keyboard.type("bf\nf\n")
        expect(page.locator("#answer")).to_contain_text("Nothing is left")
        saved(page)
    found = [(row["section"], row["why"]) for row in room.rows().values()]
    assert found == [("Mon 9 & 10", "3"), ("Tue", "")] * 2
