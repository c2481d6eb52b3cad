"""What a row depends on in the user's code.

That is the source of their classes, and of every function, class and value that those name.
"""

import ast
import builtins
import copyreg
import dis
import hashlib
import inspect
import site
import sys
import sysconfig
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


def digest(content: str | bytes) -> str:
    encoded = content.encode() if isinstance(content, str) else content
    return "sha256:" + hashlib.sha256(encoded).hexdigest()[:12]


def code_digests(classes: Sequence[type]) -> dict[str, str]:
    """A digest for each thing that the classes reach, by its name and before what uses it."""
    walk = _Walk({cls.__module__.partition(".")[0] for cls in classes})
    own = [walk.visit(cls) for cls in classes if walk.is_own_class(cls)]
    return walk.found | {"a class": digest(repr(own))} if own else {}


def state_digest(value: Any) -> str:
    """One digest of a function or an object, and of all that it reaches."""
    package = value.__module__.partition(".")[0] if isinstance(value, FunctionType) else "__main__"
    return digest(_Walk({package}).visit(value))


class _Walk:
    """Follows names through the user's code. A library's functions and classes are only named."""

    def __init__(self, packages: set[str]) -> None:
        self.packages = packages  # the user's, even if they are installed
        self.found: dict[str, str] = {}
        self._seen: dict[int, tuple[str, Any]] = {}  # holding each object keeps its id its own

    def visit(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = "itself", value
            self._seen[id(value)] = digest(repr(self._parts(value))), value
        return self._seen[id(value)][0]

    def is_own_class(self, cls: type) -> bool:
        if cls.__module__ == "builtins":  # as it is also for a class that `exec` made
            return getattr(builtins, cls.__name__, None) is not cls
        return self._is_own(cls.__module__)

    def _is_own(self, module: str) -> bool:
        package = module.partition(".")[0]
        if package in ("shepherdabm", *sys.stdlib_module_names) and package != "__main__":
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        installed = any(Path(file).is_relative_to(folder) for folder in LIBRARIES)
        return package in ("__main__", *self.packages) or not installed

    def _parts(self, value: Any) -> Any:
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, ModuleType):
            return value.__name__, self._file(value.__name__)
        if isinstance(value, property):
            return self.visit(value.fget), self.visit(value.fset)
        if inspect.getattr_static(value, "__wrapped__", None):  # such as a staticmethod or a cache
            return self.visit(value.__wrapped__)
        if inspect.ismethod(value):
            return self.visit(value.__func__), self.visit(value.__self__)
        if isinstance(value, bytes | bytearray):
            return digest(bytes(value))
        if isinstance(value, set | frozenset):
            return sorted(map(self.visit, value))
        if type(value) is dict:
            return [(self.visit(key), self.visit(each)) for key, each in value.items()]
        if type(value) in (list, tuple):
            return [*map(self.visit, value)]
        return [*map(self.visit, _state(value))]

    def _class(self, cls: type) -> Any:
        """By its members, because a notebook keeps the source of functions but not of classes."""
        if not self.is_own_class(cls):
            return cls.__qualname__
        members = {
            f"{cls.__name__}.{name}": member
            for name, member in sorted(vars(cls).items())
            if not name.startswith("__") or inspect.isroutine(member)
        }
        bases = [self.visit(base) for base in cls.__bases__]
        return cls.__name__, bases, self._named(members), self._file(cls.__module__)

    def _function(self, function: FunctionType) -> Any:
        module, code = function.__globals__.get("__name__", "__main__"), function.__code__
        if module != "builtins" and not self._is_own(module):
            return function.__qualname__, self.visit(getattr(function, "__wrapped__", None))
        used = dict(_imports(code, function.__globals__.get("__package__")))
        names = [step.argval for step in _steps(code) if step.opcode in dis.hasname]
        loaded = [step.argval for step in _steps(code) if step.opname == "LOAD_GLOBAL"]
        used |= {
            name: function.__globals__[name] for name in loaded if name in function.__globals__
        }
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                used[name] = cell.cell_contents
        defaults = self.visit([function.__defaults__, function.__kwdefaults__, vars(function)])
        parts = self._named(used | self._attributes(used, names)), defaults, _source(code)
        return parts, self._file(module)

    def _attributes(self, used: Mapping[str, Any], names: list[str]) -> dict[str, Any]:
        """What a function may take from the user's modules, as in `constants.SWAY`."""
        modules = [each for each in used.values() if isinstance(each, ModuleType)]
        found = {}
        for module in modules:  # which grows by the modules within
            if self._is_own(module.__name__):
                for name in filter(vars(module).__contains__, names):
                    found[f"{module.__name__}.{name}"] = each = vars(module)[name]
                    if isinstance(each, ModuleType) and each not in modules:
                        modules.append(each)
        return found

    def _named(self, values: Mapping[str, Any]) -> dict[str, str]:
        digests = {name: digest(self.visit(value)) for name, value in values.items()}
        self.found |= {name: each for name, each in digests.items() if name != "__class__"}
        return digests

    def _file(self, module: str) -> str:
        """A module of the user's counts whole, because workers import it afresh from the disk."""
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        if module == "__main__" or not file.endswith(".py") or not self._is_own(module):
            return ""
        name = f"the module {module}"
        if name not in self.found:
            with suppress(OSError):
                self.found[name] = digest(_without_layout(Path(file).read_bytes()))
        return self.found.get(name, "")


def _state(value: Any) -> list[Any]:
    """What pickle would store of an object, or its type if it cannot be pickled, as a lock."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        state = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return [type(value), dict(value) if isinstance(value, Mapping) else None]
    if isinstance(state, str):
        return [state]
    return [list(part) if isinstance(part, Iterator) else part for part in state]


def _source(code: CodeType) -> Any:
    try:
        return digest(_without_layout(textwrap.dedent(inspect.getsource(code))))
    except OSError:  # Python keeps no source of what `exec` or a bare prompt was given
        return [
            (step.opname, sorted(map(repr, step.argval)))
            if isinstance(step.argval, frozenset)
            else (step.opname, getattr(step.argval, "co_name", step.argval))
            for step in _steps(code)
        ]


def _without_layout(source: str | bytes) -> str | bytes:
    """Comments and spacing change no row."""
    try:
        return ast.unparse(ast.parse(source))
    except SyntaxError:  # a lambda comes with the rest of its line
        return source


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    """A function's instructions, and those of the functions within it."""
    for step in dis.get_instructions(code):
        if step.opname != "EXTENDED_ARG":
            yield step
        if isinstance(step.argval, CodeType):
            yield from _steps(step.argval)


def _imports(code: CodeType, package: str | None) -> Iterator[tuple[str, ModuleType]]:
    """The modules that a function imports for itself."""
    steps = list(_steps(code))
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):
                module = import_module("." * level.argval + step.argval, package)
                yield module.__name__, __import__(module.__name__, fromlist=members.argval or ["_"])
