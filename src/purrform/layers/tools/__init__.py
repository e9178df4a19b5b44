"""The tools. Each module here that defines a `TOOL` is one; nothing else needs to list it."""

import functools
import importlib
import pkgutil

from purrform.errors import PurrformError, require_known
from purrform.layers.clips import Layer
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
        else:
            require_known(kind, name, valid)
            found[kind] = (LEG_NAMES if kind == "leg" else rig.skeleton.names).index(name)
    if needs == "tail" and not rig.anatomy.tail:
        raise PurrformError(f"The {layer.tool} tool needs a tail, and this animal has none.")
    return Subject(measure(rig), found["leg"], found["joint"])
