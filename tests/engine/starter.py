"""A course that holds only the small starter assignment, for tests that edit a course."""

import json

from autograder.course.assignment import Assignment
from autograder.course.config import PLUGIN
from autograder.publish.scaffold import add_assignment


class Course:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True)
        self.configure()
        add_assignment(root, "smooth")
        self.master = root / "solutions/smooth/master.py"
        self.checks = root / "tests/smooth"

    def configure(self, ours=None, **keys):
        config = {"plugins": [{PLUGIN: ours or {}}], **keys}
        (self.root / "otter_config.json").write_text(json.dumps(config))

    def edit(self, path, old, new):
        """Returns `path:line` of the edit."""
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new, 1))
        return f"{path}:{text[: text.index(old)].count(chr(10)) + 1}"

    def load(self):
        return Assignment(self.root, "smooth")
