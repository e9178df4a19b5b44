"""The tools. Each module here that defines a `TOOL` is one; nothing else needs to list it."""

import functools
import importlib
import pkgutil
from collections.abc import Iterable

from purrform.errors import PurrformError, require_known
from purrform.layers.clips import Layer
from purrform.layers.roles import joint_for, part_named
from purrform.layers.tool import Subject, Tool
from purrform.locomotion.sizing.build import measure
from purrform.rig.anatomy import LEG_NAMES
from purrform.rig.model import Rig


@functools.cache
def tools() -> dict[str, Tool]:
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return {module.TOOL.name: module.TOOL for module in modules}


def subject_of(layer: Layer, rig: Rig) -> Subject:
    """What a layer acts on in this animal, or an error that lists the valid choices."""
    require_known("tool", layer.tool, tools())
    needs, found = tools()[layer.tool].needs, {"leg": -1, "joint": -1}
    # The root carries travel, and is no part of the body.
    joints = [name for index, name in enumerate(rig.skeleton.names) if index != rig.anatomy.root]
    for kind, name, valid in (("leg", layer.leg, LEG_NAMES), ("joint", layer.joint, joints)):
        if kind != needs:
            if name is not None:
                raise PurrformError(f"The {layer.tool} tool takes no {kind}. Leave {name!r} out.")
        elif name is None:
            raise PurrformError(f"The {layer.tool} tool needs a {kind}: one of {', '.join(valid)}.")
        elif kind == "joint" and layer.role:
            found[kind] = joint_for(layer.role, name, rig) or -1
        else:
            require_known(kind, name, valid)
            found[kind] = (LEG_NAMES if kind == "leg" else rig.skeleton.names).index(name)
    if lacking(needs, rig) and not layer.role:
        raise PurrformError(
            f"The {layer.tool} tool needs a {needs}, and {rig.source.name} has no {needs} bone. "
            "Choose another tool. If it does have one, correct its map: see purrform rig --help."
        )
    return Subject(measure(rig), found["leg"], found["joint"])


def lacking(part: str | None, rig: Rig) -> bool:
    """Whether the animal has no bone for what a tool needs. A neck will do to aim a head."""
    body = rig.anatomy
    if part == "head":
        return not body.has_head and all(rig.binding.nodes[joint] is None for joint in body.neck)
    return part == "tail" and not body.tail


def is_dormant(layer: Layer, rig: Rig) -> bool:
    """Whether a layer came from another animal, and acts on a part that this one lacks."""
    if layer.role and layer.joint:
        return joint_for(layer.role, layer.joint, rig) is None
    return lacking(tools()[layer.tool].needs, rig)


def dormant_notes(layers: Iterable[Layer], rig: Rig) -> list[str]:
    def part(layer: Layer) -> str:
        if layer.role and layer.joint:
            return part_named(layer.role, layer.joint)
        return f"{tools()[layer.tool].needs} bone"

    return [
        f"The layer {layer.name!r} is kept but does nothing: {rig.source.name} has no "
        f"{part(layer)}."
        for layer in layers
        if is_dormant(layer, rig)
    ]
