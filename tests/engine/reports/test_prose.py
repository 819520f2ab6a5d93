from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.reports.prose import prose_html

HOSTILE = [
    "<script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "[a](javascript:alert(1)) ![b](pixel.png) <mailto:a@example.invalid>",
    r"$\text{<script>alert(1)</script>}$",
    r"$\href{javascript:alert(1)}{x}$",
    r"$\style{position:fixed}{x} \color{white}{y} \hspace{-9999em} \class{card}{z}$",
    '$$x$$ ("><b id=points>)',
    '```" onclick="alert(1)\nx\n```',
]


class Parsed(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(prose_html(source))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.text += data


def test_markdown_and_maths():
    page = Parsed("**So** $\\frac{a}{b} < \\alpha$\n\n$$\\begin{bmatrix}1&2\\end{bmatrix}$$\n\n- x")
    assert {"strong", "mfrac", "mtable", "li"} <= page.tags
    assert "<α" in page.text


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([*HOSTILE, *"$`{}\\<>\n", "\n\n"]), max_size=6).map("".join))
def test_nothing_runs_loads_or_restyles(source):
    page = Parsed(source)
    assert not page.tags & {"script", "img", "a", "b", "style"}
    assert not page.attributes & {"href", "src", "style", "class", "id", "onerror", "onclick"}


@pytest.mark.parametrize("source", HOSTILE[:4])
def test_what_is_not_rendered_stays_readable(source):
    assert "alert(1)" in Parsed(source).text


@pytest.mark.parametrize(
    "formula",
    [
        r"x^2^3",
        r"\newcommand{\a}{\a\a}\a",
        r"\def\a{\a\a}\a",
        r"\phantom{unseen}",
        "{" * 450 + "x" + "}" * 450 + "^^",
        "x+" * 2000 + "x",
    ],
    ids=lambda formula: formula[:12],
)
def test_a_formula_that_cannot_be_set_is_shown_as_typed(formula):
    assert Parsed(f"${formula}$").text.strip() == formula


@pytest.mark.parametrize(
    "source",
    ["[*<b>$" * 100_000, "|a" * 200 + "\n" + "|-" * 200 + "\nx" * 200],
    ids=["long", "wide"],
)
def test_a_huge_answer_is_shown_whole_as_typed(source):
    page = Parsed(source)
    assert (page.tags, page.text) == ({"pre"}, source)
