"""Purrform: draw or walk a path, and a four-legged animal follows it.

The public API is listed in `__init__.pyi`. Each name is imported on first use, so that the command
line starts without NumPy or Numba. No subpackage may have a public name, which it would hide.
"""

import lazy_loader

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
for _name in __all__:  # with EAGER_IMPORT set they are here already, without their checks
    globals().pop(_name, None)


def __getattr__(name: str) -> object:
    found = _load(name)
    from purrform.arguments import published

    globals()[name] = found = published(found)
    return found
