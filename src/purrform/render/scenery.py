"""The floor, the backdrop, the blocks, the post and the bird in OpenGL."""

import math
from collections.abc import Sequence
from functools import partial

import moderngl
import numpy as np
from scipy import ndimage

from purrform.geometry import quaternions
from purrform.geometry.arrays import Floats
from purrform.geometry.curves import lengths
from purrform.geometry.vec_quat import in_plan
from purrform.playback.plan import Plan
from purrform.render.camera import ViewSpace
from purrform.render.materials import read_texture, upload
from purrform.render.opengl import load_program, screen_triangle, set_uniforms
from purrform.stage import stage as sizes
from purrform.stage.ground import is_plain
from purrform.stage.props import bird_model, cord_model, cord_pose, join, post_model
from purrform.stage.stage import Block, Post, Stage

_MOST_CASTERS = 12  # the nearest blocks cast shadows, each at a cost to every pixel
_WASH_UNIT = 4  # the texture unit after those of the shadows
_BOARD = np.array([0.62, 5.0])  # width and length in hip heights
REPEAT = 64  # boards each way before the pattern comes round again; a power of two
_GRAIN_SIZE = (512, 1024)  # enlarged beforehand, which is cheaper than filtering every pixel
_BOARD_HEADING = 0.5  # radians; askew, so that seams slide past whichever axis a path follows

# Capsules that stand for the bird's body and tail in shadows: two ends and a radius, in its radii.
_BIRD_SHADE = np.array([(0, 0.3, 0.4, 0, 0, -0.3, 0.85), (0, 0.2, -1.1, 0, 0.9, -2.3, 0.42)])


