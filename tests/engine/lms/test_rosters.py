"""Rosters, however they were saved, and who each submission counts for."""

import msgspec
import pytest

from autograder.errors import UserError
from autograder.intake.discover import discover
from autograder.intake.matching import match
from autograder.intake.roster import Roster, read_roster
from autograder.intake.submission import Member, Submission
from autograder.limits import Limits
from tests.engine.intake.samples import FULL, write, zipped
from tests.engine.lms.downloads import LMSS, WHEN, as_csv, commas, download, roster, roster_rows


@pytest.fixture
def read(tmp_path):
    return lambda data: read_roster(write(tmp_path, {"roster.csv": data}) / "roster.csv")


def keys(matching):
    return {student: [p.key for p in people] for student, people in matching.owners.items()}


SAVED = {
    "bom": lambda rows: as_csv(rows, encoding="utf-8-sig"),
    "german excel": lambda rows: as_csv(commas(rows), ";", "cp1252"),
    "unicode text": lambda rows: as_csv(rows, "\t", "utf-16"),
    "separator hint": lambda rows: b"sep=;\r\n" + as_csv(rows, ";"),
    "title": lambda rows: as_csv([["Grades, week 3"], [], *rows]),
    "empty rows": lambda rows: as_csv([r for row in rows for r in (row, [""] * len(row), [])]),
    "margins": lambda rows: as_csv([["", *row, "", ""] for row in rows]),
    "spaces": lambda rows: as_csv([[f" {cell} " for cell in row] for row in rows]),
    "capitals": lambda rows: as_csv([[cell.upper() for cell in rows[0]], *rows[1:]]),
    "old mac": lambda rows: as_csv(rows).replace(b"\r\n", b"\r"),
    "columns reversed": lambda rows: as_csv([row[::-1] for row in rows]),
    "footer": lambda rows: as_csv([*rows, ["Total"], ["---"]]),
    "pasted twice": lambda rows: as_csv(rows + rows),
}


@pytest.mark.parametrize("lms", LMSS)
@pytest.mark.parametrize("way", SAVED)
def test_saved_another_way(read, lms, way):
    rows = [
        [c.replace("Student", "Stüdént Ñ") if n else c for c in row]
        for n, row in enumerate(roster_rows(lms, [1, 2, 3])[:6])
    ]
    clean = read(as_csv(rows))
    assert (clean.lms, len(clean.people)) == (lms, 3)
    assert read(SAVED[way](rows)) == clean


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("s1\ns2\n", [("s1", ""), ("s2", "")]),
        ("Student One\nStudent Two", [("Student One",) * 2, ("Student Two",) * 2]),
        ("One, Student\nTwo, Student", [("One Student",) * 2, ("Two Student",) * 2]),
        ("one,Student One\ntwo,Student Two", [("one", "Student One"), ("two", "Student Two")]),
        ("Student One;007\nStudent Two;008", [("007", "Student One"), ("008", "Student Two")]),
        ("student\ns1\ns2", [("s1", "s1"), ("s2", "s2")]),
        ("student,name\ns1,Student One", [("s1", "Student One")]),
        ("Name,E-mail\nStudent One,s1@example.edu", [("s1@example.edu", "Student One")]),
        ("Name;Vorname;Matrikelnummer\nEins;Student;7", [("7", "Student Eins")]),
    ],
)
def test_plain_lists(read, text, people):
    assert [(person.key, person.name) for person in read(text).people] == people


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("学生 痴砍 ✅", "utf-8"),
        ("Ana ✅", "utf-8"),
        ("Étudiant Müller-Muñoz", "cp1252"),
        ("Studentin Groß", "cp1252"),
        ("Студент Первый", "cp1251"),
    ],
)
def test_names_survive(read, name, encoding):
    assert read(f"id,name\n1,{name}\n2,Student Two".encode(encoding)).people[0].name == name


