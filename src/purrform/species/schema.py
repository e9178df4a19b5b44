"""What a species file holds. docs/species.md describes it for users.

Lengths are hip heights (h), and times are time units of sqrt(h / g), so that one file serves an
animal of any size. Pairs are hind, then front.
"""

from math import inf
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Share = Annotated[float, Field(ge=0, le=1)]
Length = Annotated[float, Field(ge=-1, le=1)]
Size = Annotated[float, Field(ge=0, le=1)]
Radians = Annotated[float, Field(ge=-3, le=3)]
Degrees = Annotated[float, Field(ge=-180, le=180)]
Sway = Annotated[float, Field(ge=-0.6, le=0.6)]  # radians to either side
Gain = Annotated[float, Field(ge=0, le=5)]
Inside = Annotated[float, Field(ge=0.05, le=0.95)]  # a share that is at neither end
Lean = Annotated[float, Field(ge=-0.8, le=0.8)]
Bend = Annotated[float, Field(ge=0.02, le=0.8)]

TOP_SPEED = 4.7  # of any animal, which sets how far ahead the planner looks
Speed = Annotated[float, Field(ge=0, le=TOP_SPEED)]
# Other activities, game clips, and the words that the studio uses for a path's gait.
_RESERVED = (
    "stand",
    "jump",
    "sit",
    "lie",
    "sleep",
    "stretch",
    "pant",
    "idle",
    "fall",
    "free",
    "mixed",
)

MOODS = ("walk", "trot", "gallop")  # the kinds of carriage that a gait blends

Pair = tuple[float, float]
TailShape = Annotated[tuple[Degrees, ...], Field(min_length=6, max_length=6)]  # base to tip
TailAngles = Annotated[
    tuple[Annotated[float, Field(ge=-5, le=5)], ...], Field(min_length=6, max_length=6)
]
Offset = tuple[Length, Length, Length]  # left, up and forward
LegPose = tuple[Degrees, Degrees, Degrees, Degrees]  # blade, upper bone, lower bone, foot
Swing = Annotated[
    tuple[Annotated[float, Field(ge=0.01, le=1)], ...], Field(min_length=5, max_length=5)
]
Bound = Annotated[float, Field(allow_inf_nan=True)]
LegKind = Literal["digitigrade", "hoofed", "plantigrade", "pillar", "sprawled"]
Proportion = Literal[
    "span",
    "belly",
    "neck",
    "tail",
    "foot",
    "roundness",
    "wrist",
    "blunt",
    "back",
    "head",
    "chin",
    "hind_foot",
    "hock",
    "stance",
]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Gait(Table):
    """One way of moving. The species files explain each value."""

    name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{0,29}$")]
    summary: Annotated[str, Field(max_length=200)]
    colour: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
    band: tuple[Speed, Speed] | None = None  # speeds of changing down from it, and up to it
    sustain: Annotated[float, Field(ge=0, le=12)] = 0.0
    backwards: bool = False
    has_lead: bool
    loop_speed: Annotated[Speed, Field(ge=0.1)]
    fastest: Annotated[Speed, Field(ge=0.2)]
    phases: Annotated[
        tuple[Annotated[float, Field(ge=-1, le=2)], ...], Field(min_length=4, max_length=4)
    ]
    speeds: Annotated[tuple[Speed, ...], Field(min_length=1)]
    periods: tuple[Annotated[float, Field(ge=1, le=12)], ...]
    duties: tuple[Annotated[float, Field(ge=0.1, le=0.9)], ...]
    track: tuple[Size, Size]
    lane: Size
    lead: tuple[Length, Length]
    crouch: tuple[Length, Length]
    rock: tuple[Length, Length]
    bounce: tuple[Length, Length]
    roll: tuple[Radians, Radians]
    yaw: tuple[Radians, Radians]
    pitch: Sway = 0.0  # of the whole trunk, once a step
    lean: Sway = 0.0  # of the whole trunk, once a stride
    bend: Annotated[float, Field(ge=0, le=1.2)] = 0.0  # of the trunk, sideways, once a stride
    flex: Share
    curl: tuple[Radians, Radians]
    lifts: tuple[Swing, Swing]
    least_lift: tuple[Gain, Gain]
    follow_through: tuple[Size, Size]
    reach: tuple[Size, Size]
    nod: tuple[Radians, Radians]  # once a step, and once a stride
    head_swing: Sway = 0.0  # sideways, once a stride
    tail_swing: Annotated[float, Field(ge=0, le=2)] = 0.0  # the same
    mood: tuple[Share, Share, Share]  # walk, trot and gallop
    stride_range: Annotated[float, Field(ge=0, le=0.5)]
    springiest: Gain
    sidestep: Annotated[float, Field(ge=0.1, le=2)]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.name in _RESERVED:
            raise ValueError(f"a gait cannot be called {', '.join(_RESERVED)}")
        if not len(self.speeds) == len(self.periods) == len(self.duties):
            raise ValueError("periods and duties need one value for each of the speeds")
        if list(self.speeds) != sorted(set(self.speeds)):
            raise ValueError("speeds must rise from each to the next")
        if self.band and self.band[0] > self.band[1]:
            raise ValueError("band must give the lower speed first")
        if self.band and self.backwards:
            raise ValueError("a gait that goes backwards can only be forced, so it has no band")
        if abs(sum(self.mood) - 1) > 0.011:
            raise ValueError("the three shares of mood must add up to 1")
        return self

    def mirrored(self) -> "Gait":
        """The same gait on the right lead."""
        left_hind, left_fore, right_hind, right_fore = self.phases
        phases = (right_hind - 0.5, right_fore - 0.5, left_hind + 0.5, left_fore + 0.5)
        return self.model_copy(update={"phases": phases})


