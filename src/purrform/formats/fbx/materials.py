"""Read an FBX material's colour, opacity and textures."""

import base64
import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from purrform.formats.fbx.objects import Object, Scene
from purrform.formats.folder import last_name
from purrform.formats.surfaces import Material, Texture
from purrform.geometry.arrays import Floats

# The ends of properties' names, in the plain shaders and in Maya's and 3ds Max's own.
_COLOUR_MAP = re.compile(
    r"(?i)(?:^|\|)(?:diffuse(?:color|texture)?|base_?color(?:_map)?|TEX_color_map|texmap_diffuse)$"
)
_UNLIT_MAP = re.compile(r"^(?:Emissive|Ambient)Color$")
_NORMAL_MAP = re.compile(r"(?i)(?:^|\|)(?:normalmap|normalcamera|norm_map|TEX_normal_map)$")
_ALPHA_MAP = re.compile(r"(?i)(?:^|\|)(?:transparen\w+|opacity(?:_map)?|cutout_map)$")
_COLOURS = (
    "Maya|baseColor",
    "Maya|base_color",
    "3dsMax|Parameters|base_color",
    "3dsMax|main|basecolor",
    "DiffuseColor",
    "Diffuse",
)


class Surface(NamedTuple):
    """A material, and how its texture lies on a mesh."""

    material: Material
    uv_set: str
    uv_scale: Floats
    uv_offset: Floats


class MaterialReader:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._textures: dict[Object, Texture | None] = {}

    def surface(self, source: Object | None, old_texture: Object | None = None) -> Surface:
        """Version 6 may give a polygon its texture apart from its material."""
        source = source or Object(self._scene.top.get(""))
        base = _map(source, _COLOUR_MAP) or old_texture
        if base is None and not source.vector("DiffuseColor", 1).any():
            base = _map(source, _UNLIT_MAP)
        name = next((each for each in _COLOURS if each in source.properties), "")
        material = Material(
            source.name,
            tuple(source.vector(name, 0.8).tolist()),
            _opacity(source),
            self._texture(base),
            self._texture(_map(source, _NORMAL_MAP)),
            cut_out=_map(source, _ALPHA_MAP) is not None,
        )
        base = base or source
        uv_set = str(next(iter(base.properties.get("UVSet", [])), ""))
        return Surface(
            material, uv_set, base.vector("Scaling", 1)[:2], base.vector("Translation")[:2]
        )

    def _texture(self, source: Object | None) -> Texture | None:
        if source is not None and source not in self._textures:
            holders = (source, *source.children("Video"))
            paths = tuple(dict.fromkeys(path for each in holders for path in _paths(each)))
            keys: list[Object | str] = [*holders, *map(last_name, paths)]
            content = next(filter(None, map(self._contents.get, keys)), b"")
            self._textures[source] = Texture(paths, content) if paths or content else None
        return self._textures[source] if source else None

    @cached_property
    def _contents(self) -> dict[Object | str, bytes]:
        """Embedded pictures, also by name, since one that is used twice is embedded once."""
        found: dict[Object | str, bytes] = {}
        for video in self._scene.all("Video"):
            parts = [each for each in video.record.get("Content").values if isinstance(each, bytes)]
            content = b"".join(map(base64.b64decode, parts) if self._scene.is_text else parts)
            if content:
                found |= dict.fromkeys((video, *map(last_name, _paths(video))), content)
        return found


def _paths(holder: Object) -> list[str]:
    names = ("RelativeFilename", "FileName", "Filename")
    return [path for name in names if (path := holder.record.text(name))]


def _map(material: Object, slot: re.Pattern[str]) -> Object | None:
    """The texture in a slot. Of a stack of textures, the lowest."""
    for each, driven in material.inputs:
        if each.kind in ("Texture", "LayeredTexture") and slot.search(driven):
            return next(each.children("Texture"), each)
    return None


def _opacity(material: Object) -> float:
    """Programs disagree on transparency. If it would hide a surface, it is not believed."""
    clear = material.number("TransparencyFactor") * material.vector("TransparentColor", 1).mean()
    opacity = material.number("Opacity", 1 - float(clear))
    return opacity if opacity > 0 and not np.isclose(opacity, 1, atol=0.01) else 1.0
