"""The post, its string and the bird in OpenGL."""

import moderngl
import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats, Ints
from purrform.geometry.curves import lengths
from purrform.playback.plan import Plan
from purrform.render.camera import ViewSpace
from purrform.render.materials import read_texture, upload
from purrform.render.opengl import load_program, set_uniforms
from purrform.stage import stage as sizes
from purrform.stage.props import bird_model, cord_model, cord_pose, join, post_model
from purrform.stage.stage import Post, Stage

# Capsules that stand for the bird's body and tail in shadows: two ends and a radius, in its radii.
_BIRD_SHADE = np.array([(0, 0.3, 0.4, 0, 0, -0.3, 0.85), (0, 0.2, -1.1, 0, 0.9, -2.3, 0.42)])
_SHINY = 0.5  # the roughness below which a highlight is too small to be lit at vertices
_WIDE = 0.04  # heights of the post: a triangle that is longer cannot carry a shadow's edge
_PATCH = 300  # corners of triangles, about a turn of a lathe or of the rope
_CORD = 2  # its place among the models


def bird_poses(plan: Plan, times: Floats) -> list[tuple[Floats, Floats] | None]:
    """What to give `Renderer.draw` as the bird at each time, whether or not there is one."""
    return list(zip(*plan.bird(times), strict=True)) if plan.stage.post else [None] * len(times)


class Props:
    def __init__(self, context: moderngl.Context, stage: Stage, post: Post, **lights: int) -> None:
        """`lights` are the constants of `light.glsl`."""
        self._stage, self._post, self._foot = stage, post, post.foot(stage)
        self._fixtures = post.capsules(stage)[:2]
        self._cord, twine, self._moves = cord_model(post)
        models = post_model(post), bird_model(post), ((self._cord, twine),)
        pieces = [(index, *piece) for index, model in enumerate(models) for piece in model]
        whole = join(mesh for _, mesh, _ in pieces)
        counts = [len(mesh.positions) for _, mesh, _ in pieces]
        looks = [(*paint.colour[:3], paint.roughness) for _, _, paint in pieces]
        details = np.hstack([whole.normals, whole.uvs, np.repeat(looks, counts, 0)], dtype="f4")
        self._points = context.buffer(whole.positions.astype("f4").tobytes(), dynamic=True)
        layout = [
            (self._points, "3f", "own_point"),
            (context.buffer(details.tobytes()), "3f 2f 4f", "own_normal", "uv", "paint"),
        ]

        # One batch for each model, way of lighting and texture.
        batches: dict[tuple[int, bool, bytes | None], list[Ints]] = {}
        self._textures: dict[bytes | None, moderngl.Texture] = {}
        for (index, mesh, paint), start in zip(pieces, np.cumsum([0, *counts]), strict=False):
            fine = np.full(len(mesh.triangles), paint.roughness >= _SHINY)
            if not start:  # the base, on which the others' shadows fall
                corners = mesh.positions[mesh.triangles]
                fine = lengths(corners - np.roll(corners, 1, 1)).max(1) < _WIDE * post.height
            for kind in np.unique(fine).tolist():
                own = mesh.triangles[fine == kind] + start
                batches.setdefault((index, kind, paint.texture), []).append(own)
            if paint.texture not in self._textures:
                self._textures[paint.texture] = upload(context, read_texture(paint), levels=7)
        programs = {
            (fine, textured): load_program(context, "prop", **lights, FINE=fine, TEXTURED=textured)
            for fine, textured in ((0, 1), (1, 0), (1, 1))
        }
        self.programs = list(programs.values())
        self._frames = np.zeros((3, 4, 4))
        self._batches = []
        for (index, kind, texture), triangles in batches.items():
            program = programs[kind, not kind or texture is not None]
            indices = context.buffer(np.vstack(triangles).astype("u4").tobytes())
            array = context.vertex_array(program, layout, indices, skip_errors=True)
            self._batches.append((index, array, self._textures[texture]))

        # The corners of a box round each few triangles of the rigid models.
        self._boxes = []
        for model in models[:_CORD]:
            mesh = join(mesh for mesh, _ in model)
            corners = mesh.positions[mesh.triangles.ravel()]
            starts = np.arange(0, len(corners), _PATCH)
            low, high = (
                each.reduceat(corners, starts)[:, None] for each in (np.minimum, np.maximum)
            )
            self._boxes.append(
                np.where(np.indices((2, 2, 2)).reshape(3, 8).T, low, high).reshape(-1, 3)
            )

    def pose(
        self, bird: tuple[Floats, Floats] | None, view: ViewSpace
    ) -> tuple[list[Floats], dict[str, Floats]]:
        """Move the models. Returns points round patches of each, (n, k, 3), and uniforms."""
        post, stage = self._post, self._stage
        place, turn = (post.perch(stage), post.turn) if bird is None else map(np.asarray, bird)
        (lean,), (weights,) = cord_pose(post, stage, place[None], turn[None])
        bent = self._cord.positions + np.tensordot(weights, self._moves, 1)
        self._points.write(bent.astype("f4").tobytes(), self._points.size - 12 * len(bent))
        self._frames = frames = np.zeros((3, 4, 4))  # each model's axes and origin, as rows
        turns = quaternions.to_matrix(np.array([post.turn, turn, lean]))
        frames[:, :3, :3] = turns.swapaxes(1, 2) / view.unit
        frames[:, 3, :3] = view.local([self._foot, place, post.tip(stage)])
        patches = [
            (points @ frame[:3, :3] + frame[3, :3]).reshape(-1, count, 3)
            for points, frame, count in zip(
                (*self._boxes, bent), frames, (8, 8, len(bent)), strict=True
            )
        ]

        shade = _BIRD_SHADE * sizes.BIRD_RADIUS * post.height
        shade[:, :6] = (place + shade[:, :6].reshape(-1, 3) @ turns[1].T).reshape(-1, 6)
        capsules = np.vstack([self._fixtures, shade])
        table = np.empty((len(capsules), 2, 4))
        table[..., :3] = view.local(capsules[:, :6].reshape(-1, 2, 3))
        table[..., 3] = capsules[:, 6:] / view.unit
        base = np.append(frames[0, 3, :3], sizes.BASE_RADIUS * post.height / view.unit)
        return patches, {"capsules": table, "base": base}

    @staticmethod
    def shade(uniforms: dict[str, Floats], key: Floats) -> Floats:
        """The x, z and radius of a circle that holds every shadow, from what `pose` gives."""
        ends, base = uniforms["capsules"].reshape(-1, 4), uniforms["base"]
        climbs = ends[:, 1].clip(0) / key[1]
        spots = np.vstack([ends[:, :3:2], ends[:, :3:2] - np.outer(climbs, key[::2])])
        middle = (spots.min(axis=0) + spots.max(axis=0)) / 2
        blur = (ends[:, 3].max() + 2 * (0.03 + 0.06 * climbs.max())) / key[1]  # as in light.glsl
        return np.append(middle, lengths(spots - middle).max() + max(blur, 1.4 * base[3]))

    def draw(self, shown: list[bool]) -> None:
        """Draw some of the models, in the order that `pose` gives them."""
        for index, array, texture in self._batches:
            if shown[index]:
                texture.use(0)
                set_uniforms(array.program, frame=self._frames[index].T)
                array.render()
