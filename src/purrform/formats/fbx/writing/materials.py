"""Write a document's materials as Phong ones, with their pictures embedded as PNG or JPEG."""

import io
import re
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image

from purrform.errors import listed, unused_name
from purrform.formats.fbx.writing.encoding import Output, fields, properties, storable
from purrform.formats.gltf.document import Document, Json
from purrform.geometry.arrays import Floats

UV_SET = "UVMap"

_KEPT = {"PNG": "png", "JPEG": "jpg", "MPO": "jpg"}
_READ = ("PNG", "JPEG", "WEBP", "AVIF", "DDS")
_CLAMPED = 33071
_WHITE = (1.0, 1.0, 1.0, 1.0)
_GLASS = 0.15  # the opacity that is left to a surface that transmits all light


class Mapping(NamedTuple):
    """Which of a primitive's coordinates a texture uses, and how it changes them."""

    channel: int = 0
    scale: tuple[float, ...] = (1.0, 1.0)
    rotation: float = 0.0
    offset: tuple[float, ...] = (0.0, 0.0)

    def applied(self, uvs: Floats) -> Floats:
        """As FBX has them, from the bottom left."""
        turned = (uvs * self.scale) @ (1, 1j) * np.exp(-1j * self.rotation) + complex(*self.offset)
        return np.column_stack([turned.real, 1 - turned.imag])


class Materials:
    """Writes each material and each picture once."""

    def __init__(self, document: Document, output: Output) -> None:
        self._document, self._output = document, output
        self._materials: dict[int | None, tuple[int, Mapping]] = {}
        self._videos: dict[tuple[int, tuple[float, ...]], tuple[int, str] | None] = {}
        self._names: set[str] = set()
        self._lost: dict[str, None] = {}

    def get(self, index: int | None) -> tuple[int, Mapping]:
        """A material's id, and the mapping of its textures, which a mesh must apply."""
        if index not in self._materials:
            spec = {} if index is None else self._document.item("materials", index)
            self._materials[index] = self._add(spec)
        return self._materials[index]

    @property
    def notes(self) -> tuple[str, ...]:
        if not self._lost:
            return ()
        return (
            f"The FBX lacks a texture of {listed([*self._lost], 3)}. It can take only sound PNG, "
            "JPEG, WebP, AVIF or DDS pictures, which lie on a mesh as its colour's does.",
        )

    def _add(self, spec: Json) -> tuple[int, Mapping]:
        name = unused_name(storable(spec.get("name")) or "material", self._names)
        self._names.add(name)
        colour, base, roughness = _surface(spec)
        glow = (*np.clip(spec.get("emissiveFactor", (0.0, 0.0, 0.0)), 0.0, 1.0).tolist(), 1.0)
        slots = {
            "DiffuseColor": (base, colour),
            "EmissiveColor": (spec.get("emissiveTexture") if any(glow[:3]) else None, glow),
            "NormalMap": (spec.get("normalTexture"), _WHITE),
        }
        used = {slot: (reference, tint) for slot, (reference, tint) in slots.items() if reference}
        mapping = next((_mapping(reference) for reference, _ in used.values()), Mapping())
        textures = {}
        for slot, (reference, tint) in used.items():
            if _mapping(reference) == mapping and (texture := self._texture(reference, tint, name)):
                textures[slot] = texture
            else:
                self._lost[repr(name)] = None
        if "DiffuseColor" in textures:
            colour = _WHITE
            if spec.get("alphaMode") in ("MASK", "BLEND") or slots["DiffuseColor"][1][3] < 1:
                textures["TransparentColor"] = textures["DiffuseColor"]
        if "EmissiveColor" in used:
            glow = _WHITE if "EmissiveColor" in textures else (0.0, 0.0, 0.0, 1.0)
        shininess = (10 * (1 - roughness)) ** 2  # as Blender converts it
        material = self._output.add(
            "Material",
            name,
            "",
            *fields(Version=102, ShadingModel="Phong", MultiLayer=0),
            properties(
                ("DiffuseColor", "Color", "", "A", *colour[:3]),
                ("DiffuseFactor", "Number", "", "A", 1.0),
                ("AmbientColor", "Color", "", "A", 0.0, 0.0, 0.0),
                ("EmissiveColor", "Color", "", "A", *glow[:3]),
                ("EmissiveFactor", "Number", "", "A", 1.0),
                ("TransparentColor", "Color", "", "A", *3 * [float(colour[3] < 1)]),
                ("TransparencyFactor", "Number", "", "A", 1 - colour[3]),
                ("Opacity", "double", "Number", "", colour[3]),
                ("SpecularColor", "Color", "", "A", 0.2, 0.2, 0.2),
                ("SpecularFactor", "Number", "", "A", 0.25),
                ("Shininess", "double", "Number", "", shininess),
                ("ShininessExponent", "Number", "", "A", shininess),
                ("ReflectionFactor", "Number", "", "A", 0.0),
            ),
        )
        for slot, texture in textures.items():
            self._output.connect(texture, material, slot)
        return material, mapping

    def _texture(self, reference: Json, tint: tuple[float, ...], material: str) -> int | None:
        """A texture of the first image that can be decoded. Extensions offer others."""
        spec = self._document.item("textures", reference["index"])
        offers = (each.get("source") for each in (spec, *spec.get("extensions", {}).values()))
        videos = (self._video(image, tint, material) for image in offers if image is not None)
        if (found := next(filter(None, videos), None)) is None:
            return None
        video, file = found
        sampler = self._document.item("samplers", spec["sampler"]) if "sampler" in spec else {}
        name = file.partition(".")[0]
        texture = self._output.add(
            "Texture",
            name,
            "",
            *fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\1Texture"),
            properties(
                ("UVSet", "KString", "", "", UV_SET),
                ("UseMaterial", "bool", "", "", 1),
                ("WrapModeU", "enum", "", "", int(sampler.get("wrapS") == _CLAMPED)),
                ("WrapModeV", "enum", "", "", int(sampler.get("wrapT") == _CLAMPED)),
            ),
            *fields(Media=f"{name}\0\1Video", FileName=file, RelativeFilename=file),
        )
        self._output.connect(video, texture)
        return texture

    def _video(self, image: int, tint: tuple[float, ...], material: str) -> tuple[int, str] | None:
        """An embedded picture, and its file's name."""
        if (image, tint) not in self._videos:
            self._videos[image, tint] = None
            view = self._document.item("images", image).get("bufferView")
            if view is not None and (picture := _picture(bytes(self._document.view(view)), tint)):
                # Readers unpack it under this name, so that is plain, and differs with the content.
                stem = re.sub(r"[^A-Za-z0-9]+", "_", material)[:40].strip("_") or "texture"
                name = f"{stem}_{zlib.crc32(picture[0]):08x}"
                file = f"{name}.{picture[1]}"
                video = self._output.add(
                    "Video",
                    name,
                    "Clip",
                    *fields(Type="Clip"),
                    properties(("Path", "KString", "XRefUrl", "", file)),
                    *fields(UseMipMap=0, Filename=file, RelativeFilename=file, Content=picture[0]),
                )
                self._videos[image, tint] = video, file
        return self._videos[image, tint]


