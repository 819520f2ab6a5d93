"""The marking site's guards and rules, without a browser."""

import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from autograder.gradebook.claims import LEASE_SECONDS
from autograder.reports.site.app import create_app
from autograder.results import Result, Status
from autograder.work import Cell
from tests.engine.gradebook.classroom import result


@pytest.fixture
def site(room):
    room.store({"s1": result(square=0, output="PRINTED")}, name="Student 01")
    return create_app(room.out, {"token": "marker 1", "other": "marker 2"}).test_client()


def change(site, **fields):
    return [site.get("/token/mark/why/1").json["mark"] | fields]


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        ("/save", {}),
        ("/tokem/save", {}),
        ("/tökén/save", {}),
        ("/token/save", {"Host": "localhost.example.invalid"}),
        ("/token/save", {"Origin": "http://localhost:1"}),
        ("/token/save", {"Origin": "null"}),
        ("/token/save", {"Content-Type": "text/plain"}),
    ],
)
def test_a_request_from_elsewhere_changes_nothing(room, site, path, headers):
    body = change(site, points=1)
    kind = headers.get("Content-Type", "application/json")
    assert site.post(path, json=body, headers=headers, content_type=kind).status_code in (403, 415)
    assert room.refresh()["s1"]["why"] == ""
    assert site.post("/token/save", json=body).status_code == 200
    assert room.rows()["s1"]["why"] == "1"


@pytest.mark.parametrize(
    "path", ["", "class", "mark/why", "mark/why/1", "student/1", "student/1/text", "static/mark.js"]
)
def test_every_page_needs_the_token(site, path):
    page = site.get(f"/token/{path}")
    assert page.status_code == 200
    assert "default-src 'none'; script-src 'self';" in page.headers["Content-Security-Policy"]
    refused = site.get(f"/{path}")
    assert (refused.status_code, "token/" in refused.text) == (403, False)


def test_it_listens_on_loopback_alone(room, site):
    with room.reviewing() as (address, server):
        (listener,) = psutil.Process(server.pid).net_connections()
        assert listener.laddr.ip == "127.0.0.1"
        assert address.startswith(f"http://127.0.0.1:{listener.laddr.port}/")


def test_names_are_not_sent_until_asked_for(site):
    for path in ("", "mark/why", "mark/why/1"):
        assert "Student 01" not in site.get(f"/token/{path}").text
    assert site.get("/token/mark/why/1?names").json["name"] == "Student 01"


def test_a_mark_made_on_an_old_view_is_refused(room, site):
    one, two = change(site, points=1), change(site, points=2)
    assert [site.post("/token/save", json=c).status_code for c in (one, one, two)] == [
        200,
        200,
        409,
    ]
    three = change(site, points=3)
    room.store({"s1": result(why="Rewritten.")}, digest="2")
    assert site.post("/token/save", json=three).status_code == 409
    with room.book() as book:
        assert [mark.points for _, mark in book.history(1)] == [1]


@pytest.mark.parametrize(
    "fields",
    [{"rubric": [2]}, {"rubric": [-1]}, {"points": "3"}, {"number": 2**70}, {"item": "nothing"}],
)
def test_a_bad_change_is_refused_with_the_rest_of_its_request(room, site, fields):
    body = change(site, points=1) + change(site, **fields)
    assert site.post("/token/save", json=body).status_code == 400
    assert room.refresh()["s1"]["why"] == ""


def test_staff_see_everything_beside_the_code(site):
    page = site.get("/token/student/1").text
    assert all(text in page for text in ("SQUARE DETAIL", "PRINTED", "return x**2"))
    assert "SQUARE DETAIL" not in site.get("/token/student/1/feedback").text


def test_without_a_marker_the_whole_notebook_is_shown(room, site):
    cells = Cell("markdown", "My <b>answer</b> is here"), Cell("code", "#" * 400_000 + "END")
    room.store({"s1": result(why=None)}, cells=cells)
    html = site.get("/token/mark/why/1").json["html"]
    assert "My &lt;b&gt;answer&lt;/b&gt; is here" in html
    assert "student/1/text" in html
    assert site.get("/token/student/1/text").text.rstrip().endswith("END")


def test_pages_stand_when_there_is_no_current_result(room, site):
    room.store({"s2": Result(Status.UNREADABLE, "empty")})
    assert "empty" in site.get("/token/student/2").text
    room.configure(seed=1)
    room.refresh()
    for path in ("", "class", "student/1"):
        assert "Out of date" in site.get(f"/token/{path}").text
    assert "SQUARE DETAIL" in site.get("/token/student/1").text
    assert site.get("/token/mark/why/2").status_code == 400


def test_a_proxy_is_let_in_by_its_own_name_alone(room, site):
    public = "https://marking.example.invalid"
    proxied = create_app(room.out, {"token": "marker 1"}, origin=public).test_client()
    host = {"Host": public.removeprefix("https://")}
    for client, headers, status in [
        (proxied, host | {"Origin": public}, 200),
        (proxied, {"Origin": public}, 200),
        (proxied, host | {"Origin": public.replace("https", "http")}, 403),
        (proxied, {"Host": "other.example.invalid"}, 403),
        (site, host, 403),
    ]:
        assert client.post("/token/preview", json="x", headers=headers).status_code == status
    assert "https" in room.run("review", "out", "--url", "http://marking.example.invalid").stderr


def test_links_outlast_a_restart_until_they_are_renewed(room, site):
    with room.reviewing("--marker", "marker 1", "--marker", "marker 2") as (one, two, _):
        assert one != two
    with room.reviewing("--marker", "marker 2") as (again, _):
        assert again == two
        with pytest.raises(HTTPError, match="403"):
            build_opener(ProxyHandler({})).open(one)
    with room.reviewing("--marker", "marker 2", "--new-links") as (renewed, _):
        assert renewed != two


def test_an_abandoned_answer_is_handed_out_again(room, site, monkeypatch):
    def handed(token, tab):
        reply = site.post(f"/{token}/mark/why/open", json={"tab": tab}).json
        return reply["answer"] and reply["answer"]["mark"]["number"], reply["busy"]

    assert handed("token", "a") == (1, [])
    assert handed("other", "b") == (None, ["marker 1"])
    later = time.time() + LEASE_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert handed("other", "b") == (1, [])


def test_a_submission_that_was_left_out_can_still_be_reached(room, site):
    room.enrol("id\ns1\n")
    room.mark("s1", "@left_out", text="yes", reason="a draft")
    assert 'href="student/1"' in site.get("/token/class").text
