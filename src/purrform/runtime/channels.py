"""Named channels: the columns of a table of floats, declared once by name and width.

    class Leg(Channels):
        air: Channel  # one column
        ball: Point  # the columns of another `Channels` class
        toes: Annotated[Channel, 5]  # five of either

`Leg(table)` is a view of an array (..., width). `leg.ball.y += 1` changes the array, in NumPy code
and in kernels alike. A channel is reached only through a view of its own table, so asking one table
for another's channel is an error to mypy, to Python and to Numba.
"""

import inspect
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

Channel: TypeAlias = Any  # a float in a view of one row, and an array in a view of many


class Field(NamedTuple):
    group: "type[Channels] | None"  # None for a plain channel
    repeated: bool
    columns: slice


class _Slotted(type):
    """Gives views no `__dict__`, so that setting a channel that they lack is an error."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> "_Slotted":
        return super().__new__(cls, name, bases, {"__slots__": (), **namespace})


class Channels(metaclass=_Slotted):
    """A view of the last axis of `values`. In a kernel it views one row.

    A repeated field adds an axis: `goals.legs.air` is (..., 4), and `goals.legs[0].air` is (...).
    The last field may be repeated `...` times, which takes all the columns past `width`.
    """

    __slots__ = ("values",)
    fields: ClassVar[dict[str, Field]]
    width: ClassVar[int]
    open_ended: ClassVar[bool]

    def __init_subclass__(cls) -> None:
        cls.fields, cls.width, cls.open_ended = {}, 0, False
        for name, declared in inspect.get_annotations(cls).items():
            repeated = hasattr(declared, "__metadata__")  # it is `Annotated` with a count
            kind, count = get_args(declared) if repeated else (declared, 1)
            group = None if kind is Channel else kind
            start = cls.width
            cls.width += 0 if count is ... else count * (group.width if group else 1)
            cls.open_ended = count is ... or bool(group and group.open_ended)
            field = Field(group, repeated, slice(start, None if cls.open_ended else cls.width))
            cls.fields[name] = field
            setattr(cls, name, _accessor(field))

    def __init__(self, values: NDArray[Any]) -> None:
        found = values.shape[-1]
        if found != self.width and not (self.open_ended and found > self.width):
            raise ValueError(f"{type(self).__name__} has {self.width} columns, not {found}.")
        self.values = values

    def __getitem__(self, index: Any) -> Self:
        """Some of the rows, or of a repeated field's members: it indexes the last axis but one."""
        part = object.__new__(type(self))
        part.values = self.values[..., index, :]
        return part

    @classmethod
    def zeros(cls, *shape: int) -> Self:
        """A new table, in which each channel is contiguous."""
        return cls(np.zeros((*shape, cls.width), order="F"))

    @classmethod
    def columns(cls, width: int | None = None) -> Self:
        """A view that holds each channel's column number, for picking out sets of channels."""
        return cls(np.arange(width or cls.width))


def _accessor(field: Field) -> property:
    group, repeated, columns = field
    own = columns if group or repeated else columns.start
    index = ..., own

    def view(owner: Channels) -> Channels:
        assert group
        values = owner.values[index]
        if repeated:
            shape = *values.shape[:-1], values.shape[-1] // group.width, group.width
            values = values.reshape(shape)
        part = object.__new__(group)  # its width needs no check
        part.values = values
        return part

    def get(owner: Channels) -> Channel:
        values = owner.values  # a lone value is copied, as it is in a kernel
        return values[own] if values.ndim == 1 else values[index]

    def put(owner: Channels, value: Channel) -> None:
        owner.values[index] = value

    return property(view) if group else property(get, put)
