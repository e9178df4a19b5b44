"""The cat's joints, standing square."""

import numpy as np

from purrform.geometry.arrays import Floats

SPINE = ("pelvis", *(f"spine_{n}" for n in range(1, 6)), "chest")
NECK = ("neck_1", "neck_2")
TAIL = tuple(f"tail_{n}" for n in range(1, 11))
HIND_LEG = ("thigh", "shin", "hock", "hind_toes")
FRONT_LEG = ("scapula", "upper_arm", "forearm", "wrist", "front_toes")

MIRROR = np.array([-1.0, 1.0, 1.0])
HEAD_CENTRE = np.array([0.0, 298.0, 210.0])
HEAD_SCALE = 1.28  # millimetres in a unit of head space, whose origin is HEAD_CENTRE
EYE_CENTRE = np.array([19.0, 0.5, 22.5])  # head space, as are the next two
JAW_HINGE = np.array([0.0, -20.0, 8.0])
EAR_BASE = np.array([26.0, 24.0, 3.0])
TAIL_BASE = np.array([0.0, 253.0, -180.0])
TAIL_DIRECTION = np.array([0.0, np.sin(np.radians(20)), -np.cos(np.radians(20))])
TAIL_LENGTH = 280.0

Place = tuple[float, float, float] | Floats


def to_head(points: Floats) -> Floats:
    return np.asarray((points - HEAD_CENTRE) / HEAD_SCALE)


def from_head(points: Floats) -> Floats:
    return np.asarray(HEAD_CENTRE + points * HEAD_SCALE)


def _joints() -> dict[str, tuple[str | None, Floats]]:
    joints: dict[str, tuple[str | None, Floats]] = {"root": (None, np.zeros(3))}

    def chain(parent: str, names: tuple[str, ...], *places: Place) -> None:
        for name, place in zip(names, places, strict=True):
            joints[name] = (parent, np.array(place, dtype=float))
            parent = name

    def pair(parent: str, names: tuple[str, ...], *places: Place) -> None:
        chain(parent, tuple(f"{name}_L" for name in names), *places)
        chain(parent, tuple(f"{name}_R" for name in names), *(MIRROR * p for p in places))

    heights, lengths = (243, 243, 243, 240, 236, 232, 230), (-138, -100, -62, -24, 14, 52, 92)
    chain("root", SPINE, *((0, y, z) for y, z in zip(heights, lengths, strict=True)))
    chain("spine_4", ("belly",), (0, 175, 14))
    chain("chest", (*NECK, "head"), (0, 240, 142), (0, 263, 170), (0, 289, 198))
    chain("head", ("jaw",), from_head(JAW_HINGE))
    pair("head", ("ear",), from_head(EAR_BASE))
    for name in ("eye", "eyelid_upper", "eyelid_lower"):
        pair("head", (name,), from_head(EYE_CENTRE))
    along = np.linspace(0, TAIL_LENGTH, len(TAIL) + 1)
    chain("pelvis", (*TAIL, "tail_tip"), *(TAIL_BASE + d * TAIL_DIRECTION for d in along))
    hind = (36, 232, -145), (40, 146, -90), (36, 76, -172), (34, 13, -155), (34, 6, -127)
    pair("pelvis", (*HIND_LEG, "hind_tip"), *hind)
    front = (24, 258, 100), (38, 200, 145), (40, 132, 88), (32, 43, 108), (31, 12, 120)
    pair("chest", (*FRONT_LEG, "front_tip"), *front, (31, 6, 146))
    return joints


_JOINTS = _joints()
NAMES = tuple(_JOINTS)  # parents first
INDEX = {name: index for index, name in enumerate(NAMES)}
PARENTS = tuple(-1 if parent is None else INDEX[parent] for parent, _ in _JOINTS.values())
PLACE = {name: place for name, (_, place) in _JOINTS.items()}
TWINS = [INDEX[name.replace("_L", "_r").replace("_R", "_L").replace("_r", "_R")] for name in NAMES]
