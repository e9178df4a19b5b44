"""The post, the string and the bird in OpenGL."""

import moderngl
import numpy as np

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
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
        self.program = load_program(context, "prop", CASTERS=casters, PROPS=1)
        self._array = context.vertex_array(
            self.program,
            [
                (self._vertices, "3f 3f", "point", "normal"),
                (context.buffer(whole.uvs.astype("f4").tobytes()), "2f", "uv"),
            ],
            context.buffer(whole.triangles.astype("u4").tobytes()),
        )
        self._pieces = [
            (mesh.triangles.size, material, upload(context, read_texture(material), levels=7))
            for model in models
            for mesh, material in model
        ]

    def pose(
        self, bird: tuple[Floats, Floats] | None, view: View
    ) -> tuple[Floats, dict[str, Floats]]:
        """Move the meshes. Returns their vertices in view space, and uniforms for their shadows."""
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
        vertices = np.concatenate(rows)
        self._vertices.write(vertices.astype("f4").tobytes())

        shade = _BIRD_SHADE * sizes.BIRD_RADIUS * post.height
        shade[:, :6] = (place + quaternions.rotate(turn, shade[:, :6].reshape(-1, 3))).reshape(
            -1, 6
        )
        capsules = np.vstack([self._fixtures, shade])
        table = np.empty((len(capsules), 2, 4))
        table[..., :3] = view.local(capsules[:, :6].reshape(-1, 2, 3))
        table[..., 3] = capsules[:, 6:] / view.unit
        base = np.append(view.local(self._foot), sizes.BASE_RADIUS * post.height / view.unit)
        return vertices[:, :3], {"capsules": table, "base": base}

    def draw(self) -> None:
        first = 0
        for count, material, texture in self._pieces:
            texture.use(0)
            set_uniforms(self.program, tint=material.colour[:3], roughness=material.roughness)
            self._array.render(vertices=count, first=first)
            first += count
