"""Numba compilation, with a cache that cannot go stale."""

import functools
import hashlib
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, cast

import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba watches only a kernel's own file, but it also bakes in callees and constants from these.
_SOURCES = (
    "geometry/compiling.py",
    "geometry/scalar.py",
    "geometry/ik.py",
    "geometry/limits.py",
    "locomotion/solver/*.py",
    "stage/swinging.py",
)
# Kernels allocate nothing, so they can skip reference counting, which took half their time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@functools.cache
def cache_folder() -> Path:
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(f"{package} {sys.version} {version('numba')}".encode())
    for pattern in _SOURCES:
        for source in sorted(package.glob(pattern)):
            digest.update(source.read_bytes())
    return platformdirs.user_cache_path("purrform") / "kernels" / digest.hexdigest()[:16]


def is_compiled() -> bool:
    """Whether the one-off compile is already on disk."""
    return any(cache_folder().glob("*/*.nbc"))


def routine(function: Function) -> Function:
    """Make a function callable from kernels. Called from Python, it runs as plain Python."""
    from numba.extending import register_jitable

    return register_jitable(**_OPTIONS)(function)


def kernel(function: Function) -> Function:
    """Compile an entry point on its first call, and keep the machine code on disk."""
    import numba

    # The folder is read as the function is wrapped; other users of Numba keep their own.
    config: Any = numba.config
    theirs, config.CACHE_DIR = config.CACHE_DIR, str(cache_folder())
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    except RuntimeError:  # nowhere to write a cache
        return cast(Function, numba.njit(nogil=True, **_OPTIONS)(function))
    finally:
        config.CACHE_DIR = theirs
