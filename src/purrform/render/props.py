"""The post, the string and the bird in OpenGL."""

from collections.abc import Sequence

import moderngl
import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.render.coats import read_texture, upload
from purrform.render.opengl import load_program, set_uniforms
from purrform.render.view import View
from purrform.stage import post as sizes
from purrform.stage.cord import cord_model, cord_pose
from purrform.stage.ground import Stage
from purrform.stage.post import Post
from purrform.stage.props import bird_model, post_model
from purrform.stage.shapes import join
from purrform.take.plan import Plan

# Capsules that stand for the bird's body and tail in shadows: two ends and a radius, in its radii.
_BIRD_SHADE = np.array([(0, 0.3, 0.4, 0, 0, -0.3, 0.85), (0, 0.2, -1.1, 0, 0.9, -2.3, 0.42)])


def bird_poses(plan: Plan, times: Floats) -> list[tuple[Floats, Floats] | None]:
    """What to give `Renderer.draw` as the bird at each time, whether or not there is one."""
    return list(zip(*plan.bird(times), strict=True)) if plan.stage.post else [None] * len(times)


class Props:
    def __init__(self, context: moderngl.Context, stage: Stage, post: Post, casters: int) -> None:
        self._stage, self._post, self._foot = stage, post, post.foot(stage)
        self._fixtures = post.capsules(stage)[:2]
        cord, twine, self._moves = cord_model(post)
        models = post_model(post), bird_model(post), ((cord, twine),)
        self._meshes = [join(mesh for mesh, _ in model) for model in models]
        whole = join(self._meshes)
        self._vertices = context.buffer(reserve=24 * len(whole.positions), dynamic=True)
        layout = [
            (self._vertices, "3f 3f", "point", "normal"),
            (context.buffer(whole.uvs.astype("f4").tobytes()), "2f", "uv"),
        ]
        indices = context.buffer(whole.triangles.astype("u4").tobytes())
        self.programs = [
            load_program(context, "prop", CASTERS=casters, PROPS=1, FINE=fine) for fine in (0, 1)
        ]
        self._base, self._rest = (context.vertex_array(p, layout, indices) for p in self.programs)
        self._pieces = [
            (
                index,
                mesh.triangles.size,
                material,
                upload(context, read_texture(material), levels=7),
            )
            for index, model in enumerate(models)
            for mesh, material in model
        ]

    def pose(
        self, bird: tuple[Floats, Floats] | None, view: View
    ) -> tuple[list[Floats], dict[str, Floats]]:
        """Move the models. Returns each one's vertices in view space, and uniforms for shadows."""
        post, stage = self._post, self._stage
        place, turn = (post.perch(stage), post.turn) if bird is None else map(np.asarray, bird)
        (lean,), (weights,) = cord_pose(post, stage, place[None], turn[None])
        bent = np.tensordot(weights, self._moves, 1)
        frames: list[tuple[Floats, Floats, Floats | float]] = [
            (self._foot, post.turn, 0.0),
            (place, turn, 0.0),
            (post.tip(stage), lean, bent),
        ]
        rows = []
        for mesh, (origin, rotation, moves) in zip(self._meshes, frames, strict=True):
            axes = quaternions.to_matrix(rotation).T
            points = view.local((mesh.positions + moves) @ axes + origin)
            rows.append(np.hstack([points, mesh.normals @ axes]))
        self._vertices.write(np.concatenate(rows, dtype="f4").tobytes())

        shade = _BIRD_SHADE * sizes.BIRD_RADIUS * post.height
        shade[:, :6] = (place + quaternions.rotate(turn, shade[:, :6].reshape(-1, 3))).reshape(
            -1, 6
        )
        capsules = np.vstack([self._fixtures, shade])
        table = np.empty((len(capsules), 2, 4))
        table[..., :3] = view.local(capsules[:, :6].reshape(-1, 2, 3))
        table[..., 3] = capsules[:, 6:] / view.unit
        base = np.append(view.local(self._foot), sizes.BASE_RADIUS * post.height / view.unit)
        return [row[:, :3] for row in rows], {"capsules": table, "base": base}

    @staticmethod
    def shade(uniforms: dict[str, Floats], key: Floats) -> Floats:
        """The x, z and radius of a circle that holds every shadow, from what `pose` gives."""
        ends, base = uniforms["capsules"].reshape(-1, 4), uniforms["base"]
        climbs = ends[:, 1].clip(0) / key[1]
        spots = np.vstack([ends[:, :3:2], ends[:, :3:2] - np.outer(climbs, key[::2])])
        middle = (spots.min(axis=0) + spots.max(axis=0)) / 2
        blur = (ends[:, 3].max() + 2 * (0.03 + 0.06 * climbs.max())) / key[1]  # as in light.glsl
        return np.append(middle, lengths(spots - middle).max() + max(blur, 1.4 * base[3]))

    def draw(self, shown: Sequence[bool]) -> None:
        """Draw some of the models, in the order that `pose` gives them."""
        first = 0
        for index, count, material, texture in self._pieces:
            if shown[index]:
                # The base comes first. Its triangles are too wide to carry a shadow's edge.
                array = self._rest if first else self._base
                texture.use(0)
                set_uniforms(array.program, tint=material.colour[:3], roughness=material.roughness)
                array.render(vertices=count, first=first)
            first += count
