"""`--file mine.py`: the user's own sheep, dogs and markers, for a command to name."""

import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from shepherdabm.core.checks import Choice, InputError
from shepherdabm.core.user_code import explain

MODULE = "own_file"


def with_own_file(options: dict[str, Any]) -> dict[str, Any]:
    """A command's options, once the file is loaded and the markers' names are its functions.

    Sheep and dogs need nothing more, because defining a class makes its name known.
    """
    options = dict(options)
    path, names = options.pop("own_file", None), options.get("markers")
    if path is None:
        if names:
            raise InputError(f"--markers needs the file that defines {names[0]}: --file mine.py")
        return options
    defined = load_file(path)
    if names:
        functions = {name: each for name, each in defined.items() if _may_be_marker(each)}
        if not functions:
            raise InputError(f"{path} defines no function, so it has no marker {names[0]}")
        choice = Choice(functions)
        names = [n if n in functions else choice.check(f"a marker in {path}", n) for n in names]
        options["markers"] = {name: functions[name] for name in names}
    return options


def load_file(path: Path) -> dict[str, Any]:
    """Run a Python file once, and return its names. It may import the modules beside it.

    The module is not left in `sys.modules`, so workers are sent its code and need no file.
    """
    if path.suffix != ".py":
        raise InputError(f"--file takes a Python file, such as mine.py, not {path}")
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    module = sys.modules[MODULE] = ModuleType(MODULE)  # a dataclass looks itself up there
    module.__file__ = str(path.resolve())
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {path}: {explain(error)}") from None
    finally:
        del sys.modules[MODULE]
    return vars(module)


def _may_be_marker(value: Any) -> bool:
    return callable(value) and not isinstance(value, type)
