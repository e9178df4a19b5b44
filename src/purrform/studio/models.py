"""The models that a page draws, as GLBs: the animal, its bare mesh, the post and the ground."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from purrform.errors import PurrformError
from purrform.export.scenery import SceneBuilder, add_props
from purrform.formats.gltf.document import INDEX_DATA, VERTEX_DATA, Document
from purrform.formats.gltf.writer import glb_pieces
from purrform.rig.model import Part, Rig
from purrform.stage.ground import PLAIN, Ground
from purrform.stage.stage import Post, Stage
from purrform.studio.animals.fitted_joints import required_fit
from purrform.studio.grounds.state import key_of
from purrform.studio.session import Session

GLB = "model/gltf-binary"
_TILE = 5000  # triangles of a ground


def model_routes(session: Session) -> list[Route]:
    def serve(make: Callable[[Rig], bytes], _: Request) -> Response:
        if not session.ready.is_set():
            return PlainTextResponse("The engine is starting. Try again in a moment.", 503)
        try:
            return Response(make(session.now.take.rig), media_type=GLB)
        except PurrformError as error:
            return PlainTextResponse(str(error), 400)

    def serve_ground(request: Request) -> Response:
        ground = session.now.take.stage.ground if session.ready.is_set() else None
        if ground is None or key_of(ground) != request.query_params.get("key"):
            return PlainTextResponse("The take no longer has that ground.", 404)
        return Response(ground_glb(ground), media_type=GLB)

    return [
        Route("/models/ground.glb", serve_ground),
        Route("/models/animal.glb", partial(serve, animal_glb)),
        Route("/models/mesh.glb", partial(serve, mesh_glb)),
        Route("/models/post.glb", _post),
    ]


def _post(request: Request) -> Response:
    """Serve the post. The page gives its sizes, so that it matches the State on show."""
    try:
        sizes = {name: float(request.query_params[name]) for name in ("height", "arm", "string")}
        return Response(post_glb(Post(0.0, 0.0, **sizes)), media_type=GLB)
    except PurrformError as error:
        return PlainTextResponse(str(error), 400)
    except (KeyError, ValueError):
        return PlainTextResponse("Give the post's height, arm and string, in metres.", 400)


def animal_glb(rig: Rig) -> bytes:
    """Its skin, on joints in the skeleton's order and with no axes of their own.

    So a Motion's rotations are the nodes' rotations, and its shifts add to their translations.
    """
    document, skeleton = Document(), rig.skeleton
    for offset, parent in zip(skeleton.offsets, skeleton.parents.tolist(), strict=True):
        joint = document.add("nodes", {"translation": offset.tolist()})
        if parent >= 0:
            document.item("nodes", parent).setdefault("children", []).append(joint)
    joints = list(range(len(skeleton.names)))
    unbind = np.tile(np.eye(4), (len(joints), 1, 1))
    unbind[:, 3, :3] = -skeleton.rest  # glTF stores columns first
    skin = {"joints": joints, "inverseBindMatrices": document.add_accessor(unbind)}

    builder, primitives = SceneBuilder(document), []
    for part in map(_faceted, rig.parts):
        primitive = builder.primitive(part, part.material)
        slots = np.where(part.weights > 0, part.joints, 0).astype("u2")
        for name, values in (("JOINTS_0", slots), ("WEIGHTS_0", part.weights)):
            primitive["attributes"][name] = document.add_accessor(values, target=VERTEX_DATA)
        primitives.append(primitive)
    mesh = document.add("meshes", {"primitives": primitives})
    body = document.add("nodes", {"mesh": mesh, "skin": document.add("skins", skin)})
    return _glb(document, [0, body])


def _faceted(part: Part) -> Part:
    """Give a flat-shaded part three vertices for each triangle, since the page lights vertices."""
    if not part.faceted:
        return part
    corners = part.triangles.ravel()
    a, b, c = part.positions[part.triangles.T]
    normals = np.cross(b - a, c - a)
    normals[~normals.any(axis=1), 1] = 1.0  # it has no area
    normals = np.repeat(normals / np.linalg.norm(normals, axis=1, keepdims=True), 3, axis=0)
    return replace(part.select(corners, np.arange(len(corners)).reshape(-1, 3)), normals=normals)


def mesh_glb(rig: Rig) -> bytes:
    """The shape of a mesh that Purrform rigged, as it was modelled, where its fitted joints are."""
    document, fit = Document(), required_fit(rig)
    points = document.add_accessor(fit.shown(fit.mesh.points), target=VERTEX_DATA, bounds=True)
    corners = document.add_accessor(fit.mesh.triangles.astype("u4").ravel(), target=INDEX_DATA)
    primitive = {"attributes": {"POSITION": points}, "indices": corners}
    mesh = document.add("meshes", {"primitives": [primitive]})
    return _glb(document, [document.add("nodes", {"mesh": mesh})])


def ground_glb(ground: Ground) -> bytes:
    """From the origin to 1 along its longest side, so that it serves at any scale."""
    document, (least, most) = Document(), ground.bounds
    builder, primitives = SceneBuilder(document), []
    for part in (tile for whole in ground.parts() for tile in _tiles(whole)):
        placed = replace(part, positions=(part.positions - least) / (most - least).max())
        primitives.append(builder.primitive(placed, part.material))
        if part.material == PLAIN:
            document.item("materials", primitives[-1]["material"])["extras"] = {"plain": True}
    mesh = document.add("meshes", {"primitives": primitives})
    return _glb(document, [document.add("nodes", {"mesh": mesh})])


def _tiles(part: Part) -> Iterator[Part]:
    """A large part in compact pieces, so that the page can skip those that are out of view."""
    if len(part.triangles) <= _TILE:
        yield part
        return
    places = part.positions[part.triangles[:, 0]]
    order = places[:, np.ptp(places, axis=0).argmax()].argsort()
    for half in np.array_split(part.triangles[order], 2):
        used = np.bincount(half.ravel(), minlength=len(part.positions)) > 0
        yield from _tiles(part.select(used, (used.cumsum() - 1)[half]))


def post_glb(post: Post) -> bytes:
    """Three nodes, at rest on a level floor: the post, the string and the bird."""
    document, floor = Document(), Stage()
    nodes, _ = add_props(
        SceneBuilder(document), floor, post, post.perch(floor)[None], post.turn[None]
    )
    return _glb(document, nodes)


def _glb(document: Document, nodes: list[int]) -> bytes:
    document.json["scene"] = document.add("scenes", {"nodes": nodes})
    return b"".join(glb_pieces(document))
