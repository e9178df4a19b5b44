"""The glTF document of a mesh that is bound to an armature, and the armature read back from it."""

import copy
import json
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from purrform.errors import unused_name
from purrform.formats.gltf.bare_mesh import Attributes, BareMesh, Primitive
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document, Json
from purrform.formats.gltf.nodes import decompose, read_tree
from purrform.formats.gltf.primitives import write_weights
from purrform.geometry.arrays import Floats, Ints
from purrform.rig.anatomy_map import indexed_map, map_in, named_map, with_map
from purrform.rig.autorig.armature import Armature
from purrform.species.catalogue import species_names

PLINTH = "plinth_removed"  # in our extras, if the mesh stood on one
_KEPT = ("asset", "extras", "materials", "textures", "samplers", "images")
_KEPT_EXTENSIONS = ("KHR_materials_variants", "KHR_xmp_json_ld")  # of the document as a whole
_AXES = {"up": [0, 1, 0], "forward": [0, 0, 1]}
_PLAIN = {"baseColorFactor": [0.6, 0.6, 0.6, 1], "metallicFactor": 0, "roughnessFactor": 0.9}
_SIDEWAYS = 0.9  # the cosine from the animal's left beyond which a bone cannot hinge about that


class Weights(NamedTuple):
    joints: Ints  # (vertices, 4)
    shares: Floats  # (vertices, 4), in any proportion


def rigged_document(
    mesh: BareMesh, armature: Armature, weights: Weights, fitted: Floats | None = None
) -> Document:
    """Mesh and armature must stand upright and face +Z. The first nodes are the joints, in order.

    It is built afresh, so binding a mesh again leaves no old data behind. `fitted` is where the
    joints were first put, if someone has moved them since.
    """
    model = mesh.model
    kept = {key: copy.deepcopy(model.json[key]) for key in _KEPT if key in model.json}
    document = Document(kept, model.name)
    for image in kept.get("images", []):
        image["bufferView"] = document.add_view(bytes(model.view(image["bufferView"])))
    _add_joints(document, armature)
    tops = [0, *_add_meshes(document, mesh, weights, set(armature.names))]
    document.json |= {"scenes": [{"nodes": tops}], "scene": 0}
    _keep_extensions(document, model)
    document = with_map(document, _AXES | indexed_map(armature.anatomy, model.name, document))
    document.json["extras"]["purrform"]["armature"] = {
        "species": armature.species,
        "ends": armature.ends.tolist(),
        "fitted": None if fitted is None else fitted.tolist(),
        "cut": mesh.is_cut,
    }
    return document


def armature_of(document: Document) -> Armature | None:
    """The armature of a model that Purrform rigged, in the space of its vertices. Else None."""
    if (species := fitted_species(document)) is None:
        return None
    with document.distrusted():
        skin, tree = document.item("skins", 0), read_tree(document)
        slots = {node: slot for slot, node in enumerate(skin["joints"])}
        unbind = document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        anatomy = named_map(document, map_in(document))
        armature = Armature(
            names=tuple(str(document.item("nodes", node).get("name")) for node in slots),
            parents=np.array([slots.get(tree.parents[node], -1) for node in slots]),
            ends=np.array(_record(document)["ends"], int),
            positions=np.linalg.inv(unbind.astype(float))[:, :3, 3],
            axes=np.eye(3),
            anatomy={part: joints for part, joints in anatomy.items() if part not in _AXES},
            species=species,
        )
    return armature if _is_whole(armature) else None


def fitted_species(document: Document) -> str | None:
    """The species that Purrform rigged a model as, if it did."""
    species = _record(document).get("species")
    return species if isinstance(species, str) and species in species_names() else None


def is_corrected(document: Document) -> bool:
    """Whether someone has moved the joints that Purrform fitted."""
    return fitted_positions(document) is not None


def fitted_positions(document: Document) -> Floats | None:
    """Where Purrform put the joints, (joints, 3), if someone has moved them since."""
    record = _record(document)
    with suppress(KeyError, TypeError, ValueError, OverflowError):
        return np.array(record["fitted"], float).reshape(len(record["ends"]), 3)
    return None


def rigging_notes(document: Document, name: str) -> tuple[str, ...]:
    """What a user should know of a model that Purrform rigged, until they correct or animate it."""
    if (
        fitted_species(document) is None
        or is_corrected(document)
        or document.json.get("animations")
    ):
        return ()
    plinth = " What it stood on is left out." * (PLINTH in document.json["extras"]["purrform"])
    rigged = (
        f"{name} was rigged automatically, since its mesh had no skeleton.{plinth} If a joint is "
        "misplaced, press Adjust joints in the studio's Animal tool."
    )
    cut = f"Limbs of {name} were fused together, and were cut apart. That may leave a hole."
    return (rigged, cut) if _record(document).get("cut") is True else (rigged,)


def _record(document: Document) -> Json:
    found: Any = document.json
    for key in ("extras", "purrform", "armature"):
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else {}


def _is_whole(armature: Armature) -> bool:
    """Another program may have changed the skeleton, and kept our extras."""
    names, count = set(armature.names), len(armature.names)
    lefts, rights = ({n[:-2] for n in names if n.endswith(side)} for side in ("_L", "_R"))
    return bool(
        len(names) == len(armature.positions) == count
        and lefts == rights
        and armature.ends.shape == (count,)
        and 0 <= armature.ends.max() < count
        and (armature.parents < np.arange(count)).all()
        and (armature.parents[1:] >= 0).all()
        and np.isfinite(armature.positions).all()
    )


