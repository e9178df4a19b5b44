"""The panel's settings, which are saved with the scene, and the state of the work in hand."""

import zlib
from typing import Any, ClassVar

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import AddonPreferences, Object, PropertyGroup

from .command import known

GUESS = "GUESS"
_Item = tuple[str, str, str, int]


class Preferences(AddonPreferences):
    bl_idname = __package__

    command: StringProperty(
        name="Command",
        description="The purrform program. Leave it empty to use the one that wrote this add-on",
        subtype="FILE_PATH",
    )
    answer: StringProperty(options={"HIDDEN"})  # of `purrform blender --json`

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "command")
        row = self.layout.row()
        row.operator("purrform.check")
        row.label(text=context.window_manager.purrform.outcome)


class _Menus:
    """Blender keeps only pointers to a menu's text, so the text must outlive the call."""

    kept: ClassVar[dict[str, _Item]] = {}

    @classmethod
    def item(cls, name: str, is_default: bool = False) -> _Item:
        # A scene stores the number, which must mean the same once there are more names.
        number = 0 if is_default else zlib.crc32(name.encode()) % 2**23 + 1
        label = name.replace("-", " ").capitalize()
        return cls.kept.setdefault(f"{name} {number}", (name, label, "", number))


def _species(settings: Any, context: Any) -> list[_Item]:
    return [_Menus.item(GUESS, True), *map(_Menus.item, known().get("species", ()))]


def _styles(settings: Any, context: Any) -> list[_Item]:
    return [_Menus.item(name, not n) for n, name in enumerate(known().get("styles", ()))]


def is_ground(settings: Any, each: Any) -> bool:
    has_faces = each.type in ("MESH", "SURFACE", "FONT", "META") or each.instance_collection
    return bool(has_faces) and not (settings.armature and each.find_armature() == settings.armature)


def add_ground(settings: Any, ground: Any) -> None:
    if all(each.object != ground for each in settings.grounds):
        settings.grounds.add().object = ground


def _take_picked(settings: Any, _: Any) -> None:
    if settings.new_ground:
        add_ground(settings, settings.new_ground)
        settings.new_ground = None


def _frame(key: str, name: str, description: str) -> Any:
    """A frame that is the scene's own until it is set."""
    return IntProperty(
        name=name,
        description=description,
        get=lambda self: self.get(f"own_{key}", getattr(self.id_data, key)),
        set=lambda self, value: self.__setitem__(f"own_{key}", value),
        options=set(),
    )


class Ground(PropertyGroup):
    object: PointerProperty(type=Object, name="Ground")


class Settings(PropertyGroup):
    armature: PointerProperty(
        type=Object,
        name="Armature",
        description="The four-legged animal to animate",
        poll=lambda _, each: each.type == "ARMATURE",
    )
    species: EnumProperty(
        name="Species", description="What it moves like", items=_species, options=set()
    )
    style: EnumProperty(name="Style", description="Its mood", items=_styles, options=set())
    path: PointerProperty(
        type=Object,
        name="Path",
        description="A curve to follow from its start to its end, or an animated empty",
        poll=lambda _, each: each.type in ("CURVE", "EMPTY"),
    )
    grounds: CollectionProperty(type=Ground)
    new_ground: PointerProperty(
        type=Object,
        name="Ground",
        description="Add an object to walk on, climb or go round. With none, the floor is level",
        poll=is_ground,
        update=_take_picked,
    )
    timing: EnumProperty(
        name="Timing",
        items=[
            ("SPEED", "Speed", "Travel at a speed, for as many frames as that takes"),
            ("FRAMES", "Frames", "Travel at the speed that fills a range of frames"),
        ],
        options=set(),
    )
    speed: FloatProperty(
        name="Speed",
        description="Metres a second. The animal picks the gait that suits this speed and its size",
        default=1.0,
        min=0.01,
        soft_max=15.0,
        options=set(),
    )
    frame_start: _frame("frame_start", "Start", "The frame at which the path begins")
    frame_end: _frame("frame_end", "End", "The frame at which the path ends")
    in_place: BoolProperty(
        name="In Place",
        description="Hold the root still, for a game that moves the animal itself",
        options=set(),
    )
    take: StringProperty(
        name="Take", description="The .purr file that the studio saves", subtype="FILE_PATH"
    )


class Note(PropertyGroup):
    text: StringProperty()


class Status(PropertyGroup):
    """It belongs to the window manager, so that Undo leaves it alone."""

    step: StringProperty()
    done: FloatProperty(name="Progress", min=0, max=100, subtype="PERCENTAGE", precision=0)
    outcome: StringProperty()
    icon: StringProperty()
    notes: CollectionProperty(type=Note)


CLASSES = (Preferences, Ground, Settings, Note, Status)
