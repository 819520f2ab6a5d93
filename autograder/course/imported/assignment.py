"""An assignment of Otter's or nbgrader's, with all that grading needs to know of it."""

import hashlib
import re
import shlex
import sys
import tempfile
from collections.abc import Sequence
from functools import cached_property
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import msgspec

from ...errors import UserError
from ...intake.expected import Expected
from ...intake.submission import Submission
from ...limits import Limits
from ...policy import Policy
from ...suite import Given
from ...work import Work
from ..assignment import engine_digest
from ..imports import package_at, package_of
from ..provided import ProvidedFiles
from .given import answers_asked, given_by, imported_by
from .model import Sheet, Suite
from .submitted import find_submissions, read_work

SHIPPED = "imported.msgpack"  # what a cluster's worker reads in place of the course
# nbgrader gives a cell 30 s, and Otter as long as it likes. Neither limits memory.
LIMITS = Limits(30, 30, 600, memory_mb=2048, scratch_mb=256, reply_mb=128)
_OURS = ("autograder.sandbox.inside.whole_cells", "autograder.checks.judge")
_NEVER_NEEDED = {"otter", "google"}
_WRITES = re.compile(r"\A\s*%%(?:write)?file +(?:-\w+ +)?(\w+)\.py")
_USUAL = ("pandas", "matplotlib", "scipy", "sklearn", "seaborn", "datascience", "babypandas")


class Imported:
    forbidden: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # it declares none: they are read from its imports
    openings = frozenset[str]()

    def __init__(
        self,
        root: Path,
        suite: Suite,
        files: tempfile.TemporaryDirectory,
        policy: Policy,
        limits: Limits,
    ) -> None:
        """`root` is what `--course` named, and `files` holds what goes beside the notebook."""
        self.root, self.suite, self.limits, self._files = root, suite, limits, files
        self.name = self.title = suite.name
        self.questions, self.scale = suite.questions, suite.scale
        self.policy = policy
        self.template = tuple(cell for sheet in suite.sheets for cell in sheet.blank)
        self.provided_files = ProvidedFiles(Path(files.name), {})

    def find_submissions(self, paths: Sequence[Path], exclude: Sequence[Path]) -> list[Submission]:
        return find_submissions(paths, self.suite, self.limits, [*exclude, self.root])

    def read_work(self, submission: Submission) -> Work:
        return read_work(submission, self.suite, self.limits, self._expected)

    def _expected(self, sheet: Sheet) -> Expected:
        modules = tuple((name, "") for name in self.suite.student_files if name.endswith(".py"))
        provided = self.provided_files.top_names | {"tests"}
        return Expected(self.given(sheet).bound, sheet.blank, provided, modules)

    def is_foreign(self, work: Work) -> bool:
        """Whether it mentions under a third of the names that only this assignment's tests use."""
        text = "\n".join([*(cell.source for cell in work.cells), *work.helpers.values()])
        return 3 * len(self._asked.intersection(re.findall(r"\w+", text))) < len(self._asked)

    @cached_property
    def _asked(self) -> set[str]:
        tests = (test for sheet in self.suite.sheets for test in sheet.tests)
        return {name for test in tests for name in answers_asked(test)}

    def given(self, sheet: Sheet) -> Given:
        return self._given[sheet.name]

    @cached_property
    def _given(self) -> dict[str, Given]:
        packages = {*map(package_of, self._imports), *_USUAL, "torch"}
        seed = None if self.suite.seed_variable else self.suite.seed
        sheets, own = self.suite.sheets, self.student_modules
        return {sheet.name: given_by(sheet, packages, own, seed) for sheet in sheets}

    @cached_property
    def student_modules(self) -> set[str]:
        """Those that students hand in, or that their notebook writes."""
        cells = (cell for sheet in self.suite.sheets for cell in sheet.solved or sheet.blank)
        written = (name for cell in cells for name in _WRITES.findall(cell.source))
        return {name.removesuffix(".py") for name in (*written, *self.suite.student_files)}

    @cached_property
    def _imports(self) -> frozenset[str]:
        """The modules that must come from installed packages."""
        own = {*map(package_at, self.provided_files), *self.student_modules, *_NEVER_NEEDED}
        found = (name for sheet in self.suite.sheets for name in imported_by(sheet))
        return frozenset(name for name in found if package_of(name) not in own)

    @cached_property
    def preloaded(self) -> tuple[str, ...]:
        """Only what runs code asks for this, so only that needs the packages."""
        wanted = set(self._imports)
        packages = set(map(package_of, wanted))
        if missing := sorted(name for name in packages if not find_spec(name)):
            command = shlex.join([sys.executable, "-m", "pip", "install"])
            raise UserError(
                f"{self.root} imports {', '.join(missing)}, which this Python lacks. Every student "
                f"would lose points for that. Install what provides it, with: {command} NAME\n"
                "If students write that module, list it in autograder.json as `student_files`."
            )
        if not self.template:  # a bundle does not say what its notebook imports
            packages |= {*_USUAL, *self.suite.listed_packages}
        if packages & {"pandas", "datascience", "seaborn", "babypandas"}:
            packages |= {"pandas", "matplotlib"}
            wanted.add("pandas.plotting._matplotlib")
        heavy = [name for name in (*_USUAL, "torch") if name in packages and find_spec(name)]
        # A dot marks a module whose import may fail, which then fails in the notebook too.
        return *_OURS, *heavy, *sorted(f"{name}." for name in wanted)

    def files(self) -> dict[str, bytes]:
        files = {f"files/{name}": data for name, data in self.provided_files.items()}
        return files | {SHIPPED: msgspec.msgpack.encode((self.suite, self.limits))}

    @cached_property
    def fingerprint(self) -> str:
        versions = engine_digest(), sys.version_info[:2], metadata.version("numpy")
        return hashlib.sha256(msgspec.msgpack.encode(versions)).hexdigest()
