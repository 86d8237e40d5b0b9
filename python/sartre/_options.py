"""From keywords to the text of options."""

import difflib
import inspect
import math
import os
import reprlib
import textwrap
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

Path = str | os.PathLike[str]
Paths = Path | Sequence[Path]
Numbers = str | float | slice | Sequence[float | slice | Sequence[float | None] | None]
Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    value: str  # as the program's help shows it; empty for a switch
    help: str
    separators: str  # between the items of a sequence: the outer, and perhaps an inner one


def options_of(keywords: type) -> dict[str, Option]:
    hints = typing.get_type_hints(keywords, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def refuse_unknown(given: Iterable[str], options: Mapping[str, Option]) -> None:
    for name in given:
        if name not in options:
            similar = difflib.get_close_matches(name, options, 1)
            hint = f"; did you mean {similar[0]!r}?" if similar else ""
            raise TypeError(f"unexpected keyword argument {name!r}{hint}")


def is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def paths_in(value: object) -> list[bytes] | None:
    """None unless the value is a path, or a list of them."""
    items: Sequence[Any] = value if isinstance(value, list | tuple) and value else [value]
    return [os.fsencode(item) for item in items] if all(map(is_path, items)) else None


def text_of(value: object, option: Option, name: str) -> str:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return ("off", "on")[value] if option.value == "on|off" else str(value).lower()
    if isinstance(value, int | float):
        if value == {"min": -math.inf, "max": math.inf}.get(name):
            return "none"
        return str(int(value)) if float(value).is_integer() else repr(value)
    if isinstance(value, range) and ":" in option.separators:  # its ends, and not its items
        value = slice(value.start, value.stop, None if value.step == 1 else value.step)
    if isinstance(value, slice):
        value = [value.start or 0, value.stop] + ([] if value.step is None else [value.step])
    if not option.separators or not isinstance(value, Sequence):
        takes = option.value or "True or False"
        raise TypeError(f"{name} cannot be {reprlib.repr(value)}; it takes {takes}")
    is_nested = any(isinstance(item, slice | range | list | tuple) for item in value)
    separator = option.separators[0 if is_nested else -1]
    return separator.join("" if item is None else text_of(item, option, name) for item in value)


def with_keywords(keywords: type) -> Callable[[Function], Function]:
    """Lists the keywords in a function's docstring and signature, for help() and for completion."""

    def describe(function: Function) -> Function:
        options = options_of(keywords)
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind != p.VAR_KEYWORD]
        more = [inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=None) for n in options]
        function.__dict__["__signature__"] = signature.replace(parameters=own + more)
        lines = [inspect.getdoc(function) or "", "", "Other Parameters", "----------------"]
        for name, option in options.items():
            lines.append(f"{name} : {option.value or 'bool'}")
            lines.append(textwrap.indent(textwrap.fill(option.help, 84), "    "))
        function.__doc__ = "\n".join(lines)
        return function

    return describe
