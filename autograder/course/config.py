"""Read otter_config.json, the one configuration."""

import json
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from ..errors import UserError
from ..limits import Limits
from ..policy import Policy
from .model import Tolerance
from .packages import vet_requirement

FILENAME = "otter_config.json"
PLUGIN = "autograder.otter_plugin.Plugin"

# These shape only what Otter itself prints, so Otter honours them and no score depends on them.
_LEFT_TO_OTTER = {
    *("logo", "log_level", "print_score", "print_summary"),
    *("force_public_test_summary", "show_all_public", "show_stdout"),
}
_NO_PDF = "no PDF is made; mark written answers with `autograder review`"
_NO_LOG = "a log is a pickle that the student made, so it is never opened"
_NO_PATH = "the bundle's setup script fixes the paths"
_REFUSED = {
    **dict.fromkeys(("pdf", "token", "course_id", "assignment_id", "filtering"), _NO_PDF),
    **dict.fromkeys(("pagebreaks", "warn_missing_pdf", "use_submission_pdf"), _NO_PDF),
    **dict.fromkeys(("pdf_via_html", "submit_blank_pdf_on_export_failure"), _NO_PDF),
    **dict.fromkeys(("grade_from_log", "serialized_variables"), _NO_LOG),
    **dict.fromkeys(("autograder_dir", "miniconda_path"), _NO_PATH),
    "assignment_name": "Otter would reject a right notebook that has lost its metadata",
    "debug": "a failing statement always costs that statement alone",
    "lang": "only Python is graded",
    "seed_variable": "use `seed` alone, which seeds NumPy and `random` before each cell",
    "zips": "zips are recognised without it",
}


class AssignmentSettings(Struct, frozen=True, forbid_unknown_fields=True):
    forbidden_imports: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    questions: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    tolerance: Tolerance = None
    policy: Policy = msgspec.field(default_factory=Policy)

    def __post_init__(self) -> None:
        for requirement in self.packages:
            vet_requirement(requirement)


class PluginSettings(Struct, frozen=True, forbid_unknown_fields=True):
    limits: Limits = Limits()
    assignments: dict[str, AssignmentSettings] = {}


class Config(Struct, frozen=True):
    plugins: tuple[dict[str, PluginSettings]]
    seed: Annotated[int, Meta(ge=0, lt=2**32)] | None = None  # the range that NumPy takes
    show_hidden: bool = False
    points_possible: Annotated[float, Meta(gt=0)] | None = None
    score_threshold: Annotated[float, Meta(ge=0, le=1)] | None = None

    @property
    def ours(self) -> PluginSettings:
        return self.plugins[0][PLUGIN]


def read_config(path: Path) -> Config:
    try:
        raw = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        if isinstance(raw, dict):
            _vet_keys(raw)
            raw["plugins"] = [_our_entry(raw.get("plugins"))]
        return msgspec.convert(raw, Config)
    except (OSError, ValueError) as error:
        raise UserError(f"{path}: {error}") from error


def config_for(path: Path, name: str) -> bytes:
    """A valid configuration, less the other assignments and the policy, which names students."""
    raw = json.loads(path.read_bytes())
    entry: Any = _our_entry(raw["plugins"])
    settings = entry[PLUGIN].get("assignments", {}).get(name, {})
    entry[PLUGIN]["assignments"] = {name: {k: v for k, v in settings.items() if k != "policy"}}
    return json.dumps(raw | {"plugins": [entry]}, indent=2).encode()


def add_settings(path: Path, name: str, settings: dict[str, object]) -> None:
    """Write them into the file, for the assignment `name`."""
    read_config(path)
    raw = json.loads(path.read_bytes())
    entry: Any = _our_entry(raw["plugins"])
    entry[PLUGIN].setdefault("assignments", {}).setdefault(name, {}).update(settings)
    text = json.dumps(raw | {"plugins": [entry]}, indent=2, ensure_ascii=False)
    path.write_text(text + "\n", encoding="utf-8")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    for key in keys:
        if keys.count(key) > 1:
            raise ValueError(f"the key `{key}` is given twice")
    return dict(pairs)


def _vet_keys(raw: dict[str, Any]) -> None:
    known = [*Config.__struct_fields__, *_LEFT_TO_OTTER, *_REFUSED]
    for key, value in raw.items():
        if key not in known:
            close = get_close_matches(key, known, 1)
            advice = f"; did you mean `{close[0]}`?" if close else ""
            raise ValueError(f"unknown key `{key}`{advice}")
        if key in _REFUSED and value and (key, value) != ("lang", "python"):
            raise ValueError(f"`{key}` cannot be honoured: {_REFUSED[key]}. Remove it.")


def _our_entry(plugins: object) -> object:
    match plugins:
        case [str(name)] if name == PLUGIN:
            return {PLUGIN: {}}
        case [dict(entry)] if list(entry) == [PLUGIN]:
            return entry
    raise ValueError(
        f"`plugins` must list {PLUGIN} and nothing else, "
        "since another plugin would run under Otter but not under `autograder grade`"
    )
