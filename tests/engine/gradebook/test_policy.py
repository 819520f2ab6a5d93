from datetime import datetime

import msgspec
import pytest

from autograder.policy import Policy

DAILY = {"due": "2027-03-13 23:59", "timezone": "America/New_York", "late_percent_per_day": 10}


def percent(at=None, flag=None, extension="", **settings):
    policy = msgspec.convert(settings, Policy)
    return policy.lateness(at and datetime.fromisoformat(at), flag, extension).percent


@pytest.mark.parametrize(
    ("at", "expected"),
    [
        ("2027-03-13 23:59:59", 0),
        ("2027-03-14 00:00:00", 10),
        ("2027-03-14 04:59:00+00:00", 0),
        ("2027-03-14 05:00:00+00:00", 10),
        ("2027-03-15 00:59", 10),  # the clocks went forward, so this is 24 hours late
        ("2027-03-15 01:00", 20),
        ("2027-06-01 12:00", 100),
    ],
)
def test_each_day_begun_counts(at, expected):
    assert percent(at, **DAILY) == expected


def test_no_penalty_unless_configured():
    assert percent("2030-01-01 00:00", flag=True) == 0
    assert percent("2030-01-01 00:00", due="2027-01-01T10:00+01:00") == 0
    assert percent(flag=True, extension="2027-01-01T10:00+01:00") == 0


def test_grace_cap_and_flat_part():
    settings = DAILY | {"grace_minutes": 15, "late_percent": 5, "late_max_percent": 30}
    times = "2027-03-14 00:14", "2027-03-14 00:15", "2027-03-20 00:00"
    assert [percent(at, **settings) for at in times] == [0, 15, 30]


def test_a_date_alone_means_the_end_of_that_day():
    settings = DAILY | {"due": "2027-03-10"}
    assert percent("2027-03-10 23:59", **settings) == 0
    assert percent("2027-03-11 00:00", **settings) == 10


def test_extensions():
    assert percent("2027-03-20 10:00", extension="2027-03-20", **DAILY) == 0
    assert percent("2027-03-21 10:00", extension="2027-03-20", **DAILY) == 10
    assert percent("2028-01-01 10:00", flag=True, extension="waived", **DAILY) == 0


def test_a_flag_alone_settles_only_what_it_can():
    assert percent(flag=True, late_percent=20) == 20
    assert percent(flag=True, late_percent=20, grace_minutes=10) is None
    assert percent(flag=True, late_max_percent=10, **DAILY) == 10
    assert percent(flag=True, **DAILY) is None
    assert percent(flag=False, **DAILY) == 0
    assert percent(flag=True, extension="2027-03-20T10:00Z", late_percent=20) is None


def test_a_time_without_a_zone_is_not_given_one():
    settings = {"due": "2027-03-10T12:00Z", "late_percent": 20}
    times = "2027-03-08 12:00", "2027-03-10 11:00", "2027-03-12 12:00"
    assert [percent(at, **settings) for at in times] == [0, None, 20]


def test_the_hour_that_the_clocks_repeat_is_undecided():
    settings = DAILY | {"due": "2027-11-07T06:00Z"}
    assert percent("2027-11-07 01:30", **settings) is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"due": "2027-03-10 12:00"}, "no time zone"),
        ({"due": "10/03/2027", "timezone": "UTC"}, "not a date"),
        ({"timezone": "Mars/Olympus"}, "Mars/Olympus"),
        ({"timezone": "America"}, "America"),
        ({"late_percent_per_day": 10}, "needs a `due`"),
        ({"late_percent": 101}, "late_percent"),
        ({"late_precent": 10}, "late_precent"),
        ({"extensions": {"a": "soon"}}, "soon"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(msgspec.ValidationError, match=message):
        msgspec.convert(settings, Policy)