def _add_joints(document: Document, armature: Armature) -> None:
    frames = _frames(armature)
    for joint, (name, parent) in enumerate(zip(armature.names, armature.parents, strict=True)):
        local = frames[joint] if parent < 0 else np.linalg.inv(frames[parent]) @ frames[joint]
        translation, rotation, _ = decompose(local)
        node = {"name": name, "translation": translation.tolist(), "rotation": rotation.tolist()}
        document.add("nodes", node)
        if parent >= 0:
            document.json["nodes"][parent].setdefault("children", []).append(joint)
    unbind = np.linalg.inv(frames)
    unbind[:, 3] = (0, 0, 0, 1)
    skin = {"name": "Armature", "joints": list(range(len(frames))), "skeleton": 0}
    document.add("skins", skin | {"inverseBindMatrices": document.add_accessor(unbind.mT)})


def _frames(armature: Armature) -> Floats:
    """Each joint's matrix. Y runs along its bone, and X to the animal's left, as a hinge does."""
    frames = np.tile(np.eye(4), (len(armature.names), 1, 1))
    frames[:, :3, 3] = armature.positions
    for joint, (end, parent) in enumerate(zip(armature.ends, armature.parents, strict=True)):
        along = armature.positions[end] - armature.positions[joint]
        if end >= 0 and along.any():
            y = along / np.linalg.norm(along)
            z = np.cross((1, 0, 0) if abs(y[0]) < _SIDEWAYS else (0, np.sign(y[0]), 0), y)
            z /= np.linalg.norm(z)
            frames[joint, :3, :3] = np.column_stack([np.cross(y, z), y, z])
        elif parent >= 0:
            frames[joint, :3, :3] = frames[parent, :3, :3]
    return frames


def _add_meshes(
    document: Document, mesh: BareMesh, weights: Weights, joints: set[str]
) -> list[int]:
    """Add a skinned node for each that showed a mesh, and return those."""
    model, nodes = mesh.model, []
    spans = map(slice, mesh.starts, mesh.starts[1:])
    for node, own in groupby(zip(mesh.primitives, spans, strict=True), lambda each: each[0].node):
        shown = model.item("nodes", node)
        spec = _only(model.item("meshes", shown["mesh"]), "name", "weights", "extras")
        spec["primitives"] = [
            _add_primitive(document, each, Weights(weights.joints[span], weights.shares[span]))
            for each, span in own
        ]
        holder = _only(shown, "name", "weights", "extras")
        if holder.get("name") in joints:  # or maps and animations could not name the joint
            holder["name"] = unused_name(holder["name"], joints)
        holder |= {"mesh": document.add("meshes", spec), "skin": 0}
        nodes.append(document.add("nodes", holder))
    return nodes


def _add_primitive(document: Document, primitive: Primitive, weights: Weights) -> Json:
    def stored(attributes: Attributes) -> Json:
        return {
            name: document.add_accessor(
                np.nan_to_num(values, posinf=0, neginf=0),
                target=VERTEX_DATA,
                bounds=name == "POSITION",
            )
            for name, values in attributes.items()
            if not name.startswith(("JOINTS_", "WEIGHTS_"))
        }

    spec = _only(primitive.spec, "extras") | {"attributes": stored(primitive.attributes)}
    write_weights(document, spec["attributes"], weights.joints, weights.shares.astype(float))
    if primitive.targets:
        spec["targets"] = [stored(target) for target in primitive.targets]
    if extensions := _only(primitive.spec.get("extensions", {}), *_KEPT_EXTENSIONS):
        spec["extensions"] = extensions
    width = "u2" if len(weights.joints) < 2**16 else "u4"
    corners = primitive.triangles.astype(width).ravel()
    spec["indices"] = document.add_accessor(corners, target=INDEX_DATA)
    spec["material"] = _material(document, primitive)
    if primitive.double_sided:
        document.item("materials", spec["material"])["doubleSided"] = True
    return spec


def _material(document: Document, primitive: Primitive) -> int:
    """Its own, or else a plain one, since glTF's default is a metal that viewers draw dark."""
    if "material" in primitive.spec:
        own: int = primitive.spec["material"]
        return own
    is_painted = "COLOR_0" in primitive.attributes
    name, surface = "plain", _PLAIN
    if is_painted:
        name, surface = "painted", _PLAIN | {"baseColorFactor": [1, 1, 1, 1]}
    for index, each in enumerate(document.json.get("materials", [])):
        if (each.get("name"), each.get("pbrMetallicRoughness")) == (name, surface):
            return index
    return document.add("materials", {"name": name, "pbrMetallicRoughness": copy.deepcopy(surface)})


def _keep_extensions(document: Document, model: Document) -> None:
    if extensions := _only(model.json.get("extensions", {}), *_KEPT_EXTENSIONS):
        document.json["extensions"] = extensions
    text = json.dumps(document.json)
    for key in ("extensionsUsed", "extensionsRequired"):
        if used := [name for name in model.json.get(key, []) if f'"{name}":' in text]:
            document.json[key] = used


def _only(spec: Json, *keys: str) -> Json:
    return {key: copy.deepcopy(spec[key]) for key in keys if key in spec}
