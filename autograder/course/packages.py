"""The packages that an assignment declares, and what is installed for them here."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from ..errors import UserError
from ..source.statement import Statement
from .imports import imported_modules, package_of


def vet_requirement(text: str) -> None:
    try:
        requirement = Requirement(text)
    except ValueError:
        raise ValueError(f"`{text}` is not a pip requirement, such as `pandas>=2`") from None
    if requirement.url or requirement.marker:
        raise ValueError(f"`{text}` must be a name and versions, with no address or condition")


def names_of(packages: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({canonicalize_name(Requirement(text).name) for text in packages}))


def require_installed(packages: Iterable[str]) -> None:
    faults = {text: fault for text in packages if (fault := _fault(Requirement(text)))}
    if faults:
        listed = "; ".join(f"`{text}`, {fault}" for text, fault in faults.items())
        command = shlex.join([sys.executable, "-m", "pip", "install", *faults])
        raise UserError(f"This assignment's `packages` lists {listed}. Run:\n  {command}")


def _fault(requirement: Requirement) -> str:
    try:
        version = metadata.version(requirement.name)
    except metadata.PackageNotFoundError:
        return "which is not installed"
    if not requirement.specifier.contains(version, prereleases=True):
        return f"but {version} is installed"
    return ""


def pinned(packages: Sequence[str]) -> list[str]:
    """The releases installed here, less a build's label such as `+cpu`, which PyPI never has."""
    require_installed(packages)
    pins = []
    for requirement in map(Requirement, packages):
        extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
        release = Version(metadata.version(requirement.name)).public
        pins.append(f"{requirement.name}{extras}=={release}")
    return pins


def modules_of(packages: Sequence[str], reference: Iterable[Statement]) -> tuple[str, ...]:
    """What to import in advance: each package, and the parts of it that the reference imports."""
    require_installed(packages)
    tops = [module for name in names_of(packages) for module in _top_modules(name)]
    parts = [module for module in imported_modules(reference) if package_of(module) in tops]
    return tuple(dict.fromkeys([*tops, *parts]))


def _top_modules(name: str) -> list[str]:
    """`sklearn` for scikit-learn. Of several, the namesake alone, since the rest are sidelines."""
    found = set()
    for file in metadata.files(name) or ():
        match file.parts:
            case (module, "__init__.py"):
                found.add(module)
            case (module,) if file.suffix == ".py":
                found.add(file.stem)
    if (namesake := name.replace("-", "_")) in found:
        return [namesake]
    return sorted(module for module in found if module.isidentifier() and module[0] != "_")
