"""What Purrform keeps in a model, under `extras.purrform` at the top of its JSON."""

from typing import Any

from purrform.formats.gltf.document import Document


def own_extra(document: Document, name: str) -> Any:
    """One entry, unchecked, or None."""
    found: Any = document.json
    for key in ("extras", "purrform", name):
        found = found.get(key) if isinstance(found, dict) else None
    return found


def with_own_extra(document: Document, name: str, value: Any) -> Document:
    """A copy with one entry set. Extras that are not an object move into one."""
    twin = document.copy()
    place = twin.json
    for key in ("extras", "purrform"):
        if not isinstance(place.setdefault(key, {}), dict):
            place[key] = {"value": place[key]}
        place = place[key]
    place[name] = value
    return twin
