"""Read Otter's bundle, master or student notebook. Otter's own code reads its tests and points."""

import contextlib
import json
import re
import runpy
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ...errors import UserError
from ...source.statement import statements_of
from ...suite import Test
from ...work import Cell
from ..model import Question, Scale
from .beside import copy_mentioned
from .model import Sheet, Suite, as_markdown, automatic, manual, question_id
from .notebooks import cells_and_notes, read_notebook

_CANNOT = {
    "grade_from_log": "a student can forge the log, so the notebook itself is graded",
    "plugins": "a plugin could change scores, and none is run here",
}
_OPENS_A_QUESTION = re.compile(r"\A(?:```otter\s*)?#\s*BEGIN QUESTION\b", re.IGNORECASE)


def is_master(notebook: Any) -> bool:
    return any(re.search(r"(?mi)^(#|```)\s*BEGIN QUESTION\s*$", c.source) for c in notebook.cells)


def is_handed_out(notebook: Any) -> bool:
    return any("otter.Notebook(" in cell.source for cell in notebook.cells)


def read_bundle(path: Path, files: Path) -> Suite:
    """Each reader copies what goes beside the notebook into `files`."""
    with tempfile.TemporaryDirectory() as name:
        try:
            with zipfile.ZipFile(path) as archive:
                archive.extractall(name)
        except (OSError, zipfile.BadZipFile) as error:
            raise UserError(f"{path} cannot be read as a zip: {error}") from error
        # `otter assign` adds the time, which must not make it another assignment.
        stem = re.sub(r"-autograder_[\d_T]+$", "", path.stem)
        tops = (tests.parent for tests in Path(name).glob("[!_]*/tests"))  # it was zipped again
        top = Path(name) if Path(name, "tests").is_dir() else next(tops, Path(name))
        return read_folder(top, files, stem, where=path)


def read_folder(folder: Path, files: Path, name: str, where: Path) -> Suite:
    """An unpacked bundle."""
    config = {}
    if (folder / "otter_config.json").is_file():
        with _otters_errors(f"{where}, otter_config.json"):
            config = dict(json.loads((folder / "otter_config.json").read_bytes()))
    if (folder / "files").is_dir():
        shutil.copytree(folder / "files", files, dirs_exist_ok=True)
    lists = (folder / each for each in ("environment.yml", "requirements.txt"))
    listed = "\n".join(path.read_text(encoding="utf-8") for path in lists if path.is_file())
    _vet(config, where)
    tests = _read_files(folder / "tests", where)
    suite = _suite(config.get("assignment_name") or name, tests, config, Sheet(name, ()), where)
    return replace(suite, listed_packages=tuple(re.findall(r"(?m)^[\s-]*([\w-]+)", listed)))


def read_handed_out(path: Path, files: Path) -> Suite:
    """A notebook with its tests in its metadata, or in `tests/` beside it."""
    metadata = read_notebook(path).metadata.get("otter", {})
    with _otters_errors(path):
        kind = _kind_of_file(metadata)
        tests = {k: kind.from_metadata(v, k) for k, v in metadata.get("tests", {}).items()}
    tests = tests or _read_files(path.with_name("tests"), path)
    cells, notes = cells_and_notes(path)
    sheet = Sheet(path.stem, (), cells, (), notes)
    suite = _suite(metadata.get("assignment_name") or path.stem, tests, {}, sheet, path)
    copy_mentioned(path.parent, cells, (test.source for test in suite.sheets[0].tests), files)
    return suite


def read_master(path: Path, files: Path) -> Suite:
    """As `otter assign` would make its bundle."""
    from otter.assign.assignment import Assignment
    from otter.assign.output import write_output_directories

    master = read_notebook(path)
    if not any(_OPENS_A_QUESTION.match(cell.source) for cell in master.cells):
        raise UserError(f"{path} is in Otter Assign's old format. Use its autograder.zip instead.")
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(path.parent):
        assignment = Assignment(require_valid_keys=True)
        assignment.master, assignment.result = path, Path(name)
        with _otters_errors(path):
            write_output_directories(assignment)
        config = assignment.get_otter_config() if assignment.generate else {}
        if assignment.seed.variable:
            config |= {"seed": assignment.seed.autograder_value}
            config |= {"seed_variable": assignment.seed.variable}
        _vet(config | {"plugins": [*assignment.plugins, *config.get("plugins", ())]}, path)
        for each in (*assignment.files, *assignment.autograder_files):
            with _otters_errors(path):
                _copy(Path(each), files)
        tests = _read_files(Path(assignment.generate_tests_dir), path)
        shutil.rmtree(assignment.generate_tests_dir)
        blank, notes = cells_and_notes(assignment.get_stu_path(path.name))
        solved, solved_notes = cells_and_notes(assignment.get_ag_path(path.name))
    order, written, blocks = _questions_of(master)
    sheet = Sheet(path.stem, (), blank, solved, notes, solved_notes, blocks=blocks)
    suite = _suite(assignment.name or path.stem, tests, config, sheet, path, written)
    places = {question_id(name): place for place, name in enumerate(order)}
    questions = sorted(suite.questions, key=lambda q: places.get(q.id.removesuffix("-manual"), 0))
    return replace(suite, questions=tuple(questions), student_files=(*assignment.student_files,))


