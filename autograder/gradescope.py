"""Gradescope's entry point. Intake runs first, since Otter stops at anything but one notebook."""

import json
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any

from otter.run.run_autograder import main as run_otter

from .course.assignment import write_files
from .course.config import FILENAME, PLUGIN
from .course.ipynb import notebook_bytes
from .course.submitted import read
from .intake.discover import discover_one
from .otter_plugin import bundled_assignment
from .results import Result, Status

# Gradescope's container has 768 MB by default, and a sandbox must leave the grader its share.
MEMORY_MB = 384
_FAILED = (
    "The autograder failed, so there is no score. This is not your fault: tell your instructor."
)


def results_for(root: Path) -> dict[str, Any]:
    assignment = bundled_assignment(root / "source")
    work = read(discover_one(root / "submission", assignment.limits), assignment)
    if isinstance(work, Result):
        if work.status is Status.GRADER_ERROR:
            raise RuntimeError(work.cause)
        # Gradescope has no "unreadable". The student sees this at once, and can submit again.
        return {"score": 0, "output": f"Nothing could be graded: {work.cause}\nSubmit it again."}
    with tempfile.TemporaryDirectory() as name:
        tidy = Path(name)
        helpers = {path: source.encode() for path, source in work.helpers.items()}
        write_files(
            tidy / "submission", {"submission.ipynb": notebook_bytes(work.cells), **helpers}
        )
        write_files(tidy, {"submission_metadata.json": b"{}", "results/results.json": b""})
        write_files(tidy / "source", {FILENAME: _fitted(root / "source" / FILENAME)})
        for folder in ("files", "tests"):
            (tidy / "source" / folder).symlink_to(root / "source" / folder)
        run_otter(name)
        results: dict[str, Any] = json.loads((tidy / "results" / "results.json").read_bytes())
    if not any("score" in test for test in results["tests"]):  # Otter's own kernel failed
        raise RuntimeError(f"Otter gave no results: {results}")
    said = [*work.notes, results.get("output", "")]
    results["output"] = "\n".join(filter(None, said))
    return results


def _fitted(config_file: Path) -> bytes:
    """The configuration, with a memory limit that fits the container unless staff chose one."""
    config = json.loads(config_file.read_bytes())
    config["plugins"][0][PLUGIN].setdefault("limits", {}).setdefault("memory_mb", MEMORY_MB)
    return json.dumps(config).encode()


def main(root: Path) -> int:
    try:
        results, status = results_for(root), 0
    except Exception:
        traceback.print_exc()
        # The format has no way to say "no score" but to leave out both `score` and `tests`.
        results, status = {"output": _FAILED}, 1
    # A student's own text is in these outputs, and Gradescope's default format lets HTML through.
    for part in (results, *results.get("tests", ())):
        part["output_format"] = "text"
    results.setdefault("stdout_visibility", "hidden")
    write_files(root, {"results/results.json": json.dumps(results, indent=2).encode()})
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
