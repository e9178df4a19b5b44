"""Cut the folders of its maker's computer out of a model, so that no export can pass them on."""

import re
import zlib
from collections import Counter
from collections.abc import Collection
from urllib.parse import unquote

from purrform.gltf.document import Document
from purrform.gltf.image_metadata import without_private_metadata
from purrform.gltf.nesting import levels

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


def without_folders(text: str) -> str:
    """Cut each absolute path in some text down to its last name, or to ~ if it is a home folder."""

    def cut(text: str) -> str:
        return _PATHS.sub(lambda found: found["kept"] or "~" * bool(found["home"]), text)

    plain = text = cut(text)
    for _ in range(_MOST_ENCODINGS):
        plain = unquote(plain) if _ENCODED.search(plain) else plain
    return text if plain == text or cut(plain) == plain else cut(plain)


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


def current_name(name: str, names: Collection[str]) -> str:
    """What a node is now called, among `names`, that a map or a take knows by its full path."""
    cut = _node_name(name)
    return next((each for each in (name, _marked(cut, name), cut) if each in names), name)


def _may_hold_path(text: str) -> bool:
    return "/" in text or "\\" in text or "%" in text


def _node_name(name: str) -> str:
    is_scene_path = _SCENE_PATH.fullmatch(name) and not _ON_DISK.search(name)
    return name if is_scene_path else without_folders(name)


def _distinct(cuts: dict[str, str]) -> dict[str, str]:
    """Names that were cut to the same are told apart again."""
    counts = Counter(cuts.values())
    return {
        name: cut if cut == name or counts[cut] == 1 else _marked(cut, name)
        for name, cut in cuts.items()
    }


def _marked(cut: str, name: str) -> str:
    return f"{cut}_{zlib.crc32(ascii(name).encode()) & 0xFFFFFF:06x}"
