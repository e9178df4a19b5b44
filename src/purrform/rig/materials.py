"""Read what pictures need of a model's materials. Exports keep the originals whole.

Metalness is left out: with no surroundings to reflect a metal would be black, and fur is often
marked as one only because that is glTF's default.
"""

import io
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from purrform.formats.gltf.document import Document, Json
from purrform.geometry.arrays import Floats
from purrform.rig.model import REPEAT, Material, Part, Sampler

UNREADABLE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
_NEAREST, _LINEAR = 9728, 9729
_FORMATS = ("PNG", "JPEG", "WEBP")
_GLOSSY = "KHR_materials_pbrSpecularGlossiness"
_GLASS = 0.15  # the alpha that is left to a surface that transmits all light


class MaterialReader:
    """A document's materials, each read once. `notes` names the textures that were left out."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._materials: dict[int | None, tuple[Material, Json]] = {None: (Material(), {})}
        self._images: dict[int, bytes | None] = {}
        self.notes: list[str] = []

    def material(self, index: int | None) -> tuple[Material, Json]:
        """A material, and the texture reference whose coordinates it uses."""
        if index not in self._materials:
            self._materials[index] = self._read(self._document.item("materials", index))
        return self._materials[index]

    def apply(self, part: Part, primitive: Json, read: dict[str, Floats] | None = None) -> Part:
        """The part with its primitive's material, texture coordinates and vertex colours.

        `read` holds the primitive's attributes, if the part's vertices are not as they are stored.
        """
        attributes = primitive["attributes"]
        material, reference = self.material(primitive.get("material"))

        def values(name: str) -> Floats | None:
            if name not in attributes:
                return None
            found = read[name] if read else self._document.accessor(attributes[name]).astype(float)
            return np.nan_to_num(found.reshape(len(part.positions), -1), posinf=0, neginf=0)

        channel, matrix, offset = _mapping(reference)
        uvs, colours = values(f"TEXCOORD_{channel}"), values("COLOR_0")
        if colours is not None:
            colours = np.column_stack([colours[:, [0, 1, 2]], colours[:, 3:].prod(axis=1)])
        return replace(
            part,
            material=material,
            uvs=None if uvs is None else uvs @ np.transpose(matrix) + offset,
            colours=None if colours is None else colours.clip(0, 1),
            faceted="NORMAL" not in attributes,
        )

    def _read(self, spec: Json) -> tuple[Material, Json]:
        name, extensions = str(spec.get("name", "")), spec.get("extensions", {})
        if _GLOSSY in extensions:
            surface = extensions[_GLOSSY]
            factor, base = surface.get("diffuseFactor"), surface.get("diffuseTexture")
            # Gloss is nothing without a specular colour, and a map of it is not read.
            shines = max(surface.get("specularFactor", [1])) > 0
            even = "specularGlossinessTexture" not in surface
            roughness = 1 - surface.get("glossinessFactor", 1) * (shines and even)
        else:
            surface = spec.get("pbrMetallicRoughness", {})
            factor, base = surface.get("baseColorFactor"), surface.get("baseColorTexture")
            roughness = surface.get("roughnessFactor", 1)
        red, green, blue, alpha = np.clip(np.array(factor or (1, 1, 1, 1), float), 0, 1).tolist()
        mode = spec.get("alphaMode")
        if clear := extensions.get("KHR_materials_transmission", {}).get("transmissionFactor"):
            mode, alpha = "BLEND", alpha * max(1 - float(clear), _GLASS)

        unlit = "KHR_materials_unlit" in extensions
        boost = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
        glow = np.array(spec.get("emissiveFactor", (0, 0, 0)), float).reshape(3) * boost
        shining = spec.get("emissiveTexture") if glow.any() and not unlit else None
        reference = base or shining or {}
        glow_texture = None
        if shining and _mapping(shining) == _mapping(reference):
            glow_texture = self._texture(shining, name)
        if unlit or (shining and glow_texture is None):  # or the whole coat would light up
            glow[:] = 0.0
        material = Material(
            name=name,
            colour=(red, green, blue, alpha),
            texture=self._texture(base, name) if base else None,
            roughness=float(np.clip(roughness, 0, 1)),
            double_sided=bool(spec.get("doubleSided")),
            sampler=self._sampler(reference),
            alpha=mode if mode in ("MASK", "BLEND") else "OPAQUE",
            cutoff=float(spec.get("alphaCutoff", 0.5)),
            glow=tuple(glow.clip(0, 1).tolist()),
            glow_texture=glow_texture,
            unlit=unlit,
        )
        return material, reference

    def _sampler(self, reference: Json) -> Sampler:
        texture = self._document.item("textures", reference["index"]) if reference else {}
        spec = self._document.item("samplers", texture["sampler"]) if "sampler" in texture else {}
        return Sampler(
            nearest=spec.get("magFilter") == _NEAREST,
            mipmaps=spec.get("minFilter") not in (_NEAREST, _LINEAR),
            wrap=(int(spec.get("wrapS", REPEAT)), int(spec.get("wrapT", REPEAT))),
        )

    def _texture(self, reference: Json, material: str) -> bytes | None:
        """The first of a texture's images that can be decoded. Extensions offer others."""
        texture = self._document.item("textures", reference["index"])
        offers = [texture, *texture.get("extensions", {}).values()]
        sources = [offer["source"] for offer in offers if "source" in offer]
        for source in sources:
            image = self._document.item("images", source)
            if source not in self._images and "bufferView" in image:
                self._images[source] = _usable(bytes(self._document.view(image["bufferView"])))
            if self._images.get(source):
                return self._images[source]
        note = (
            f"A texture of material {material!r} is missing or is not a sound PNG, JPEG or WebP, "
            "so pictures are drawn without it."
        )
        if note not in self.notes:
            self.notes.append(note)
        return None


def _mapping(reference: Json) -> tuple[int, Any, Any]:
    """A texture's set of coordinates, and the matrix and offset that it applies to them."""
    change = reference.get("extensions", {}).get("KHR_texture_transform", {})
    angle = float(change.get("rotation", 0))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    channel = change.get("texCoord", reference.get("texCoord", 0))
    return channel, (turn * change.get("scale", 1)).tolist(), change.get("offset", [0, 0])


def _usable(encoded: bytes) -> bytes | None:
    """As a PNG or a JPEG, if it is sound. Those two are checked without a full decoding."""
    try:
        image = Image.open(io.BytesIO(encoded), formats=_FORMATS)
        if image.format == "WEBP":
            image.save(converted := io.BytesIO(), "PNG", compress_level=1)
            return converted.getvalue()
        if image.format == "PNG":
            image.verify()
        else:
            image.draft(None, (1, 1))
            image.load()
    except UNREADABLE:
        return None
    return encoded