def as_srgb(linear: Floats) -> Floats:
    linear = linear.clip(0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def _surface(spec: Json) -> tuple[tuple[float, ...], Json | None, float]:
    """A material's colour and opacity, the texture that those multiply, and its roughness."""
    extensions = spec.get("extensions", {})
    if (own := extensions.get("KHR_materials_pbrSpecularGlossiness")) is not None:
        key, roughness = "diffuse", 1.0
    else:
        own = spec.get("pbrMetallicRoughness", {})
        key, roughness = "baseColor", float(np.clip(own.get("roughnessFactor", 1), 0, 1))
    colour = np.array(own.get(f"{key}Factor") or _WHITE, float).reshape(4).clip(0, 1)
    if spec.get("alphaMode") != "BLEND":
        colour[3] = 1.0
    clear = extensions.get("KHR_materials_transmission", {}).get("transmissionFactor", 0)
    colour[3] *= np.clip(1 - clear, _GLASS, 1)
    return tuple(colour.tolist()), own.get(f"{key}Texture"), roughness


def _mapping(reference: Json) -> Mapping:
    change = reference.get("extensions", {}).get("KHR_texture_transform", {})
    return Mapping(
        change.get("texCoord", reference.get("texCoord", 0)),
        tuple(change.get("scale", (1, 1))),
        change.get("rotation", 0),
        tuple(change.get("offset", (0, 0))),
    )


def _picture(encoded: bytes, tint: tuple[float, ...]) -> tuple[bytes, str] | None:
    """A PNG or a JPEG, and its suffix. A texture replaces a colour in FBX, so it takes the tint."""
    try:
        picture = Image.open(io.BytesIO(encoded), formats=_READ)
        if picture.format in _KEPT and tint == _WHITE:
            return encoded, _KEPT[picture.format]
        pixels = picture.convert("RGBA" if picture.has_transparency_data or tint[3] < 1 else "RGB")
    except (OSError, ValueError, SyntaxError, NotImplementedError, Image.DecompressionBombError):
        return None
    levels = np.arange(256) / 255
    linear = np.interp(levels, as_srgb(levels**3), levels**3)
    tables = [*(as_srgb(linear * share) for share in tint[:3]), levels * tint[3]]
    pixels = pixels.point(np.rint(255 * np.ravel(tables[: len(pixels.mode)])).astype(int).tolist())
    pixels.info.clear()
    pixels.save(converted := io.BytesIO(), "PNG", compress_level=3)
    return converted.getvalue(), "png"
