"""Find a course, and load one of its assignments."""

import hashlib
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path

import msgspec

from ..errors import UserError
from ..intake.discover import discover
from ..intake.expected import Expected
from ..intake.load import load
from ..intake.submission import Submission
from ..source.statement import statements_of
from ..work import Work
from .config import FILENAME, AssignmentSettings, config_for, read_config
from .images import find_images
from .layout import Layout
from .master import FIGURES, Master
from .misfit import is_foreign
from .model import Rules, Scale
from .packages import modules_of
from .provided import ProvidedFiles, names_under
from .subset import subset
from .template import RUNTIME, notebook_cells
from .written import openings

ENGINE = Path(__file__).resolve().parents[1]
DISTRIBUTION = "notebook-autograder"
_OUTPUT_ONLY = {"cli", "gradebook", "reports", "publish", "similarity", "student", "policy.py"}


class Assignment:
    def __init__(
        self, root: Path, name: str, *, config_file: Path | None = None, seed: int | None = None
    ) -> None:
        self.root = root
        self.name = name
        self.solutions = root / "solutions" / name
        self.checks = root / "tests" / name
        self.config_file = config_file or root / FILENAME
        config = read_config(self.config_file)
        if absent := config.ours.assignments.keys() - set(assignment_names(root)):
            raise UserError(
                f"{self.config_file}: `assignments` names `{min(absent)}`, which is absent"
            )
        settings = config.ours.assignments.get(name) or AssignmentSettings()
        self.seed = (config.seed or 0) if seed is None else seed
        self.show_hidden = config.show_hidden
        self.scale = Scale(config.points_possible, config.score_threshold)
        self.limits = config.ours.limits
        self.policy = settings.policy
        self.forbidden = settings.forbidden_imports
        self.packages = settings.packages
        self.whole = Master(self.solutions / "master.py")  # with the questions that are left out
        self.master = subset(self.whole, settings.questions, self.config_file)
        kept = {question.id for question in self.master.questions}
        self.left_out = frozenset(question.id for question in self.whole.questions) - kept
        self.tolerance = settings.tolerance
        self.title = self.master.title
        self.questions = self.master.questions
        self.names = self.master.names
        self.template = notebook_cells(self.master, self.forbidden, solved=False)
        self.layout = Layout(self.master)
        self.blank_files = {file.name: file.blank for file in self.master.answer_files}
        self.provided_files = ProvidedFiles(self.solutions / "provided", self.blank_files)
        beside = self.provided_files.top_names
        self.provided = frozenset({*beside, RUNTIME, "tests", "requirements.txt", "README.md"})
        self.expected = Expected(
            self.names, self.template, self.provided, tuple(self.blank_files.items())
        )

    def find_submissions(self, paths: Sequence[Path], exclude: Sequence[Path]) -> list[Submission]:
        return discover(paths, self.limits, exclude, assignment=self.name)

    def read_work(self, submission: Submission) -> Work:
        written = [question.id for question in self.questions if question.written]
        images = partial(find_images, ids=written, template=self.template)
        return load(submission, self.expected, self.limits, images)

    def is_foreign(self, work: Work) -> bool:
        return is_foreign(work, self.questions)

    @cached_property
    def openings(self) -> frozenset[str]:
        """What ends a written answer, also in a notebook that has the left-out questions."""
        if not self.left_out:
            return openings(self.template)
        full = notebook_cells(subset(self.whole, None, self.config_file), (), solved=False)
        return openings((*self.template, *full))

    @cached_property
    def rules(self) -> Rules:
        stubs = ("grader", FIGURES, RUNTIME, f"{RUNTIME}.student", f"{RUNTIME}.student.grader")
        shows = re.compile(rf"(grader|{FIGURES})\.\w+\([^()\n]*\)")
        code = [cell.source for cell in self.template if cell.kind == "code"]
        idle = frozenset(filter(shows.fullmatch, code))
        sources = *code, *self.blank_files.values()
        statements = (statement for source in sources for statement in statements_of(source))
        return Rules(
            self.names,
            stubs,
            idle,
            self.forbidden,
            self.seed,
            self.limits,
            frozenset(each.outline() for each in statements if each.binds & self.names),
            self.tolerance,
            tuple(self.layout.answers.values()),
            tuple(self.blank_files),
            self.layout.is_seeded,
        )

    @cached_property
    def preloaded(self) -> tuple[str, ...]:
        """The modules of its packages. Only what runs code asks, so only that needs them."""
        modules = modules_of(self.packages, self.master.all_statements)
        for name in self.forbidden:
            if name in modules:
                raise UserError(f"{self.config_file}: `{name}` is both declared and forbidden")
        return modules

    def files(self) -> dict[str, bytes]:
        """A course that holds this assignment alone, by path from the course's root."""
        config = config_for(self.config_file, self.name)
        return {FILENAME: config, **self._sources()}

    def _sources(self) -> dict[str, bytes]:
        return {
            f"{folder.relative_to(self.root).as_posix()}/{path}": data
            for folder in (self.solutions, self.checks)
            for path, data in files_under(folder)
        }

    @property
    def _course(self) -> dict[str, bytes]:
        return {path: data for path, data in self._sources().items() if "/styles/" not in path}

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything, other than the submission, that any word of a result rests on."""
        return self.fingerprint_under(
            engine_digest(), sys.version_info[:2], metadata.version("numpy")
        )

    def fingerprint_under(self, engine: str, python: tuple[int, int], numpy: str) -> str:
        """Gradebooks of format 1 hold this, so its form is fixed."""
        inputs = (self._course, engine, (python, numpy), self.seed, self.limits, self.forbidden)
        return hashlib.sha256(msgspec.msgpack.encode(inputs)).hexdigest()


def engine_digest() -> str:
    grading = [f for f in files_under(ENGINE) if f[0].partition("/")[0] not in _OUTPUT_ONLY]
    return hashlib.sha256(msgspec.msgpack.encode(grading)).hexdigest()


def files_under(folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each file's POSIX path from `folder`, and its content; caches and dot files left out."""
    for name in names_under(folder):
        yield name, (folder / name).read_bytes()


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def bundled_courses() -> Iterator[Path]:
    """The checkout, if the engine runs from one, then the copy that was installed with it."""
    if (ENGINE.parent / FILENAME).is_file():
        yield ENGINE.parent
    for distribution in metadata.distributions(name=DISTRIBUTION):
        for file in distribution.files or ():
            if file.name == FILENAME:
                yield Path(str(file.locate())).resolve().parent


def find_course(course: Path | None) -> Path:
    if course is None and not Path(FILENAME).is_file():
        course = next(bundled_courses(), None)
    root = (course or Path()).resolve()
    if not (root / FILENAME).is_file():
        raise UserError(f"{root} is not a course: it has no {FILENAME}. See `autograder init`.")
    return root


def assignment_names(root: Path) -> list[str]:
    return sorted(path.parent.name for path in root.glob("solutions/*/master.py"))


def load_assignments(course: Path | None, name: str | None) -> list[Assignment]:
    """The assignment called `name`, or all of them."""
    root = find_course(course)
    names = assignment_names(root)
    if not names:
        raise UserError(f"{root} has no solutions/NAME/master.py. See `autograder new`.")
    if name is not None and name not in names:
        raise UserError(f"{root} has no assignment `{name}`. It has: {', '.join(names)}.")
    return [Assignment(root, each) for each in names if name in (each, None)]


def load_assignment(course: Path | None, name: str | None) -> Assignment:
    first, *others = load_assignments(course, name)
    if others:
        names = ", ".join(assignment_names(first.root))
        raise UserError(f"This course has several assignments. Choose with --assignment: {names}.")
    return first
