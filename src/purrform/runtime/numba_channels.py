"""Teach Numba to view a row through a `Channels` class. A channel costs one load or store."""

import functools
import operator
from typing import Any

from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from purrform.runtime.channels import Channels


class _View(types.Type):
    """A group of channels, or a repeated field, in a row that is `dense` or else strided."""

    def __init__(self, group: type[Channels] | None, repeated: bool, dense: bool) -> None:
        self.group, self.repeated, self.dense = group, repeated, dense
        name = f"{group.__module__}.{group.__name__}" if group else "Channel"
        super().__init__(name + "[]" * repeated + ("" if dense else " (strided)"))

    def part(self, group: type[Channels] | None, repeated: bool = False) -> Any:
        return _View(group, repeated, self.dense) if group or repeated else types.float64


@register_model(_View)
class _Model(models.StructModel):
    def __init__(self, manager: Any, view: _View) -> None:
        members = [("first", types.CPointer(types.float64)), ("stride", types.intp)]
        super().__init__(manager, view, members)  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, view: _View, value: Any, column: Any) -> Any:
    row = context.make_helper(builder, view, value)
    if view.dense:
        return builder.gep(row.first, [column], inbounds=True)
    return cgutils.pointer_add(builder, row.first, builder.mul(column, row.stride))


def _load(context: Any, builder: Any, view: _View, value: Any, column: Any, part: Any) -> Any:
    address = _address(context, builder, view, value, column)
    return (
        builder.insert_value(value, address, 0) if part != types.float64 else builder.load(address)
    )


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _View

    def generic_resolve(self, view: _View, name: str) -> Any:  # type: ignore[override]
        field = view.group.fields.get(name) if view.group and not view.repeated else None
        return field and view.part(field.group, field.repeated)


@lower_getattr_generic(_View)  # type: ignore[untyped-decorator]
def _get_field(context: Any, builder: Any, view: Any, value: Any, name: str) -> Any:
    group, repeated, columns = view.group.fields[name]
    column = context.get_constant(types.intp, columns.start)
    return _load(context, builder, view, value, column, view.part(group, repeated))


@lower_setattr_generic(_View)  # type: ignore[untyped-decorator]
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    view = signature.args[0]
    column = context.get_constant(types.intp, view.group.fields[name].columns.start)
    builder.store(arguments[1], _address(context, builder, view, arguments[0], column))


@type_callable(operator.getitem)
def _type_of_member(_: Any) -> Any:
    def typer(view: Any, index: Any) -> Any:
        return view.part(view.group) if isinstance(view, _View) and view.repeated else None

    return typer


@lower_builtin(operator.getitem, _View, types.Integer)  # type: ignore[untyped-decorator]
def _get_member(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    view, index = (
        signature.args[0],
        context.cast(builder, arguments[1], signature.args[1], types.intp),
    )
    column = builder.mul(index, index.type(view.group.width if view.group else 1))
    return _load(context, builder, view, arguments[0], column, signature.return_type)


@type_callable(operator.setitem)
def _type_of_store(_: Any) -> Any:
    def typer(view: Any, index: Any, value: Any) -> Any:
        return types.none if isinstance(view, _View) and not view.group else None

    return typer


@lower_builtin(operator.setitem, _View, types.Integer, types.Float)  # type: ignore[untyped-decorator]
def _set_member(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    column = context.cast(builder, arguments[1], signature.args[1], types.intp)
    builder.store(arguments[2], _address(context, builder, signature.args[0], arguments[0], column))
    return context.get_dummy_value()


@functools.cache
def register(group: type[Channels]) -> None:
    """Let kernels call `group(row)`, on a one-dimensional array of 64-bit floats."""

    @type_callable(group)
    def type_of_view(_: Any) -> Any:
        def typer(row: Any) -> Any:
            is_row = isinstance(row, types.Array) and (row.ndim, row.dtype) == (1, types.float64)
            return _View(group, False, row.is_contig) if is_row else None

        return typer

    @lower_builtin(group, types.Array)  # type: ignore[untyped-decorator]
    def make_view(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = context.make_array(signature.args[0])(context, builder, arguments[0])
        found, test = builder.extract_value(row.shape, 0), "<" if group.open_ended else "!="
        with cgutils.if_unlikely(
            builder, builder.icmp_signed(test, found, found.type(group.width))
        ):
            message = f"{group.__name__} has {group.width} columns."
            context.call_conv.return_user_exc(builder, ValueError, (message,))
        view = context.make_helper(builder, signature.return_type)
        view.first, view.stride = row.data, builder.extract_value(row.strides, 0)
        return view._getvalue()
