"""The shadows on a plane, as a small picture that is stretched over it: they are all smooth."""

import moderngl
import numpy as np

from purrform.geometry.arrays import Floats, Ints
from purrform.render.cells import CELL, CellPass, Screen
from purrform.render.opengl import set_uniforms

ANIMAL, BLOCKS, PROPS = 1, 2, 3  # which shadows a cell needs; each includes those before it
_TEXEL = (4, 2)  # pixels; shadows are seen at a slant, so they need more rows than columns
_UNIT = 6  # the texture unit after those of the shadows and of a ground


class Wash:
    """`constants` are for a program that reads it by `washed.glsl`."""

    def __init__(self, context: moderngl.Context, shape: tuple[int, int], **lights: int) -> None:
        """`shape` is that of the picture's masks. `lights` are the constants of `light.glsl`."""
        wide, high = shape[1] * CELL, shape[0] * CELL
        self.constants = {"WASH_WIDTH": wide, "WASH_HEIGHT": high}
        self.uniforms = {"wash": _UNIT}
        self._texture = context.texture((wide // _TEXEL[0], high // _TEXEL[1]), 4)
        self._texture.repeat_x = self._texture.repeat_y = False
        self._target = context.framebuffer(self._texture)
        # A software renderer runs both sides of a branch, so each case has a program of its own.
        cases = [(0, 0), (lights["CASTERS"], 0), (lights["CASTERS"], lights["PROPS"])]
        passes = {
            (n, props): CellPass(
                context, "wash", CELL // _TEXEL[1], CASTERS=n, PROPS=props, GROUND=lights["GROUND"]
            )
            for n, props in dict.fromkeys(cases)
        }
        self._passes = [passes[case] for case in cases]
        self.programs = [each.program for each in passes.values()]

    def draw(self, screen: Screen, plane: Floats, needs: Ints) -> None:
        """Draw and bind the shadows on a plane, given as for `Screen.onto`.

        `needs` has `ANIMAL`, `BLOCKS` or `PROPS` for each cell, or 0 where it is not shaded.
        """
        pairs = np.maximum(needs[:, ::2], needs[:, 1::2])  # two cells make a square of texels
        to_plane = screen.onto(plane) * (*_TEXEL, 1)
        self._target.use()
        self._target.clear(1, 1, 1, 1)
        for need in np.unique(pairs[pairs > 0]).tolist():
            each = self._passes[need - 1]
            set_uniforms(each.program, to_plane=to_plane, normal=plane[:3])
            each.draw(self._target, pairs == need)
        self._texture.use(_UNIT)
