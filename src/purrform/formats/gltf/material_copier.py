"""Copy materials from one document to another, whole, with their textures and extensions."""

import copy
from typing import Any

from purrform.formats.gltf.document import Document, Json, levels


class MaterialCopier:
    """Copies each material, texture, sampler and image once, when it is first needed."""

    def __init__(self, source: Document, target: Document) -> None:
        self._source, self._target = source, target
        self._copies: dict[tuple[str, int], int] = {}

    def index(self, material: int) -> int:
        """The place in the target of one of the source's materials."""
        return self._copied("materials", material)

    def _copied(self, kind: str, index: int) -> int:
        if (kind, index) not in self._copies:
            item = copy.deepcopy(self._source.item(kind, index))
            item.pop("extras", None)
            for holder in [each for level in levels(item) for each in level]:
                if isinstance(holder, dict):
                    self._relink(kind, holder)
            self._copies[kind, index] = self._target.add(kind, item)
        return self._copies[kind, index]

    def _relink(self, kind: str, holder: Json) -> None:
        """Point one object of a copy at the target's lists."""
        links = {
            "materials": {"index": "textures"},
            "textures": {"source": "images", "sampler": "samplers"},
        }
        for key, listed in links.get(kind, {}).items():
            if key in holder:
                holder[key] = self._copied(listed, holder[key])
        if kind == "images" and "bufferView" in holder:
            holder["bufferView"] = self._target.add_view(self._source.view(holder["bufferView"]))
        for name in holder.get("extensions", {}):
            self._declare("extensionsUsed", name)
            if name in self._source.json.get("extensionsRequired", []):
                self._declare("extensionsRequired", name)

    def _declare(self, key: str, name: Any) -> None:
        if name not in (names := self._target.json.setdefault(key, [])):
            names.append(name)
