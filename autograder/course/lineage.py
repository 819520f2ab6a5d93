"""Which of a master's statements each one rests on, for deciding what a subset must keep.

`source.dependencies` counts every doubt as an effect. That is safe for grading, but here it would
make a question need others that it does not use.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable

from ..source.names import binding
from ..source.statement import Statement, statements_of
from .master import Master
from .needs import Needs


class Lineage:
    """Of the statements that the `needs:` comments leave."""

    def __init__(self, whole: Master, needs: Needs, kept: set[str]) -> None:
        unwanted = needs.unwanted(kept)
        lines = ["" if index in unwanted else line for index, line in enumerate(needs.lines)]
        try:
            self.statements = statements_of("\n".join(lines))
        except SyntaxError as error:
            message = f"without the code marked `# needs:`, this has {error.msg}"
            raise whole.slip(error.lineno or 1, message) from error
        # Notebooks reuse variables, so a use is traced to the value that the name has there.
        self._sources: dict[Statement, list[Statement]] = defaultdict(list)
        binders: dict[str, list[Statement]] = defaultdict(list)
        for statement in self.statements:
            own = _loop_variables(statement)
            for name in statement.uses - own:
                self._sources[statement] += binders[name] or self.binding([name])
            for name in statement.binds:
                replaces = statement.is_declaration or name in statement.assigns | own
                binders[name] = [statement] if replaces else [*binders[name], statement]

    def binding(self, names: Iterable[str]) -> list[Statement]:
        return binding(self.statements, set(names))

    def behind(self, roots: Iterable[Statement]) -> set[Statement]:
        """`roots` and all that they rest on, at any remove."""
        found = set(roots)
        pending = list(found)
        while pending:
            new = set(self._sources[pending.pop()]) - found
            found |= new
            pending += new
        return found

    def names_behind(self, roots: Iterable[Statement]) -> set[str]:
        return {name for statement in self.behind(roots) for name in statement.binds}


def _loop_variables(statement: Statement) -> set[str]:
    """What a `for` or `with` sets on a line above any that reads it, and so does not inherit."""
    if not isinstance(statement.node, ast.For | ast.With):
        return set()
    nodes = list(ast.walk(statement.node))
    updated = [node.target for node in nodes if isinstance(node, ast.AugAssign)]
    mentions = [
        (node.lineno, isinstance(node.ctx, ast.Store) and node not in updated, node.id)
        for node in nodes
        if isinstance(node, ast.Name)
    ]
    set_first = {name: sets for _, sets, name in sorted(mentions, reverse=True)}
    return {name for name in statement.binds if set_first.get(name)}
