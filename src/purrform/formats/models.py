"""Read a model in any format as a glTF document, so that nothing else need know the format."""

from pathlib import Path

from purrform.errors import PurrformError
from purrform.formats.folder import Folder
from purrform.formats.gltf.document import Document
from purrform.formats.gltf.reader import advice_for, parse_gltf

_MESH_SUFFIXES = (".obj", ".stl", ".ply")
MODEL_SUFFIXES = (".glb", ".gltf", ".fbx", *_MESH_SUFFIXES)
MODEL_KINDS = f"{', '.join(MODEL_SUFFIXES[:-1])} or {MODEL_SUFFIXES[-1]}"  # for messages


def read_model(path: Path, *, needs_mesh: bool = True) -> Document:
    """Read a model, with the files that it names, into one self-contained document.

    A converted document has the name of its format in `extras.purrform.source.format`. OBJ, STL
    and PLY state no unit or axes, so their coordinates are kept as they are.
    Without `needs_mesh`, an FBX may hold only bones and their animations.
    """
    folder = Folder(path)
    raw, suffix = folder.read(path), path.suffix.lower()
    # The contents come before the suffix, since a batch sends a GLB under the model's own name.
    if raw.startswith(b"glTF"):
        return parse_gltf(raw, str(path), folder)
    if suffix == ".fbx" or raw.startswith((b"Kaydara FBX", b"; FBX")):
        from purrform.formats.fbx.reader import read_fbx

        return read_fbx(raw, folder, needs_mesh=needs_mesh)
    if suffix in _MESH_SUFFIXES:
        from purrform.formats.meshes.reader import read_mesh

        return read_mesh(raw, suffix[1:], folder)
    if suffix not in MODEL_SUFFIXES and b'"asset"' not in raw:
        advice = advice_for(raw) or f"Name a {MODEL_KINDS} file, or export the model as one."
        raise PurrformError(f"{path} is not a model that Purrform can read. {advice}")
    return parse_gltf(raw, str(path), folder)
