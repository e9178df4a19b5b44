"""Check the arguments of the public API against their annotations.

A wrong type then raises PurrformError at the call, and not some other error deep in the engine.
"""

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from numbers import Integral, Real
from types import FunctionType, NoneType, UnionType
from typing import (
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from purrform.errors import PurrformError

Target = TypeVar("Target", bound=Callable[..., Any])

_REMEDIES = {
    "Ground": "Load one with load_ground.",
    "Plan": "Make one from a take with plan(take).",
    "Recording": "Read a file with read_curve or read_wand.",
    "Rig": "Load one with load_rig.",
    "Sprites": "Make some with make_sprites.",
    "Stage": "Try Stage() or Stage.playroom().",
    "TakeLoop": "Try TakeLoop(take, start, end).",
}


class _WrongType(Exception):
    """Its argument says what was found."""


class _Rule(NamedTuple):
    wanted: str  # in words
    accept: Callable[[Any], Any]  # gives the value to pass on, or raises _WrongType
    remedy: str = ""


def checked(target: Target) -> Target:
    """Decorate a function, or a class to check its constructor.

    NumPy's numbers pass for Python's. Any iterable passes for a tuple, and is made one.
    """
    if not isinstance(target, type):
        return cast(Target, _checked_as(f"{target.__qualname__}:", target))
    noun = " ".join(re.findall("[A-Z][a-z]*", target.__name__)).lower()
    owner = f"The {noun}'{'' if noun.endswith('s') else 's'}"
    target.__init__ = _checked_as(owner, target.__init__)  # type: ignore[misc]
    return cast(Target, target)


def published(found: object) -> object:
    """What the package hands out for a public name. Classes already check their own arguments."""
    if not isinstance(found, FunctionType):
        return found
    function = checked(found)
    function.__module__ = "purrform"  # where pickle finds this wrapper
    return function


def _checked_as(owner: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function in checks whose messages start with `owner`, and then the argument's name."""
    parameters = inspect.signature(function).parameters.values()
    positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]

    @functools.cache
    def rules() -> dict[str, _Rule]:
        hints = _hints(inspect.unwrap(function))
        return {each.name: _rule(hints[each.name]) for each in parameters if each.name in hints}

    def accepted(name: str, value: Any) -> Any:
        if not (rule := rules().get(name)):
            return value
        try:
            return rule.accept(value)
        except _WrongType as found:
            message = f"{owner} {name} must be {rule.wanted}, not {found}. {rule.remedy}"
            raise PurrformError(message.strip()) from None

    @functools.wraps(function)
    def call(*given: Any, **named: Any) -> Any:
        first = [*map(accepted, positional, given), *given[len(positional) :]]
        return function(*first, **{name: accepted(name, value) for name, value in named.items()})

    return call


def _hints(function: Callable[..., Any]) -> dict[str, Any]:
    """A quoted annotation may name a public type that its module has put off importing."""
    package = sys.modules["purrform"]
    quoted = " ".join(each for each in function.__annotations__.values() if isinstance(each, str))
    names = set(re.findall(r"\w+", quoted)).intersection(getattr(package, "__all__", ()))
    return get_type_hints(function, localns={name: getattr(package, name) for name in names})


def _rule(hint: Any) -> _Rule:
    kind, parts = get_origin(hint) or hint, get_args(hint)
    is_union = kind in (Union, UnionType)
    # ArrayLike is an alias in NumPy 2.5, and before that a union of its protocols and numbers.
    if kind.__name__ == "ArrayLike" or (is_union and "_SupportsArray" in str(hint)):
        return _Rule("a number or an array of numbers", _numbers)
    if is_union:
        return _either([_rule(part) for part in parts])
    if kind is Literal:
        return _rule(type(parts[0]))  # the function names the choices
    if kind in (tuple, list, Sequence, Iterable):
        return _items(kind, parts)
    if kind in (dict, Mapping):
        return _mapping(_rule(parts[1]))
    if kind.__name__ in ("ndarray", "NDArray"):
        return _Rule("an array of numbers", functools.partial(_numbers, fewest_axes=1))
    if kind in _SIMPLE:
        return _tested(*_SIMPLE[kind])
    rule = _tested(_with_article(kind.__name__), lambda value: isinstance(value, kind))
    return rule._replace(remedy=_REMEDIES.get(kind.__name__, ""))


def _is_number(value: Any, kind: type) -> bool:
    plain = value.item() if getattr(value, "shape", None) == () else value
    return isinstance(plain, kind) and not isinstance(plain, bool)


def _is_flag(value: Any) -> bool:
    return (isinstance(value, Integral) or getattr(value, "shape", None) == ()) and value in (0, 1)


_SIMPLE: dict[Any, tuple[str, Callable[[Any], bool]]] = {
    Any: ("anything", lambda _: True),
    Callable: ("a function", callable),
    NoneType: ("None", lambda value: value is None),
    bool: ("True or False", _is_flag),
    float: ("a number", lambda value: type(value) is float or _is_number(value, Real)),
    int: ("a whole number", lambda value: _is_number(value, Integral)),
    os.PathLike: ("a path", lambda value: isinstance(value, os.PathLike)),
    str: ("text", lambda value: isinstance(value, str)),
}


def _tested(wanted: str, passes: Callable[[Any], bool]) -> _Rule:
    def accept(value: Any) -> Any:
        if not passes(value):
            raise _WrongType(_found(value))
        return value

    return _Rule(wanted, accept)


def _either(rules: list[_Rule]) -> _Rule:
    def accept(value: Any) -> Any:
        found = []
        for rule in rules:
            try:
                return rule.accept(value)
            except _WrongType as error:
                found.append(str(error))
        raise _WrongType(max(found, key=len))  # the longest looked inside it

    remedy = next((rule.remedy for rule in rules if rule.remedy), "")
    return _Rule(" or ".join(rule.wanted for rule in rules), accept, remedy)


def _items(kind: Any, parts: tuple[Any, ...]) -> _Rule:
    is_fixed = kind is tuple and parts[-1] is not Ellipsis
    rules = [_rule(part) for part in (parts if is_fixed else parts[:1])]

    def accept(value: Any) -> Any:
        is_scalar = isinstance(value, str | bytes | Mapping) or getattr(value, "shape", None) == ()
        if is_scalar or not isinstance(value, Iterable):
            raise _WrongType(_found(value))
        items = tuple(value)
        if is_fixed and len(items) != len(rules):
            raise _WrongType(f"a list of {len(items)}")
        try:
            each = [rule.accept(item) for rule, item in zip(cycle(rules), items)]
        except _WrongType as found:
            raise _WrongType(f"a list that holds {found}") from None
        return each if kind is list else tuple(each)

    kinds = " and ".join(dict.fromkeys(map(_bare, rules)))
    size = f"{len(rules)} " if is_fixed else ""
    return _Rule(f"a list of {size}{kinds} values", accept, rules[0].remedy)


def _mapping(rule: _Rule) -> _Rule:
    def accept(value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise _WrongType(_found(value))
        try:
            for item in value.values():
                rule.accept(item)
        except _WrongType as found:
            raise _WrongType(f"a dict that holds {found}") from None
        return value

    holding = "" if rule.wanted == "anything" else f" of {_bare(rule)} values"
    return _Rule(f"a dict{holding}", accept)


def _numbers(value: Any, fewest_axes: int = 0) -> Any:
    import numpy as np

    try:
        array = value if getattr(value, "dtype", None) == np.float32 else np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        is_list = isinstance(value, list | tuple | np.ndarray)
        raise _WrongType("uneven rows or other things" if is_list else _found(value)) from None
    if value is None or isinstance(value, str | bytes) or array.ndim < fewest_axes:
        raise _WrongType(_found(value))
    return value


def _bare(rule: _Rule) -> str:
    return re.sub(r"\ban? ", "", rule.wanted)


def _found(value: Any) -> str:
    return "None" if value is None else _with_article(type(value).__name__)


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"
