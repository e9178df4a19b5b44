"""Keep the folders of the user's computer out of a file that they may pass on."""

import re
from typing import Any

from purrform.gltf.document import Document

_ROOT = r"(?:file:/+(?:[A-Za-z]:/)?|[A-Za-z]:[\\/]+|\\{2,}|~?/+)"
# A folder's name may hold spaces, but not at its ends, and a file's suffix ends the path.
_FOLDER = r"""(?!\s)(?:(?!\.\w{1,5}[\s,:])[^\\/'":,\n]){1,255}(?<!\s)[\\/]+"""
_FOLDERS = re.compile(rf"""(?<![^\s'"(\[=,;]){_ROOT}(?:{_FOLDER})*(?=[^\s\\/])""")


def without_folders(text: str) -> str:
    """Cut each absolute path in some text down to its last name."""
    return _FOLDERS.sub("", text)


def model_without_folders(model: Document) -> Document:
    """Exporters leave paths in images' names and in extras. Joints' names are left alone."""
    clean = model.copy()
    clean.json = _cleaned(clean.json, private=False)
    for image in clean.json.get("images", []):
        if isinstance(image, dict) and isinstance(image.get("name"), str):
            image["name"] = without_folders(image["name"])
    return clean


def _cleaned(value: Any, *, private: bool) -> Any:
    if isinstance(value, dict):
        return {
            key: each if key == "purrform" else _cleaned(each, private=private or key == "extras")
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_cleaned(each, private=private) for each in value]
    return without_folders(value) if private and isinstance(value, str) else value
