"""In a retry, keep the reference's definitions in the place of the student's failed ones."""

from typing import Any

from .wire import Boot


class Replacements:
    def __init__(self, boot: Boot, notebook: dict[str, Any]) -> None:
        self._notebook = notebook
        self._others = boot.names - boot.replaced if boot.replaced else frozenset()
        self._globals: dict[str, Any] = {"__name__": "__main__"}
        exec(boot.replacements, self._globals)
        self._values = {name: self._globals[name] for name in boot.replaced}
        self._members = {v: dict(vars(v)) for v in self._values.values() if isinstance(v, type)}

    def put_into(self, namespace: dict[str, Any]) -> None:
        """After every statement, so that subclasses and aliases are made from them too."""
        namespace.update(self._values)
        # The replacements in turn call the student's other answers.
        self._globals.update({n: self._notebook[n] for n in self._others if n in self._notebook})
        for kind, members in self._members.items():
            for name, member in members.items():
                if vars(kind).get(name) is not member:  # `Layer.method = the_students_own`
                    setattr(kind, name, member)
