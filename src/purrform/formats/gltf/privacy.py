"""Remove its maker's folder names from a model's JSON and images, so that no export leaks them."""

import re
import struct
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from urllib.parse import unquote

from purrform.formats.gltf.document import Document, levels

# Looser than a path in text, since binary records put any byte before one.
_FOLDER_IN_TEXT = re.compile(r"[\\/][\w .~$&()@+',-]{3,}[\\/]|\b[A-Za-z]:[\\/]\w\w")
_WEB_ADDRESS = re.compile(r"""https?://[^\s'"<>\0]*""")
_MOST_UNPACKED = 10_000_000  # bytes of one compressed text; a longer one is dropped unread
_PNG_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"fdAT", b"IEND")
_WEBP_PIXELS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF")
_WEBP_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}  # in the first byte of VP8X
_JPEG_METADATA = (*range(0xE0, 0xF0), 0xFE)  # the markers APP0 to APP15, and COM
_JPEG_END = 0xD9
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # the others occur within a scan

# Web and Godot addresses, JSON pointers into the model, and base64 only look like paths.
_KEPT = r"""
    \b(?:(?:https?|res|uid)://|data:\w+/)[^\s'"]*
  | ^/(?:nodes|meshes|materials|cameras|scenes|skins|animations|extensions)/[\d{\[A-Z]\S*$
  | ^[A-Za-z0-9+/]{400,}=*$
"""
_HOMES = r"(?i:home|Users|Documents\ and\ Settings)"
_START = r"""(?<![^\s'"`(\[{<>=,;:|*@])"""  # where a word may begin
_DRIVE = r"[A-Za-z](?::|\|(?=/))[\\/]++"
_ROOT = rf"""
    (?i:file|smb|afp|nfs|s?ftp|ssh):[\\/]++(?:{_DRIVE})?
  | (?:{_START}(?:[\\/]++(?:[?.][\\/])?)?|(?<![A-Za-z])|(?=[A-Z]:\\)){_DRIVE}
  | {_START}(?:[\\/]*+(?:\.\.[\\/]++)++|~\w*[\\/]++|\\{{2,}}+|\\*+/++(?=[^\\/]+[\\/]))
  | (?:{_START}|(?<=[_-]))[\\/](?={_HOMES}[\\/])
"""
# A folder's name may hold spaces, but not at its ends, and a file's suffix ends the path.
_FOLDER = r"""
    (?![\s,'])(?:(?!\.[A-Za-z]\w{0,4}[\s,:])[^\\/'":,\n]|'(?=\w)|,(?=\ ?\w)){1,255}(?<!\s)[\\/]++
"""
# A user's name may hold anything. With nothing after it, it would be the path's last name.
_USER = r"""[^\\/"\n]{1,64}(?<!\s)[\\/]++|(?:[^\\/'"\n]|'(?=\w))++"""
_HOME = rf"(?:{_FOLDER})*?{_HOMES}[\\/]++(?:{_USER})"
_PATHS = re.compile(
    rf"""(?P<kept>{_KEPT})
    | (?:{_ROOT})(?:(?P<home>{_HOME})(?![^\s'"])|(?:{_HOME})?(?:{_FOLDER})*(?=[^\s\\/]))""",
    re.VERBOSE,
)
_ENCODED = re.compile("%(?:25)*(?:2F|5C|3A)", re.IGNORECASE)
_MOST_ENCODINGS = 3
# Some exporters name a node by its place in the scene, as in /Rig/Hips. These are places on a disk.
_SCENE_PATH = re.compile(r"(?:/[^\\/:%]+)+")
_ON_DISK = re.compile(
    r"(?i:/(?:home|users)/|^/(?:mnt|media|volumes|tmp|var|opt|srv|usr|run|net|nfs|private|data)/)"
    r"|^/root/|\.[A-Za-z]\w{2,4}\b"
)


def cut_private_paths(document: Document) -> None:
    """Change a document that has just been read: every key and string, and its images."""
    nodes = [node for node in document.json.get("nodes", []) if isinstance(node.get("name"), str)]
    names = _distinct({node["name"]: _node_name(node["name"]) for node in nodes})
    renamed = [names[node["name"]] for node in nodes]
    for level in levels(document.json):
        for holder in level:
            for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
                if isinstance(value, str) and _may_hold_path(value):
                    holder[key] = without_folders(value)
            if isinstance(holder, dict) and any(map(_may_hold_path, holder)):
                keys = _distinct({key: without_folders(key) for key in holder})
                entries = {keys[key]: value for key, value in holder.items()}
                holder.clear()
                holder.update(entries)
    for node, name in zip(nodes, renamed, strict=True):
        node["name"] = name

    views = {each["bufferView"] for each in document.json.get("images", []) if "bufferView" in each}
    images = {view: without_private_metadata(bytes(document.view(view))) for view in views}
    document.overwrite_views({v: data for v, data in images.items() if data != document.view(v)})


def without_private_metadata(image: bytes) -> bytes:
    """A PNG, JPEG, WebP or KTX2 without metadata that names a folder. It never grows."""
    if image.startswith(b"\x89PNG"):
        return b"".join(_png(image))
    if image.startswith(b"\xff\xd8"):
        return b"".join(_jpeg(image))
    if image.startswith(b"RIFF"):
        return _webp(image)
    return _ktx2(image) if image.startswith(b"\xabKTX 20") else image