class Carriage(Table):
    """How the head and the tail are held in one mood."""

    neck: Radians
    ears: Radians
    tail: TailShape


class Moods(Table):
    stand: Carriage
    walk: Carriage
    trot: Carriage
    gallop: Carriage
    jump: Carriage

    @property
    def all(self) -> tuple[Carriage, ...]:
        return self.stand, self.walk, self.trot, self.gallop, self.jump


class Trunk(Table):
    flexibility: Annotated[float, Field(ge=0.05, le=1)]
    head_steadiness: Share
    shoulder_rise: Annotated[float, Field(ge=0, le=3)] = 1.0


class Drift(Table):
    """Gains on the slow changes from one stride to the next."""

    stride: Annotated[float, Field(ge=0, le=2)] = 1.0
    carriage: Annotated[float, Field(ge=0, le=2)] = 1.0
    attention: Annotated[float, Field(ge=0, le=2)] = 1.0
    seed: Annotated[int, Field(ge=0)] = 0


class Tail(Table):
    wag: Gain
    curl: Gain
    delay: Annotated[float, Field(ge=0, le=2)] = 0.8
    bouts: Annotated[float, Field(ge=0, le=1)] = 0.0
    proud: TailShape
    limp: TailShape
    low: TailShape


class Leg(Table):
    kind: LegKind = "digitigrade"
    standing: tuple[Radians, Radians]
    poses: Annotated[dict[str, LegPose], Field(min_length=3, max_length=30)]


class Legs(Table):
    full_step: Annotated[float, Field(ge=0.3, le=2)]
    hind: Leg
    front: Leg


class Pose(Table):
    """Where an action leaves the spine and the head."""

    arch: Length
    neck: tuple[Radians, Radians]
    head: tuple[Radians, Radians, Radians]


class Stretching(Pose):
    tail: TailAngles


class Resting(Pose):
    tail: TailAngles
    wrap: TailAngles


class Dozing(Pose):
    bend: Annotated[float, Field(ge=0, le=2)]


class Sleeping(Resting, Dozing):
    rolls: tuple[Radians, Radians]
    paws: tuple[Offset, Offset, Offset, Offset]


class Panting(Table):
    breath: Annotated[float, Field(ge=0.5, le=20)]
    jaw: Share
    tail: TailAngles


