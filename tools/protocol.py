"""Write the page's message types from the server's: `uv run python tools/protocol.py`."""

import importlib
import json
import pkgutil
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from purrform.studio import messages
from purrform.studio.messages import base, requests, state, wands
from purrform.studio.messages import requests as edits

TARGET = Path(__file__).resolve().parent.parent / "web" / "src" / "net" / "protocol.ts"
PLAIN = {float: "number", int: "number", str: "string", bool: "boolean", NoneType: "null"}
ALIASES = {
    "Vec3": base.Vec3,
    "Quat": base.Quat,
    "Leg": base.Leg,
    "Join": base.Join,
    "Part": state.Part,
    "Limb": state.Limb,
    "WandKind": wands.WandKind,
    "Sample": requests.Sample,
    "Edit": get_args(edits.Edit)[0],
    "Request": get_args(requests.Request)[0],
}


def spell(kind: Any, *, expand: bool = False) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if not expand and (names := [name for name, alias in ALIASES.items() if alias == kind]):
        return names[0]
    if origin is Annotated:
        return spell(parts[0])
    if origin is Literal:
        return " | ".join(json.dumps(part) for part in parts)
    if origin in (Union, UnionType):
        return " | ".join(spell(part) for part in parts)
    if origin is list:
        return f"Array<{spell(parts[0])}>"
    if origin is tuple:
        return f"[{', '.join(spell(part) for part in parts)}]"
    if origin is dict:
        return f"Record<{spell(parts[0])}, {spell(parts[1])}>"
    return PLAIN.get(kind) or kind.__name__


def interface(model: type[base.Message]) -> str:
    lines = [f"/** {' '.join(model.__doc__.split())} */"] if model.__doc__ else []
    lines.append(f"export interface {model.__name__} {{")
    for name, field in model.model_fields.items():
        optional = "" if field.is_required() or name == "type" else "?"
        lines.append(f"  {name}{optional}: {spell(field.annotation)};")
    return "\n".join([*lines, "}"])


def generate() -> str:
    for module in pkgutil.iter_modules(messages.__path__):
        importlib.import_module(f"{messages.__name__}.{module.name}")
    models = sorted(base.Message.__subclasses__(), key=lambda model: model.__name__)
    # Only what the server sends has a default for its type.
    sent = [
        m for m in models if "type" in m.model_fields and not m.model_fields["type"].is_required()
    ]
    blocks = [
        "// Written by tools/protocol.py from src/purrform/studio/messages, which gives the units.",
        *(f"export type {name} = {spell(kind, expand=True)};" for name, kind in ALIASES.items()),
        f"export type Reply = {' | '.join(model.__name__ for model in sent)};",
        *(interface(model) for model in models),
    ]
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    TARGET.write_text(generate(), encoding="utf-8")