def test_a_translated_moodle_worksheet(read):
    rows = commas(roster_rows("moodle", [1, 2]))
    rows[0] = ["ID", "Nimi", *(f"Sarake {letter}" for letter in "abcdefgh")]
    for row in rows[1:]:
        row[0], row[7] = (
            row[0].replace("Participant ", "Osallistuja"),
            "mardi 20 septembre 2024, 13:12",
        )
    found = read(as_csv(rows))
    assert found.lms == "moodle"
    assert [(p.key, p.name, p.submitted_at) for p in found.people] == [
        ("701", "Student 01", WHEN),
        ("702", "Student 02", WHEN),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no students"),
        (b"id,name\n", "no students"),
        (zipped({"xl/workbook.xml": "<workbook/>"}), "Save the roster as CSV"),
        (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504), "Save the roster as CSV"),
        (b"id,name\n1,A\n1,B", "two different rows"),
        (b"id,name\n1.23457E+11,A", "rounded the id"),
        (b"name,id\nOne, Student,1", "more cells"),
    ],
)
def test_a_bad_roster_names_its_cause(read, data, cause):
    with pytest.raises(UserError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("lms", "source"),
    [
        *zip(LMSS, LMSS, strict=True),
        *((lms, "") for lms in LMSS),
        ("gradescope", "canvas"),
        ("gradescope", ""),
    ],
)
def test_present_absent_and_unknown(tmp_path, read, lms, source):
    plain = "Name,Email\n" + "".join(f"Student 0{n},st_0{n}@example.edu\n" for n in (1, 2, 3))
    people = read(roster(source, [1, 2, 3]) if source else plain)
    write(tmp_path, {"all.zip": download(lms, dict.fromkeys([1, 3, 4], FULL))})
    stored = msgspec.json.encode((discover([tmp_path / "all.zip"], Limits()), people))
    (one, three, four), people = msgspec.json.decode(stored, type=tuple[list[Submission], Roster])
    matching = match([one, three, four], people)
    assert matching.owners == {one.student: people.people[:1], three.student: people.people[2:]}
    assert matching.missing == people.people[1:2]
    assert list(matching.problems) == [four.student]


@pytest.mark.parametrize("stem", ["7", "007", "ST_01", "st_01@example.edu", "jose_one", "One José"])
def test_a_file_may_be_named_by_any_id_or_the_whole_name(read, stem):
    people = read("id,name,email\n7,José One,st_01@example.edu\n8,José Two,st_02@example.edu")
    assert keys(match([Submission(stem, "")], people)) == {stem: ["7"]}


@pytest.mark.parametrize(
    ("submissions", "why"),
    [
        ([Submission("jose", "")], "not in the roster"),
        ([Submission("7", "", "canvas", "someoneelse")], "not in the roster"),
        ([Submission("7", "", "brightspace", "Student Two")], "several people"),
        ([Submission("7", ""), Submission("Jose One", "")], "several submissions"),
        ([Submission("1", "", members=(Member("8", "", "a@example.edu"),))], "several people"),
        ([Submission("1", "", members=(Member("7"), Member("10")))], "10 is not in"),
    ],
)
def test_doubt_is_reported_never_guessed(read, submissions, why):
    people = read("id,name,email\n7,José One,a@example.edu\n8,Student Two,\n9,Student Two,")
    matching = match(submissions, people)
    assert not matching.owners
    assert all(why in matching.problems[submission.student] for submission in submissions)


def test_canvas_ids_are_not_confused_with_student_numbers(read):
    people = read("Student,ID,SIS User ID,Section\nA,1,2,x\nB,2,3,x")
    submissions = [Submission(n, "", "canvas") for n in "23"]
    assert keys(match(submissions, people)) == {"2": ["2"]}


def test_a_moodle_team_is_not_the_participant_of_its_number(read):
    rows = roster_rows("moodle", [1, 2, 3])
    team = Submission("703", "", "moodle", "Team A")
    assert list(match([team], read(as_csv(rows))).problems) == ["703"]
    for row, group in zip(rows, ["Group", "Team_A", "Team_A", "Team B"], strict=True):
        row.insert(4, group)
    assert keys(match([team], read(as_csv(rows)))) == {"703": ["701", "702"]}


def test_moodle_blind_marking(read):
    rows = [[row[0], *row[3:]] for row in roster_rows("moodle", [1, 2])]
    blind = Submission("702", "", "moodle", "Participant")
    assert keys(match([blind], read(as_csv(rows)))) == {"702": ["702"]}
