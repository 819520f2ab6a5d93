"""What using a library or a builtin can change. Whatever is not listed here can change anything."""

import re
import sys
from collections.abc import Collection
from enum import Enum, auto


class Shared(Enum):
    """State that lies outside the notebook's own objects."""

    RANDOM = auto()  # the global generators
    FILES = auto()
    FIGURES = auto()
    PROCESS = auto()  # a setting, a patched module, or anything else that an answer may meet
    NAMESPACE = auto()  # any global, by a name that the source does not spell out


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These keep nothing that they are given, and make nothing that can change.
ONLY_LOOK = _words(
    "print display len isinstance issubclass hasattr callable id super range "
    "str repr format int float bool round namedtuple"
)
ONLY_ITERATE = _words("enumerate zip reversed sorted list tuple set sum min max any all")
SET_ATTRIBUTES = _words("setattr delattr vars")
CONSTANT_ATTRIBUTES = _words("shape size ndim dtype __name__ __doc__")
# Methods that leave a list, set or dictionary as it is.
READING_METHODS = _words("index count get keys values items copy")
STATELESS_DECORATORS = _words(
    "property setter staticmethod abstractmethod cached_property dataclass override final"
)

_FILE_METHODS = _words("tofile dump savefig to_csv to_json to_pickle to_parquet to_excel")
_NAMESPACE_ATTRIBUTES = _words("__globals__ f_globals f_locals")
_CLASS_ATTRIBUTES = _words("__class__ __func__ __bases__ __subclasses__ __mro__")
# These tell what is going on, whatever they are an attribute of.
TELLING_ATTRIBUTES = _FILE_METHODS | _NAMESPACE_ATTRIBUTES | _CLASS_ATTRIBUTES

_EFFECTS: dict[str, tuple[Shared, ...]] = {
    name: effects
    for names, effects in [
        (
            "builtins object __future__ abc bisect cmath collections contextlib copy csv "
            "dataclasses datetime decimal enum fractions functools hashlib heapq io.StringIO "
            "itertools json math numbers operator pickle pprint re statistics string textwrap "
            "time timeit types typing gc.collect sys.stdout sys.stderr sys.version sys.exit "
            "os.path.join warnings.warn warnings.catch_warnings numpy scipy tqdm IPython "
            "logging platform cProfile pstats tracemalloc os.getcwd os.getpid os.cpu_count "
            "numpy.random.default_rng numpy.random.Generator numpy.random.RandomState",
            (),
        ),
        ("random numpy.random scipy.stats sklearn", (Shared.RANDOM,)),
        ("pandas", (Shared.RANDOM, Shared.FIGURES)),
        ("matplotlib mpl_toolkits seaborn", (Shared.FIGURES,)),
        ("builtins.open pathlib glob os.path os.listdir PIL joblib", (Shared.FILES,)),
        ("builtins.type builtins.__import__", (Shared.PROCESS, Shared.FILES)),
        (
            "builtins.exec builtins.eval builtins.globals builtins.locals builtins.__builtins__ "
            "__main__ sys.modules sys._getframe gc inspect",
            (Shared.NAMESPACE,),
        ),
    ]
    for name in names.split()
}
_KNOWN = {name.partition(".")[0] for name in _EFFECTS} | sys.stdlib_module_names
_USES_FILES = re.compile(
    r"(save|load)(z|z_compressed|txt|mat)?|read_\w+|\w*from(file|txt)|im(read|save)"
)
_CHANGES_A_SETTING = re.compile(
    r"set(err|bufsize|context|_printoptions|_option|_config)|getcontext"
)


def effects(path: tuple[str, ...], harmless: Collection[str]) -> set[Shared]:
    """Of using `path`, such as `("numpy", "save")`. `harmless` names further libraries."""
    if path[0] == "import":
        known = path[1] in _KNOWN or path[1] in harmless
        return set() if known else {Shared.PROCESS, Shared.FILES}
    if path[0] in harmless:
        return {Shared.RANDOM}
    prefixes = (".".join(path[:length]) for length in range(len(path), 0, -1))
    listed = next((_EFFECTS[prefix] for prefix in prefixes if prefix in _EFFECTS), None)
    found = {Shared.PROCESS, Shared.FILES} if listed is None else set(listed)
    last = path[-1]
    if last in _FILE_METHODS or _USES_FILES.fullmatch(last):
        found.add(Shared.FILES)
    if last in _CLASS_ATTRIBUTES or _CHANGES_A_SETTING.fullmatch(last):
        found.add(Shared.PROCESS)
    if last in _NAMESPACE_ATTRIBUTES:
        found.add(Shared.NAMESPACE)
    return found