class Actions(Table):
    sits: bool = True
    lies_down: Literal["sit", "kneel", "crouch", "drop", "stretch"] = "sit"
    rises: Literal["front", "hind", "together"] = "front"
    curls_up: bool
    sleeps_flat: bool = False
    withdraws: bool = False
    tail_wrap: Annotated[float, Field(ge=0.3, le=1.25)]
    tail_flag: Share
    attacks: Literal["bite", "swipe", "kick", "butt"] = "bite"
    calls: Literal["howl", "cry", "roar", "bellow", "neigh", "trumpet", "thump"] = "cry"
    eats: Literal["gulp", "graze", "browse", "root", "nibble"] = "gulp"
    drinks: Literal["lap", "suck"] = "lap"
    grooms: Literal["lick", "scratch", "nuzzle", "never"] = "scratch"
    pounces: bool = True
    shakes: bool = True
    rears: Share = 0.7
    sit: Resting
    lie: Resting
    sleep: Sleeping
    doze: Dozing
    bow: Stretching
    rock: Stretching
    pant: Panting

    @property
    def lies_on_forearms(self) -> bool:
        """Whether it lies on its forearms and hocks. It can then sit up, curl up, and bow."""
        return self.lies_down in ("sit", "crouch")

    @property
    def stretches_hind_legs(self) -> bool:
        return self.lies_on_forearms or self.lies_down == "kneel"


class Jumping(Table):
    rise: Annotated[float, Field(ge=0, le=5)] = 3.2  # 0 if it never jumps
    step: Annotated[float, Field(ge=0.3, le=1.25)] = 0.5  # the highest riser that it walks


class Sizes(Table):
    """Hip heights, in metres."""

    least: Annotated[float, Field(gt=0, le=100)]
    usual: Annotated[float, Field(gt=0, le=100)]
    most: Annotated[float, Field(gt=0, le=100)]

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        if not self.least <= self.usual <= self.most:
            raise ValueError("usual must lie between least and most")
        return self


class Template(Table):
    """Where the joints usually lie in a bare mesh of this kind. The species files explain each."""

    tops: tuple[Inside, Inside] = (0.55, 0.42)
    knees: tuple[Lean, Lean] = (0.1, 0.0)
    ankles: tuple[Inside, Inside] = (0.55, 0.4)
    toes: tuple[Inside, Inside] = (0.16, 0.18)
    zigzag: tuple[Bend, Bend] = (0.24, 0.2)
    head: Inside = 0.5
    horned: bool = True
    proboscis: bool = False


class Recognition(Table):
    """A model is shaped like the species of the lowest rank with a rule whose ranges all hold."""

    rank: int
    refines: str | None = None
    words: tuple[str, ...] = ()
    rules: tuple[dict[Proportion, tuple[Bound, Bound]], ...]


class Species(Table):
    name: str
    trunk: Trunk
    tail: Tail
    carriage: Moods
    legs: Legs
    actions: Actions
    gaits: Annotated[dict[str, Gait], Field(min_length=1, max_length=30)]
    drift: Drift = Drift()
    jump: Jumping = Jumping()
    size: Sizes | None = None
    skeleton: Template = Template()
    recognition: Recognition | None = None

    @model_validator(mode="after")
    def _has_a_slowest_gait(self) -> Self:
        if not (self.ladder and self.ladder[0].band == (0, 0) and not self.ladder[0].sustain):
            raise ValueError("the slowest of the gaits needs band = [0, 0], and no sustain")
        return self

    @property
    def ladder(self) -> list[Gait]:
        """The gaits that the animal picks by speed, slowest first."""
        chosen = (gait for gait in self.gaits.values() if gait.band)
        return sorted(chosen, key=lambda gait: (gait.band or ())[::-1])

    @property
    def by_speed(self) -> list[Gait]:
        """All of the gaits, slowest first, and then any that go backwards."""
        return sorted(
            self.gaits.values(), key=lambda g: (g.backwards, g.speeds[-1], (g.band or (0, inf))[1])
        )

    @property
    def top_speed(self) -> float:
        return max(gait.fastest for gait in self.gaits.values())

    def gait_like(self, mood: str) -> Gait:
        """The gait with the name of one of `MOODS`, or else the likest that it picks by speed."""
        column, ladder = MOODS.index(mood), self.ladder
        tried = ladder if mood == "walk" else ladder[1:] or ladder  # it runs, if it can
        return self.gaits.get(mood) or max(tried, key=lambda gait: gait.mood[column])