def without_folders(text: str) -> str:
    """Cut each absolute path in some text down to its last name, or to ~ if it is a home folder."""

    def cut(text: str) -> str:
        return _PATHS.sub(lambda found: found["kept"] or "~" * bool(found["home"]), text)

    plain = text = cut(text)
    for _ in range(_MOST_ENCODINGS):
        plain = unquote(plain) if _ENCODED.search(plain) else plain
    return text if plain == text or cut(plain) == plain else cut(plain)


def current_name(name: str, names: Collection[str]) -> str:
    """What a node is now called, among `names`, that a map or a take knows by its full path."""
    cut = _node_name(name)
    return next((each for each in (name, _marked(cut, name), cut) if each in names), name)


def _distinct(cuts: dict[str, str]) -> dict[str, str]:
    """Names that were cut to the same are told apart again."""
    counts = Counter(cuts.values())
    return {
        name: cut if cut == name or counts[cut] == 1 else _marked(cut, name)
        for name, cut in cuts.items()
    }


def _marked(cut: str, name: str) -> str:
    return f"{cut}_{zlib.crc32(ascii(name).encode()) & 0xFFFFFF:06x}"


def _node_name(name: str) -> str:
    is_scene_path = _SCENE_PATH.fullmatch(name) and not _ON_DISK.search(name)
    return name if is_scene_path else without_folders(name)


def _may_hold_path(text: str) -> bool:
    return "/" in text or "\\" in text or "%" in text


def _png(image: bytes) -> Iterator[bytes]:
    at, kind = 8, b""
    yield image[:at]
    while kind != b"IEND" and at + 12 <= len(image):
        length, kind = struct.unpack_from(">I4s", image, at)
        chunk, at = image[at : at + 12 + length], at + 12 + length
        if kind in _PNG_PIXELS or not _is_private_chunk(kind, chunk[8:-4]):
            yield chunk
    yield _unless_private(image[at:])


def _is_private_chunk(kind: bytes, data: bytes) -> bool:
    keyword, _, text = data.partition(b"\0")
    if kind == b"iCCP":  # a name, and then tables of numbers
        return _names_folder(keyword)
    if kind == b"zTXt" or (kind == b"iTXt" and text.startswith(b"\1")):
        packed = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[-1]
        with suppress(zlib.error):
            text = zlib.decompressobj().decompress(packed, _MOST_UNPACKED)
        if len(text) == _MOST_UNPACKED:
            return True
    if keyword.startswith(b"Raw profile type"):  # ImageMagick's: a name, a length, then hex
        with suppress(ValueError, IndexError):
            text = bytes.fromhex(text.split(maxsplit=2)[2].decode())
    return _names_folder(keyword + b"\0" + text)


def _names_folder(block: bytes) -> bool:
    forms = (block, block.replace(b"\0", b""))  # the second is how UTF-16 reads
    texts = (_WEB_ADDRESS.sub("", unquote(form.decode(errors="replace"))) for form in forms)
    return any(map(_FOLDER_IN_TEXT.search, texts))


def _unless_private(block: bytes) -> bytes:
    return b"" if _names_folder(block) else block


def _jpeg(image: bytes) -> Iterator[bytes]:
    at = 2
    yield image[:at]
    while found := _JPEG_MARKER.search(image, at):
        yield image[at : found.start()]
        marker, at = found[0][1], found.end()
        if marker == _JPEG_END:
            yield found[0] + _unless_private(image[at:])
            return
        at += int.from_bytes(image[at : at + 2])
        segment = image[found.start() : at]
        yield _unless_private(segment) if marker in _JPEG_METADATA else segment
    yield image[at:]


def _webp(image: bytes) -> bytes:
    kept, at = bytearray(image[:12]), 12
    while at + 8 <= len(image):
        kind, length = struct.unpack_from("<4sI", image, at)
        chunk = image[at : at + 8 + length + length % 2]
        at += len(chunk)
        if kind in _WEBP_PIXELS or not _names_folder(chunk):
            kept += chunk
        elif kept[12:16] == b"VP8X" and len(kept) > 20:
            kept[20] &= ~_WEBP_FLAGS.get(kind, 0)
    if len(kept) >= at or len(image) < 12:
        return image
    struct.pack_into("<I", kept, 4, len(kept) - 8)
    return bytes(kept)


def _ktx2(image: bytes) -> bytes:
    """Blank private values where they lie, since the header holds offsets into the file."""
    at, length = (int.from_bytes(image[n : n + 4], "little") for n in (56, 60))
    blanked, end = bytearray(image), min(at + length, len(image))
    while at + 4 <= end:
        size = int.from_bytes(image[at : at + 4], "little")
        key, nul, value = image[at + 4 : at + 4 + size].partition(b"\0")
        if _names_folder(value):
            start = at + 4 + len(key + nul)
            blanked[start : start + len(value)] = b" " * (len(value) - 1) + b"\0"
        at += 4 + size + -size % 4
    return bytes(blanked)
