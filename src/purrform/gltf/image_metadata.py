"""Drop the blocks of an image's metadata that name a folder. No pixel is decoded or changed."""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

# Looser than a path in text, since binary records put any byte before one.
_FOLDER = re.compile(r"[\\/][\w .~$&()@+',-]{3,}[\\/]|\b[A-Za-z]:[\\/]\w\w")
_WEB_ADDRESS = re.compile(r"""https?://[^\s'"<>\0]*""")
_MOST_UNPACKED = 10_000_000  # bytes of one compressed text; a longer one is dropped unread
_PNG_PIXELS = (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"fdAT", b"IEND")
_WEBP_PIXELS = (b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ANIM", b"ANMF")
_WEBP_FLAGS = {b"ICCP": 0x20, b"EXIF": 0x08, b"XMP ": 0x04}  # in the first byte of VP8X
_JPEG_METADATA = (*range(0xE0, 0xF0), 0xFE)  # the markers APP0 to APP15, and COM
_JPEG_END = 0xD9
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # the others occur within a scan


def without_private_metadata(image: bytes) -> bytes:
    """A PNG, JPEG, WebP or KTX2, which never grows. Any other image is returned as it is."""
    if image.startswith(b"\x89PNG"):
        return b"".join(_png(image))
    if image.startswith(b"\xff\xd8"):
        return b"".join(_jpeg(image))
    if image.startswith(b"RIFF"):
        return _webp(image)
    return _ktx2(image) if image.startswith(b"\xabKTX 20") else image


def _names_folder(block: bytes) -> bool:
    forms = (block, block.replace(b"\0", b""))  # the second is how UTF-16 reads
    texts = (_WEB_ADDRESS.sub("", unquote(form.decode(errors="replace"))) for form in forms)
    return any(map(_FOLDER.search, texts))


def _unless_private(block: bytes) -> bytes:
    return b"" if _names_folder(block) else block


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
    """Its header holds offsets into the file, so a value is blanked where it lies."""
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