class Scenery:
    def __init__(
        self,
        context: moderngl.Context,
        stage: Stage,
        unit: float,
        size: tuple[int, int],
        grain: bool,
    ) -> None:
        self._unit = unit
        self._blocks = [block for block in stage.blocks if max(block.heights) > stage.floor]
        self._centres = np.array([(b.x, stage.floor, b.z) for b in self._blocks]).reshape(-1, 3)
        self._radii = np.array([math.hypot(b.length, b.width) / 2 for b in self._blocks]) / unit
        self.caster_count = min(len(self._blocks), _MOST_CASTERS)
        props, ground = int(stage.post is not None), int(stage.ground is not None)
        self.lights = {"CASTERS": self.caster_count, "PROPS": props, "GROUND": ground}
        # A software renderer runs both sides of a branch, so each case has a program of its own.
        grass = int(stage.ground is not None and is_plain(stage.ground.mesh()))
        wash = partial(screen_triangle, context, "wash", GRASS=grass)
        self._washes = [wash(**self.lights | {"PROPS": n}, FLOOR=1) for n in range(props + 1)]
        self._backdrop = wash(CASTERS=0, PROPS=0, FLOOR=0)
        # Shadows on the floor are seen at a slant, so they need more rows than columns.
        self._washed = context.texture((size[0] // 4 + 1, size[1] // 2 + 1), 4)
        self._washed.repeat_x = self._washed.repeat_y = False
        self._wash_target = context.framebuffer(self._washed)
        self._sky, self._floor = (
            screen_triangle(context, "floor", GRAIN=int(grain), REPEAT=REPEAT, FLOOR=n)
            for n in (0, 1)
        )
        box = [(context.buffer(_unit_box().astype("f4").tobytes()), "3f 3f", "corner", "facing")]
        others = max(self.caster_count - 1, 0)
        self._boxes = [
            context.vertex_array(
                load_program(context, "block", CASTERS=others, PROPS=n, GROUND=ground), box
            )
            for n in range(props + 1 if self._blocks else 0)
        ]
        self.programs = [each.program for each in (*self._washes, *self._boxes)]
        self._grain = context.texture(_GRAIN_SIZE, 1, _grain())
        self._grain.filter = moderngl.NEAREST, moderngl.NEAREST

    def near(self, view: ViewSpace) -> tuple[Block, ...]:
        """The blocks that the haze does not hide, nearest first."""
        gaps = np.linalg.norm(view.local(self._centres), axis=1) - self._radii
        return tuple(self._blocks[i] for i in np.argsort(gaps) if gaps[i] < view.haze[1])

    def casters(self, blocks: tuple[Block, ...], view: ViewSpace) -> Floats:
        """The table from which shaders work out the shadows of blocks, (caster_count, 2, 4)."""
        table = np.zeros((self.caster_count, 2, 4))
        table[:] = (0, 0, 1, 0), (1, 1, -1, 0)  # spare rows lie under the floor
        for row, block in zip(table, blocks, strict=False):
            row[:] = self._describe(block, view)
        return table

    def draw_floor(
        self,
        blocks: tuple[Block, ...],
        view: ViewSpace,
        window: Floats,
        target: moderngl.Framebuffer,
        shaded: bool,
    ) -> None:
        """Draw the floor and the backdrop. `shaded` says that a prop's shadow may be in view."""
        cos, sin = math.cos(_BOARD_HEADING), math.sin(_BOARD_HEADING)
        to_boards = np.array([[cos, -sin], [sin, cos]]) / _BOARD[:, None]
        (starts, directions), skyline = view.rays(window), view.skyline(window)
        wash = self._washes[shaded]
        for each in (wash, self._backdrop, self._floor, self._sky):
            set_uniforms(
                each.program, ray_starts=starts, ray_directions=directions, wash=_WASH_UNIT
            )
        set_uniforms(wash.program, blocks=self.casters(blocks, view))
        _draw_split(self._wash_target, skyline, wash, self._backdrop)
        self._grain.use(0)
        self._washed.use(_WASH_UNIT)
        first_board = to_boards @ view.origin[::2] / self._unit % REPEAT
        set_uniforms(self._floor.program, to_boards=to_boards, first_board=first_board)
        _draw_split(target, skyline, self._floor, self._sky)

    def draw_blocks(self, blocks: tuple[Block, ...], view: ViewSpace, shade: Floats | None) -> None:
        """Draw the blocks. `shade` is the x, z and radius of a circle round the props' shadows."""
        casters = self.casters(blocks, view)
        for index, block in enumerate(blocks):
            # Being convex, a block casts no shadow on itself.
            others = np.delete(casters, min(index, len(casters) - 1), axis=0)
            place, shape = self._describe(block, view)
            box = self._boxes[shade is not None and _reaches(shade, place, shape)]
            set_uniforms(box.program, place=place, shape=shape, blocks=others)
            box.render()

    def _describe(self, block: Block, view: ViewSpace) -> Floats:
        x, _, z = view.local((block.x, 0.0, block.z))
        near, far = np.subtract(block.heights, view.origin[1])
        shape = np.array([block.width, block.length, near + far, far - near]) / (2 * self._unit)
        return np.array([(x, z, math.cos(block.heading), math.sin(block.heading)), shape])


def bird_poses(plan: Plan, times: Floats) -> list[tuple[Floats, Floats] | None]:
    """What to give `Renderer.draw` as the bird at each time, whether or not there is one."""
    return list(zip(*plan.bird(times), strict=True)) if plan.stage.post else [None] * len(times)


class Props:
    def __init__(self, context: moderngl.Context, stage: Stage, post: Post, **lights: int) -> None:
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
        self.programs = [load_program(context, "prop", **lights, FINE=fine) for fine in (0, 1)]
        self._base, self._rest = (context.vertex_array(p, layout, indices) for p in self.programs)
        self._pieces = [
            (index, mesh.triangles.size, paint, upload(context, read_texture(paint), levels=7))
            for index, model in enumerate(models)
            for mesh, paint in model
        ]

    def pose(
        self, bird: tuple[Floats, Floats] | None, view: ViewSpace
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
        ends = place + quaternions.rotate(turn, shade[:, :6].reshape(-1, 3))
        shade[:, :6] = ends.reshape(-1, 6)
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


def _unit_box() -> Floats:
    """Corners and normals, (30, 6), of a box from -1 to 1 with no bottom."""
    rows = []
    for normal in np.array([(1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1), (0, 1, 0)], float):
        u = np.roll(normal, 1)
        v = np.cross(normal, u)
        for a, b in ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)):
            rows.append(np.concatenate([normal + a * u + b * v, normal]))
    return np.array(rows)


def _grain() -> bytes:
    """Tiling wood grain that runs down the rows: rings cut at a slant, and fine fibres."""
    random = np.random.default_rng(4)

    def noise(along: float, across: float) -> Floats:
        field = ndimage.gaussian_filter(
            random.normal(size=(256, 256)), (along, across), mode="wrap"
        )
        return np.asarray(field / field.std())

    rings = np.sin(np.arange(256) * (2 * np.pi * 18 / 256) + 5 * noise(26, 14))
    grain = 0.55 * rings + 0.5 * noise(7, 0.7) + 0.5 * noise(30, 6)
    zoom = np.divide(_GRAIN_SIZE[::-1], grain.shape)
    grain = ndimage.zoom(grain, zoom, order=1, mode="grid-wrap", grid_mode=True)
    return bytes(np.clip(128 + 48 * grain, 0, 255).astype("u1"))


def _draw_split(
    target: moderngl.Framebuffer,
    share: float,
    below: moderngl.VertexArray,
    above: moderngl.VertexArray,
) -> None:
    """Fill a target with one pass up to a share of its height, and with another from there."""
    width, height = target.size
    rows = min(math.ceil(share * height) + 2, height)
    target.use()
    for drawn, start, stop in ((below, 0, rows), (above, rows, height)):
        if start < stop:
            target.scissor = (0, start, width, stop - start)
            drawn.render()
    target.scissor = (0, 0, width, height)


def _reaches(circle: Floats, place: Floats, shape: Floats) -> bool:
    (x, z), (cos, sin) = circle[:2] - place[:2], place[2:]
    outside = np.abs(in_plan(x, z, (-sin, cos))) - shape[:2]
    return bool(math.hypot(*outside.clip(0)) < circle[2])
