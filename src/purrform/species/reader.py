"""Turn a species file's text into a `Species`, or say which key is wrong and what is allowed."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from purrform.errors import PurrformError, located, require_known
from purrform.files.toml import parse_toml
from purrform.species.schema import Species

Toml = dict[str, Any]


def parse_species(text: str, name: str, built_in: Callable[[str], str]) -> Species:
    """`name` is the file's, whose stem names the species. `built_in` gives another's text."""
    with located(name):
        tables = _tables(text, built_in)
        gaits = tables.get("gaits")
        if isinstance(gaits, dict):
            tables["gaits"] = {key: _gait(key, gaits) for key in gaits if gaits[key] is not False}
        try:
            return Species.model_validate(tables | {"name": PurePath(name).stem})
        except ValidationError as error:
            # An unknown key explains a missing one, so it is reported first.
            fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            raise PurrformError(_explained(fault)) from error


def _tables(text: str, built_in: Callable[[str], str]) -> Toml:
    """With those of the built-in species that it `extends`, which it overrides key by key."""
    tables = parse_toml(text, "it")
    if "extends" not in tables:
        return tables
    with located("extends"):
        base = _tables(built_in(str(tables.pop("extends"))), built_in)
    base.pop("recognition", None)
    return _merged(base, tables)


def _merged(base: Toml, changes: Toml) -> Toml:
    both = (
        key for key in changes if isinstance(base.get(key), dict) and isinstance(changes[key], dict)
    )
    return base | changes | {key: _merged(base[key], changes[key]) for key in both}


def _gait(name: str, gaits: Toml) -> Any:
    """One that is `like` another has that one's values, but for when it is chosen."""
    if not isinstance(own := gaits[name], dict):
        return own
    own = own | {"name": name}
    if "like" in own:
        with located(f"gaits.{name}.like"):
            plain = [
                k for k, each in gaits.items() if isinstance(each, dict) and "like" not in each
            ]
            require_known("gait", like := own.pop("like"), plain)
        own = {k: v for k, v in gaits[like].items() if k not in ("band", "sustain")} | own
    return own


def _explained(fault: ErrorDetails) -> str:
    keys = [step for step in fault["loc"] if isinstance(step, str) and step != "[key]"]
    place = ".".join(keys) or "the file"
    if fault["type"] == "extra_forbidden":
        with located(".".join(keys[:-1]) or "at the top"):
            require_known("key", keys[-1], _keys_of(keys[:-1]))
    if fault["type"] == "missing" and isinstance(fault["loc"][-1], str):
        return f'{place} is missing. Add it, or start the file with a line such as extends = "cat".'
    if fault["type"] == "missing":
        return f"{place} has too few values."
    reason = (
        fault["msg"].removeprefix("Value error, ").replace("Input", "it").replace("Tuple", "it")
    )
    reason = reason.replace("valid tuple", "list in [ ]").replace(" after validation", "")
    value = fault["input"]
    return f"{place}: {reason}{f', not {value!r}' * isinstance(value, int | float | str)}."


def _keys_of(keys: list[str]) -> list[str]:
    """The keys that the table at some keys may hold."""
    kind: Any = Species
    for key in keys:
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            kind = kind.model_fields[key].annotation
        else:  # a table of tables, such as the gaits
            kind = get_args(kind)[1]
        kind = get_args(kind)[0] if type(None) in get_args(kind) else kind
    return [name for name in kind.model_fields if name != "name"]
