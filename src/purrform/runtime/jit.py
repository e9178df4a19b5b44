"""Numba compilation, with a cache that cannot go stale. Numba is imported when first needed.

A kernel gives the same bits as plain Python, which can therefore stand in while it is compiled.
"""

import functools
import hashlib
import inspect
import sys
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import platformdirs

from purrform.runtime import checksummed
from purrform.runtime.channels import Channels
from purrform.runtime.interpreter import UNDECIDED, interpret, should_interpret

Function = TypeVar("Function", bound=Callable[..., Any])
Fields = TypeVar("Fields")

# Numba watches only a kernel's own file, but it also bakes in callees and constants from these.
_SOURCES = (
    "runtime/channels.py",
    "runtime/jit.py",
    "runtime/numba_*.py",
    "geometry/vec_quat.py",
    "geometry/box_tree.py",
    "geometry/triangle_tree.py",
    "geometry/ik.py",
    "geometry/limits.py",
    "locomotion/chunks.py",
    "solver/*.py",
    "species/schema.py",
    "stage/bird_physics.py",
    "stage/block_table.py",
    "stage/solids.py",
    "stage/storeys.py",
    "stage/terrain.py",
)
# Kernels allocate nothing, so they can skip reference counting, which took half their time.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_unregistered: list[tuple[Callable[..., Any], bool]] = []  # routines, and whether to inline each
_routines: set[str] = set()
_kernels: set[str] = set()
_lock = threading.Lock()


@functools.cache
def cache_folder() -> Path:
    """It is named by all that the code depends on, so that installations can share it."""
    package, libraries = Path(__file__).parent.parent, ("numba", "llvmlite", "numpy")
    digest = hashlib.sha256(" ".join([sys.version, *map(version, libraries)]).encode())
    for pattern in _SOURCES:
        for source in sorted(package.glob(pattern)):
            digest.update(source.read_bytes())
    return platformdirs.user_cache_path("purrform") / "kernels" / digest.hexdigest()[:16]


def is_compiled() -> bool:
    """Whether each of Purrform's kernels that has been imported is already on disk."""
    return all(_is_cached(name) for name in tuple(_kernels) if name.startswith("purrform."))


def _is_cached(name: str) -> bool:
    return any(map(checksummed.read, cache_folder().glob(f"{name}-*.nbc")))


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def compilable() -> set[str]:
    """The names of the kernels and routines that have been imported."""
    return _kernels | _routines


def can_cache() -> bool:
    """Whether code that one process compiles can be kept for another."""
    return checksummed.write(cache_folder() / "probe", b"")


def routine(function: Function) -> Function:
    """Make a function callable from kernels. Called from Python, it runs as plain Python."""
    _unregistered.append((function, False))
    _routines.add(name_of(function))
    return function


def inlined(function: Function) -> Function:
    """A `routine` that is hot enough to copy into each caller, at some cost in compiling."""
    _unregistered.append((function, True))
    _routines.add(name_of(function))
    return function


def lanes(count: int) -> Iterable[Any]:
    """A `range` for a loop whose turns do not depend on each other.

    Plain Python takes them all in one turn, as an array of indices.
    """
    return (np.arange(count),)


def refer(fields: Fields) -> Fields:
    """In a kernel, something that reads like a named tuple, and lasts until the caller returns."""
    return fields


def kernel(function: Function) -> Function:
    """Compile an entry point for the layout of the arrays given, and keep the code on disk."""
    return _on_first_call(function, lambda _: None)


def searching(function: Function) -> Function:
    """A `kernel` whose work has no bound in its arrays' size, so never runs as plain Python."""
    return _on_first_call(function, lambda _: None, may_interpret=False)


def strided(*written: str) -> Callable[[Function], Function]:
    """A `kernel` that is compiled only once, for arrays of any layout, and so takes any view.

    It may write only to the arguments named.
    """
    return lambda function: _on_first_call(function, functools.partial(_loosest, function, written))


def _on_first_call(
    function: Function, signature: Callable[[Sequence[Any]], Any], *, may_interpret: bool = True
) -> Function:
    compiled, name = None, name_of(function)
    _kernels.add(name)

    @functools.wraps(function)
    def call(*given: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            if may_interpret and should_interpret(given, functools.partial(_is_cached, name)):
                with suppress(*UNDECIDED):
                    return interpret(function, given)
            with _lock:
                compiled = compiled or _wrap(function, signature(given))
        return compiled(*given)

    return cast(Function, call)


def _loosest(function: Callable[..., Any], written: Sequence[str], given: Sequence[Any]) -> Any:
    from numba import typeof, types

    found = []
    for parameter, value in zip(
        inspect.signature(function).parameters.values(), given, strict=True
    ):
        kind: Any = typeof(float(value) if parameter.annotation is float else value)
        if isinstance(kind, types.Array):
            kind = kind.copy(layout="A", readonly=parameter.name not in written)
        found.append(kind)
    return tuple(found)


@functools.cache
def _teach_numba() -> None:
    from numba.extending import overload

    from purrform.runtime import numba_ref

    numba_ref.register(refer)
    overload(lanes, inline="always", strict=False)(lambda count: lambda count: range(count))


def _wrap(function: Callable[..., Any], signature: Any) -> Any:
    import numba
    from numba.extending import register_jitable

    from purrform.runtime import numba_channels
    from purrform.runtime.kernel_cache import KernelCache

    _teach_numba()
    for group in Channels.__subclasses__():
        numba_channels.register(group)
    while _unregistered:
        callee, inline = _unregistered.pop()
        register_jitable(**_OPTIONS, forceinline=inline)(callee)
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    if compiled is function:  # NUMBA_DISABLE_JIT is set
        return function
    compiled._cache = KernelCache(function, name_of(function), cache_folder())
    if signature is not None:
        compiled.compile(signature)
        compiled.disable_compile()
    return compiled
