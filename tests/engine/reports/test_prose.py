from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.reports.prose import comment_html, prose_html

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
    def __init__(self, source, render=prose_html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(render(source))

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
@pytest.mark.parametrize("render", [prose_html, comment_html])
def test_nothing_runs_loads_or_restyles(render, source):
    page = Parsed(source, render)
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


@pytest.mark.parametrize("render", [prose_html, comment_html])
@pytest.mark.parametrize(
    "source",
    [
        "3*3*3 weights and (k*k)*C*F more",
        "2**3 + 2**4, a[0]*b[1]*c and (a)*(b)*(c)",
        "3 * 3 * 3",
        "__init__ calls self.__dict__ and d_bias_sum",
        "$5 per run and $10 a day",
        "5$ if a = b, or 10$",
        "f(*args, **kwargs) and g(*args)",
        "x < y &amp; y > z",
    ],
)
def test_signs_are_not_taken_for_markup(render, source):
    page = Parsed(source, render)
    assert (page.text.strip(), page.tags - {"p"}) == (source, set())


def test_a_comment_is_shown_as_typed_but_for_code_and_formulas():
    typed = "1. *one*\n  # two\n\n- **three** \\n"
    assert (Parsed(typed, comment_html).text, Parsed(typed, comment_html).tags) == (typed, set())
    assert comment_html("Use `$x$`") == "Use <code>$x$</code>"


@pytest.mark.parametrize("render", [prose_html, comment_html])
@pytest.mark.parametrize(
    ("source", "tag", "text"),
    [
        (r"$\frac{64 * 27}{30}$", "mfrac", "64*2730"),
        (r"\(a_1 * b_1 * c\)", "msub", "a1*b1*c"),
        (r"\[x^2\]", "msup", "x2"),
        (r"$ x^2 $", "msup", "x2"),
        (r"$ \theta_1$", "msub", "θ1"),
        ("$$\n\\begin{aligned}\na &= b \\\\\n- c &= d\n\\end{aligned}\n$$", "mtable", "a=b−c=d"),
        (r"\begin{align} a &= b \\ c &= d \end{align}", "mtable", "a=bc=d"),
        (r"$\left(x\right)$", "mo", "(x)"),
    ],
)
def test_formulas_as_people_write_them(render, source, tag, text):
    page = Parsed(source, render)
    assert (tag in page.tags, page.text.strip()) == (True, text)


def test_an_answer_keeps_its_emphasis_and_its_code():
    page = Parsed("*So* (**truly**), _yes_:\n\n    price = f'${a}$' * 2*3")
    assert {"em", "strong", "pre"} <= page.tags
    assert page.text.split("\n")[:2] == ["So (truly), yes:", "price = f'${a}$' * 2*3"]
