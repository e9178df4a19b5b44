"""Hand a named tuple to routines by its address.

Numba copies every word of a tuple into each call. For tuples of many arrays that took longer than
the routines themselves, to run and to compile.
"""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
)


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"&{target.instance_class.__name__}")

    @property
    def key(self) -> Any:
        return self.target


@register_model(_Reference)
class _Address(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: _Reference) -> None:
        pointer = manager.lookup(reference.target).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)  # type: ignore[no-untyped-call]


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:  # type: ignore[override]
        return reference.target[reference.target.fields.index(name)]


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _load_field(_: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    field = reference.target.fields.index(name)
    return builder.load(cgutils.gep_inbounds(builder, address, 0, field))


def register(refer: Callable[[Any], Any]) -> None:
    """Make a function give, in kernels, a reference to the named tuple that it is called with."""

    @type_callable(refer)
    def type_of_reference(_: Any) -> Any:
        return lambda target: _Reference(target)

    @lower_builtin(refer, types.BaseNamedTuple)  # type: ignore[untyped-decorator]
    def make_reference(_: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])