def _copy(path: Path, files: Path) -> None:
    destination = files / (path.name if path.is_dir() or ".." in path.parts else path)
    destination.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        shutil.copytree(path, destination, dirs_exist_ok=True)
    else:
        shutil.copyfile(path, destination)


def _questions_of(master: Any) -> tuple[list[str], list[Question], tuple[str, ...]]:
    """All the names in order, the manual questions, and `Sheet.blocks`."""
    from otter.assign.blocks import extract_all_fenced_otter_cells, get_cell_config

    order, written, blocks = [], [], []
    cells = iter(extract_all_fenced_otter_cells(master.cells))
    for cell in cells:
        if not _OPENS_A_QUESTION.match(cell.source):
            continue
        config, parts = get_cell_config(cell), _parts(cells)
        name = str(config["name"])
        order.append(name)
        key = question_id(name) + ("-manual" if parts["TESTS"] else "")
        if config.get("manual"):
            prompt, model = ("\n\n".join(parts[part]) for part in ("", "SOLUTION"))
            written.append(manual(key, name, config.get("points") or 1, prompt, model))
        if config.get("manual") or config.get("export"):
            blocks.append(key if config.get("manual") else "")
    return order, written, tuple(blocks)


def _parts(cells: Iterator[Any]) -> dict[str, list[str]]:
    """The text of one question's cells, by the block that they are in."""
    parts: dict[str, list[str]] = {"": [], "SOLUTION": [], "TESTS": [], "PROMPT": []}
    block = ""
    for cell in cells:
        edge = re.match(r"#\s*(BEGIN|END) (\w+)", cell.source.upper())
        if not edge or cell.cell_type != "raw":
            own = Cell("code" if cell.cell_type == "code" else "markdown", cell.source)
            parts.setdefault(block, []).append(as_markdown(own))
        elif edge[2] == "QUESTION":
            break
        else:
            block = edge[2] if edge[1] == "BEGIN" else ""
    return parts


def _vet(config: dict[str, Any], where: Path) -> None:
    if config.get("lang", "python") != "python":
        raise UserError(f"{where} is for {config['lang'].upper()}, and only Python can be graded.")
    for key, why in _CANNOT.items():
        if config.get(key):
            raise UserError(f"{where} sets `{key}`, which cannot be honoured: {why}. Remove it.")


def _kind_of_file(settings: dict[str, Any]) -> Any:
    """Otter's class for doctests, or for test functions."""
    from otter.test_files.exception_test import ExceptionTestFile
    from otter.test_files.ok_test import OKTestFile

    return OKTestFile if settings.get("OK_FORMAT", True) else ExceptionTestFile


def _read_files(folder: Path, where: Path) -> dict[str, Any]:
    if any(folder.glob("*.[rR]")):
        raise UserError(f"{where} has tests in R, and only Python can be graded.")
    tests = {}
    for path in sorted(folder.glob("*.py"), key=_natural):
        with _otters_errors(f"{where}, tests/{path.name}"):
            names = runpy.run_path(str(path))
            if "test" in names or "name" in names:
                tests[path.stem] = _kind_of_file(names).from_file(str(path))
    return tests


def _natural(path: Path) -> list[object]:
    """So that q2 comes before q10."""
    return [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", path.stem)]


@contextlib.contextmanager
def _otters_errors(where: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(f"Otter cannot read {where}: {type(error).__name__}: {error}") from error


def _suite(
    name: str,
    files: dict[str, Any],
    config: dict[str, Any],
    sheet: Sheet,
    where: Path,
    written: Iterable[Question] = (),
) -> Suite:
    files = {question_id(key): file for key, file in files.items() if file.test_cases}
    if not files:
        raise UserError(f"{where} holds no tests of Otter's or nbgrader's.")
    tests = [
        _test(key, file, position)
        for key, file in files.items()
        for position in range(len(file.test_cases))
    ]
    questions = [automatic(key, file.name, round(file.possible, 5)) for key, file in files.items()]
    return Suite(
        "Otter",
        name,
        (replace(sheet, tests=tuple(tests)),),
        (*questions, *written),
        frozenset(key for key, file in files.items() if file.all_or_nothing),
        scale=Scale(config.get("points_possible"), config.get("score_threshold")),
        seed=config.get("seed"),
        seed_variable=config.get("seed_variable") or "",
    )


def _test(question: str, file: Any, position: int) -> Test:
    case = file.test_cases[position]
    hidden_from = 1 if case.hidden else None
    advice = case.failure_message or ""
    test = Test(
        question, case.name, "doctest", case.body, case.points, hidden_from, position, advice
    )
    if isinstance(case.body, str):
        return test
    return replace(test, kind="function", source=_without_other_cases(file, position))


def _without_other_cases(file: Any, position: int) -> str:
    """They keep their places, but a public case must not carry a hidden one's code with it."""
    lines = file.source.split("\n")
    cases = [s for s in statements_of(file.source) if s.is_declaration and "test_case" in s.uses]
    if len(cases) == len(file.test_cases):
        for number, case in enumerate(cases):
            if number != position:
                blank = [""] * len(lines[case.lines])
                lines[case.lines] = [f"_case_{number} = test_case()", *blank[1:]]
    return "\n".join(lines)
