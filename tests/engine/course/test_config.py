import json

import pytest
from otter.run import AutograderConfig

from autograder.course.config import PLUGIN
from autograder.errors import UserError


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        ({"show_hiden": True}, "`show_hiden`; did you mean `show_hidden`"),
        ({"pdf": True}, "`pdf` cannot be honoured"),
        ({"grade_from_log": True}, "`grade_from_log` cannot be honoured"),
        ({"lang": "r"}, "`lang` cannot be honoured"),
        ({"seed": "seven"}, "seed"),
        ({"seed": -1}, "seed"),
        ({"score_threshold": 70}, "score_threshold"),
        ({"plugins": [PLUGIN, "otter.plugins.builtin.RateLimiting"]}, "`plugins` must list"),
        ({"plugins": []}, "`plugins` must list"),
        ({"ours": {"limit": {}}}, "`limit`"),
        ({"ours": {"limits": {"check_secs": 1}}}, "`check_secs`"),
        ({"ours": {"limits": {"check_seconds": 0}}}, "check_seconds"),
        ({"ours": {"assignments": {"smoth": {}}}}, "`smoth`"),
        ({"ours": {"assignments": {"smooth": {"forbidden": []}}}}, "`forbidden`"),
    ],
)
def test_a_bad_key_is_named(course, keys, named):
    course.configure(**keys)
    with pytest.raises(UserError, match=named):
        course.load()


def test_every_key_of_otters_is_honoured_or_refused_with_a_reason(course):
    refused = []
    for key in AutograderConfig.__annotations__.keys() - {"plugins", "otter_run"}:
        course.configure(**{key: True if key == "show_hidden" else 1})
        try:
            course.load()
        except UserError as error:
            assert f"`{key}` cannot be honoured: " in str(error)
            refused.append(key)
    assert {"pdf", "token", "zips"} < set(refused)
    assert not {"seed", "points_possible", "score_threshold", "show_hidden"} & set(refused)


def test_a_refused_key_may_stand_at_otters_default(course):
    course.configure(pdf=False, token=None, lang="python", seed=5, plugins=[PLUGIN])
    assert course.load().seed == 5


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_reads_the_same(course, encoding):
    text = json.dumps({"seed": 9, "plugins": [PLUGIN]}, indent=2).replace("\n", "\r\n")
    (course.root / "otter_config.json").write_bytes(text.encode(encoding))
    assert course.load().seed == 9


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('{"seed": 1,\n2}', "line 2"),
        ('{"seed": 1, "seed": 2}', "`seed` is given twice"),
        ("[]", "object"),
    ],
)
def test_broken_json_says_why(course, text, said):
    (course.root / "otter_config.json").write_text(text)
    with pytest.raises(UserError, match=said):
        course.load()


def test_the_fingerprint_follows_what_grades_depend_on_and_nothing_else(course):
    seen = [course.load().fingerprint]
    course.configure(
        {"assignments": {"smooth": {"policy": {"dropped": ["spikes"]}}}}, points_possible=5
    )
    assert course.load().fingerprint == seen[0]
    for change in [
        lambda: course.configure(seed=1),
        lambda: course.configure({"limits": {"check_seconds": 3}}),
        lambda: course.edit(course.master, "points=4", "points=5"),
        lambda: course.edit(course.checks / "test_spikes.py", "0.8", "0.9"),
        lambda: course.edit(course.checks / "mistakes/spikes.toml", "too small", "too low"),
    ]:
        change()
        seen.append(course.load().fingerprint)
    assert len(set(seen)) == len(seen)
