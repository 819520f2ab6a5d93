"""Which of a notebook's statements the graded names can depend on.

The statements are followed in order, keeping for each name those that may have bound it. A
statement also stands for the objects that it made: whatever may have changed one of them is
needed by whatever reads it afterwards. Every doubt counts as a change.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .libraries import READING_METHODS, Shared, effects
from .names import reached
from .reading import CALL, ITEMS, LOOK, PASS, STORE, Mention
from .statement import Statement, statements_of

_FAR_REACHING = {Shared.PROCESS, Shared.NAMESPACE}
_RUN_BY_A_CLASS_STATEMENT = ("__init_subclass__", "__set_name__", "__new__")


@dataclass
class _Reach:
    """What some code can get at."""

    reads: set[Statement] = field(default_factory=set)
    touches: set[Statement] = field(default_factory=set)  # it may keep or change their objects
    stores_in: set[Statement] = field(default_factory=set)
    shared: set[Shared] = field(default_factory=set)


class Dependencies:
    def __init__(
        self,
        cells: Sequence[Sequence[Statement]],
        graded: Collection[str],
        harmless: Collection[str],
        is_seeded: bool = False,
    ) -> None:
        """`harmless` names the modules whose use changes nothing, beyond the usual ones.

        Unless the notebook `is_seeded` by its own code, the generators restart before each cell.
        """
        self._statements = [statement for cell in cells for statement in cell]
        self._graded = graded
        self._harmless = harmless
        self._binders: dict[str, list[Statement]] = defaultdict(list)
        self._changers: dict[Statement | Shared, list[Statement]] = defaultdict(list)
        self._reach: dict[Statement, _Reach] = defaultdict(_Reach)
        self._needs: dict[Statement, set[Statement]] = {}
        # What an object sets on itself hides whatever is put on its class under that name.
        readings = [statement.reading for statement in self._statements]
        self._of_instances = set[str]().union(*(r.own_attributes for r in readings))
        functions = set[str]().union(*(r.functions for r in readings))
        self._of_instances -= functions
        self._hooks_classes = not functions.isdisjoint(_RUN_BY_A_CLASS_STATEMENT)
        for cell in cells:
            for position, statement in enumerate(cell):
                self._add(statement, above=cell[:position])
            if not is_seeded:
                self._changers.pop(Shared.RANDOM, None)

    def needed(self, roots: Iterable[str]) -> set[Statement]:
        """The statements that can make a difference to what calling or reading `roots` gives."""
        mentions = [Mention(name, (), CALL) for name in roots]
        reach = self._follow(mentions, runs=True, also=self._changers[Shared.PROCESS])
        if Shared.NAMESPACE in reach.shared or self._changers[Shared.NAMESPACE]:
            return set(self._statements)
        shared = reach.shared - {Shared.RANDOM}  # they restart before each case
        found = {*reach.reads, *self._changers_of(shared), *self._binders["*"]}
        pending = list(found)
        while pending:
            new = self._needs[pending.pop()] - found
            found |= new
            pending += new
        return found

    def evident(self, roots: Iterable[str]) -> set[Statement]:
        """The statements that plainly matter: those that bind, patch or reach outside."""
        found = set()
        for statement in self._statements:
            shared = set[Shared]().union(*map(self._effects, statement.reading.now))
            if statement.only_defines or shared & _FAR_REACHING:
                found.add(statement)
            if statement.only_defines and not statement.has_state:
                found.update(self._changers[statement])  # whatever changes it is a patch
        used = (statement.uses for statement in found if not statement.only_defines)
        names = reached(self._statements, set(roots).union(*used))
        return found | {statement for statement in self._statements if statement.binds & names}

    @property
    def has_state(self) -> bool:
        """Whether any statement may change anything, random draws aside."""
        return any(self._changers.values())

    def _add(self, statement: Statement, above: Sequence[Statement]) -> None:
        reading = statement.reading
        needs = self._needs[statement] = set()
        if any(map(self._is_definition, statement.binds)):
            needs.update(above)  # if one of them fails, the earlier definition stands
        for name in reading.names | reading.assigned_by_functions:
            self._binders[name].append(statement)
        is_class = isinstance(statement.node, ast.ClassDef)
        runs = not statement.only_defines or (is_class and self._hooks_classes)
        reach = self._follow(reading.now, runs, also=[statement])
        self._reach[statement] = reach
        needs.update(reach.reads, self._changers_of(reach.shared))
        for changed in self._changed(statement, reach, runs):
            if changed is not statement:
                self._changers[changed].append(statement)
        for name in statement.assigns.difference(self._graded):
            # Should this fail, an earlier value would stand. Keep those that cost nothing.
            cheap = [s for s in self._binders[name] if s.is_declaration or not s.has_state]
            self._binders[name] = [*cheap, statement]

    def _is_definition(self, name: str) -> bool:
        return any(name in self._graded or s.is_declaration for s in self._binders[name])

    def _follow(self, start: Iterable[Mention], runs: bool, also: Iterable[Statement]) -> _Reach:
        """`runs`: any function that comes within reach may be called."""
        reach = _Reach()
        mentions, statements = list(start), list(also)
        while mentions or statements:
            if mentions:
                mention = mentions.pop()
                reach.shared |= self._effects(mention)
                for binder in self._binders[mention.name]:
                    statements.append(binder)
                    self._touch(binder, mention, reach)
            elif (statement := statements.pop()) not in reach.reads:
                reach.reads.add(statement)
                statements += self._within(statement)
                if runs:
                    mentions += statement.reading.later
        return reach

    def _within(self, statement: Statement) -> Iterator[Statement]:
        """Those whose objects or code its own objects may lead to."""
        yield from self._changers[statement]
        reach = self._reach[statement]
        for other in reach.reads:
            if other in reach.touches or other.reading.later or not other.has_state:
                yield other

    def _touch(self, binder: Statement, mention: Mention, reach: _Reach) -> None:
        if mention.use is LOOK or self._only_reads_constants(binder, mention):
            return
        if mention.use is STORE and mention.name not in binder.reading.imports:
            reach.stores_in.add(binder)
        # A function or class that is only called cannot be patched by the callee.
        exposed = binder.has_state or (mention.use is PASS and not mention.path)
        pending = [binder] if exposed else self._held(binder, reach)
        while pending:
            if (statement := pending.pop()) not in reach.touches:
                reach.touches.add(statement)
                pending += self._held(statement, reach)

    def _held(self, statement: Statement, reach: _Reach) -> list[Statement]:
        own = self._reach[statement]
        if not statement.is_import:
            reach.shared |= own.shared  # an open file, say, or a library's object
        return [*own.touches, *self._changers[statement]]

    def _only_reads_constants(self, binder: Statement, mention: Mention) -> bool:
        calls_to_read = mention.use is CALL and READING_METHODS.issuperset(mention.path or ["()"])
        reads = mention.use is ITEMS or calls_to_read
        return reads and binder.is_table_of_constants and not self._changers[binder]

    def _changed(self, by: Statement, reach: _Reach, runs: bool) -> set[Statement | Shared]:
        called = reach.reads if runs else ()
        patched = by.reading.patched_now.union(*(s.reading.patched_later for s in called))
        patches = bool(patched - self._of_instances)
        changed = {statement for statement in reach.touches if patches or statement.has_state}
        if any(statement.is_import for statement in changed):
            reach.shared.add(Shared.PROCESS)
        return {*changed, *reach.stores_in, *reach.shared}

    def _changers_of(self, shared: Iterable[Shared]) -> list[Statement]:
        return [statement for each in shared for statement in self._changers[each]]

    def _effects(self, mention: Mention) -> set[Shared]:
        found: set[Shared] = set()
        if mention.use is not LOOK:
            for path in self._library_paths(mention):
                found |= effects(path, self._harmless)
                if mention.use is STORE and Shared.FIGURES not in found:
                    found.add(Shared.PROCESS)
        return found

    def _library_paths(self, mention: Mention) -> list[tuple[str, ...]]:
        """Such as `("numpy", "pad")` for `np.pad`. Empty for the notebook's own objects."""
        name, path = mention.name, mention.path
        if not name:
            return [path]
        if binders := self._binders[name]:
            return [s.reading.imports[name] + path for s in binders if name in s.reading.imports]
        if hasattr(builtins, name):
            return [("builtins", name)]
        return [(*s.reading.imports["*"][:-1], name, *path) for s in self._binders["*"]]


def is_stateless(module: Sequence[Statement], harmless: Collection[str]) -> bool:
    """Whether nothing can change by importing a module, or by using what it defines."""
    names = set[str]().union(*(statement.reading.names for statement in module))
    uses_all = statements_of(f"use({', '.join(names - {'*'})})")
    return not Dependencies([[*module, *uses_all]], (), harmless).has_state
