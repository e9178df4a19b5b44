"""Move a model's images into its document, in formats that glTF has."""

import base64
import io
import warnings
from urllib.parse import unquote, unquote_to_bytes

from purrform.errors import LARGEST_SIDE, listed
from purrform.formats.folder import MAX_BYTES, Folder, TooLarge, last_name, too_large
from purrform.formats.gltf.document import Document

_MISSING = "purrformMissing"  # in a stand-in image's extras, the file that it replaces
_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8": "image/jpeg",
    b"RIFF": "image/webp",
    b"\xabKTX": "image/ktx2",
}
_OF_EXTENSIONS = ("image/avif", "image/vnd-ms.dds")  # kept as they are, if the model says so
_CONVERTED = ("BMP", "TIFF", "PSD", "DDS", "GIF", "TGA")  # TGA has no signature, so it is last


def embed_images(document: Document, folder: Folder | None) -> None:
    """Embed each image that has a URI. One that cannot be read gets a stand-in."""
    for index, image in enumerate(document.json.get("images", [])):
        if "uri" not in image:
            continue
        uri = image.pop("uri")
        if uri.startswith("data:"):
            file, encoded = "an embedded image", data_of(uri)
        else:
            path = folder and (folder.find(unquote(uri)) or folder.find(uri))
            file, encoded = last_name(unquote(uri)), folder.read(path) if folder and path else b""
        set_image(document, index, file, encoded)


def set_image(document: Document, index: int, file: str, encoded: bytes) -> bool:
    """Give an image the contents of a file, or else a stand-in. Returns whether it was sound."""
    image = document.item("images", index)
    kind = next((k for magic, k in _TYPES.items() if encoded.startswith(magic)), None)
    if kind is None and image.get("mimeType") in _OF_EXTENSIONS:
        kind = image["mimeType"]
    elif kind is None:
        kind, encoded = "image/png", encoded and _as_png(encoded, f"{file}, in {document.name},")
    if not (is_sound := bool(encoded)):
        kind = "image/webp" if file.lower().endswith(".webp") else "image/png"
        encoded = _stand_in(document, index, kind)
        extras = image.get("extras")
        image["extras"] = (extras if isinstance(extras, dict) else {}) | {_MISSING: file[:100]}
    image.update(mimeType=kind, bufferView=document.add_view(encoded))
    if document.size > MAX_BYTES:
        raise too_large(document.name)
    return is_sound


def data_of(uri: str) -> bytes:
    """The contents of a data URI."""
    head, _, body = uri.partition(",")
    return base64.b64decode(body) if head.endswith(";base64") else unquote_to_bytes(body)


def missing_textures(document: Document) -> tuple[str, ...]:
    """A note, if any of a model's images could not be read and has a stand-in."""
    extras = [image.get("extras") for image in document.json.get("images", [])]
    lost = [repr(each[_MISSING]) for each in extras if isinstance(each, dict) and _MISSING in each]
    if not lost:
        return ()
    return (
        f"Plain colour stands in for missing or unreadable textures: {listed(lost, 3)}. Keep them "
        "in the model's own folder, or export the model as one .glb file.",
    )


def _as_png(encoded: bytes, label: str) -> bytes:
    """A picture as a PNG with no metadata, or nothing if it cannot be read."""
    from PIL import Image

    too_wide = TooLarge(f"{label} is over the limit of {LARGEST_SIDE:,} pixels a side. Shrink it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(encoded), formats=_CONVERTED)
            if max(picture.size) > LARGEST_SIDE:
                raise too_wide
            pixels = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    except Image.DecompressionBombError:
        raise too_wide from None
    except (TooLarge, MemoryError):
        raise
    except Exception:  # Pillow's decoders raise many kinds of error on a damaged file
        return b""
    pixels.info.clear()
    pixels.save(converted := io.BytesIO(), "PNG", compress_level=1)
    return converted.getvalue()


def _stand_in(document: Document, index: int, kind: str) -> bytes:
    """One pixel that leaves a material as it would be without the image."""
    from PIL import Image

    colour = (255, 255, 255)
    for material in document.json.get("materials", []):
        for slot, neutral in (("normalTexture", (128, 128, 255)), ("emissiveTexture", (0, 0, 0))):
            if slot in material:
                texture = document.item("textures", material[slot]["index"])
                colour = neutral if texture.get("source") == index else colour
    Image.new("RGB", (1, 1), colour).save(encoded := io.BytesIO(), kind.partition("/")[2])
    return encoded.getvalue()
