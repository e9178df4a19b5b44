"""A job and its outcome: small values that can be sent between machines."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class AnimalSpec:
    """The arguments of `load_rig`."""

    model: str | None = None  # None is the cat
    map: str | None = None
    height: float | None = None
    preset: str | None = None  # the name of a built-in species
    species: str | None = None  # or else a species file
    clips_from: str | None = None  # "own" or "none"
    donor: str | None = None  # or else the model whose clips it uses


@dataclass(frozen=True, slots=True)
class Wander:
    seed: int
    seconds: float


@dataclass(frozen=True, slots=True)
class Settings:
    """Options of `animate`."""

    fps: float | None = None
    size: tuple[int, int] | None = None
    stage: str | None = None  # the name of a built-in one
    ground: str | None = None  # or else a ground's file
    stage_scale: float | None = None
    gait: str | None = None
    moving: str | None = None
    speed: float = 1.0
    scale: float | None = None
    up: str | None = None


@dataclass(frozen=True, slots=True)
class Job:
    """One output. Its inputs are paths as read from a jobs file, and keys once it is sealed."""

    output: str  # under the batch's folder, with forward slashes
    source: str | Wander
    animal: AnimalSpec | None  # None keeps a take's own, and is otherwise the cat
    style: str | None
    settings: Settings

    @property
    def inputs(self) -> tuple[str, ...]:
        animal = self.animal or AnimalSpec()
        files = (animal.model, animal.map, animal.species, animal.donor, self.settings.ground)
        return tuple(dict.fromkeys(each for each in (self.source, *files) if isinstance(each, str)))

    def sealed(self, key: Callable[[str, bool], str]) -> "Job":
        """The job with `key(path, is_model)` for each path, so that it means the same anywhere."""
        animal, source = self.animal, self.source
        if animal and animal.model:
            anatomy = animal.map and key(animal.map, False)
            animal = replace(animal, model=key(animal.model, True), map=anatomy)
        if animal and animal.species:
            animal = replace(animal, species=key(animal.species, False))
        if animal and animal.donor:
            animal = replace(animal, donor=key(animal.donor, True))
        source = source if isinstance(source, Wander) else key(source, False)
        settings, ground = self.settings, self.settings.ground
        if ground:  # a heightmap is far smaller than its mesh, so it is sent as it is
            settings = replace(settings, ground=key(ground, not ground.lower().endswith(".png")))
        return replace(self, source=source, animal=animal, settings=settings)


@dataclass(frozen=True)
class Made:
    content: bytes
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Failed:
    reason: str


Outcome = Made | Failed
