"""Opening an OpenGL context, and loading shaders into it."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from typing import Any

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from purrform.errors import PurrformError

Uniforms = dict[str, ArrayLike]

_GL_CLIP_DISTANCE0 = 0x3000


def open_context() -> moderngl.Context:
    """A windowless OpenGL 3.3 context, current on this thread."""
    linux = sys.platform.startswith("linux")
    settings: dict[str, Any] = {"backend": "egl"} if linux else {}
    try:
        return moderngl.create_context(require=330, standalone=True, **settings)
    except Exception as error:  # moderngl raises the bare class
        remedy = (
            "Install Mesa, which needs no graphics card: `sudo apt install libegl1 libgl1 "
            "libgl1-mesa-dri` on Debian or Ubuntu, `sudo dnf install mesa-libEGL mesa-libGL "
            "mesa-dri-drivers` on Fedora."
            if linux
            else "Install or update the graphics driver."
        )
        raise PurrformError(
            f"Pictures and videos need OpenGL 3.3, which did not start ({error}). {remedy} "
            "GLB and BVH files can be written without it."
        ) from error


def load_program(context: moderngl.Context, name: str, **constants: int) -> moderngl.Program:
    """Compile `shaders/NAME.glsl`, whose two stages are told apart by `#ifdef VERTEX`.

    `constants` become macros. A loop of known length is much quicker in a software renderer.
    """
    source = "".join(f"#define {key} {value}\n" for key, value in constants.items()) + _source(name)
    program = context.program(
        vertex_shader=f"#version 330\n#define VERTEX\n{source}",
        fragment_shader=f"#version 330\n{source}",
    )
    program.extra = {n: program[n] for n in program if isinstance(program[n], moderngl.Uniform)}
    return program


def packed(values: Uniforms) -> Uniforms:
    """Uniforms as bytes, which are quicker to set in many programs."""
    return {name: _pack(value) for name, value in values.items()}


def set_uniforms(program: moderngl.Program, **values: ArrayLike) -> None:
    """Set those of the uniforms that the program uses. Matrices act on column vectors."""
    uniforms = program.extra
    for name in uniforms.keys() & values.keys():
        uniforms[name].write(_pack(values[name]))


@contextmanager
def clipping(context: moderngl.Context, planes: int) -> Iterator[None]:
    """Let shaders cut triangles by so many of `gl_ClipDistance`."""
    flags = range(_GL_CLIP_DISTANCE0, _GL_CLIP_DISTANCE0 + planes)
    for flag in flags:
        context.enable_direct(flag)
    yield
    for flag in flags:
        context.disable_direct(flag)


def screen_triangle(context: moderngl.Context, name: str, **constants: int) -> moderngl.VertexArray:
    """One triangle that covers the viewport, drawn by the named program."""
    corners = context.buffer(np.array([-1, -1, 3, -1, -1, 3], "f4").tobytes())
    triangle: moderngl.VertexArray = context.vertex_array(
        load_program(context, name, **constants), [(corners, "2f", "corner")]
    )
    return triangle


def _pack(value: ArrayLike) -> bytes:
    if isinstance(value, bytes):
        return value
    array = np.asarray(value, "i4" if isinstance(value, int) else "f4")
    return array.tobytes("F" if array.ndim == 2 else "C")


def _source(name: str) -> str:
    text = (resources.files(__package__) / "shaders" / f"{name}.glsl").read_text("utf-8")
    return re.sub(r'#include "(\w+)\.glsl"', lambda match: _source(match[1]), text)
