"""How a path is travelled, as opposed to where it goes."""

from dataclasses import astuple, dataclass, fields

from purrform.arguments import checked
from purrform.errors import PurrformError, require_known, require_type, require_within


@checked
@dataclass(frozen=True)
class Style:
    """Four sliders, each from -1 to 1, with 0 the animal's ordinary way.

    `crouch` lowers the body, `bounce` adds spring to each step, `stride` makes steps longer and
    fewer, and `energy` lifts the paws, head, ears and tail.
    """

    crouch: float = 0.0
    bounce: float = 0.0
    stride: float = 0.0
    energy: float = 0.0

    def __post_init__(self) -> None:
        for slider, value in zip(fields(self), astuple(self), strict=True):
            require_within(f"A style's {slider.name}", value, -1, 1)


STYLES = {
    "plain": Style(),
    "sneak": Style(crouch=1.0, bounce=-0.9, stride=0.3, energy=0.1),
    "happy": Style(crouch=-0.4, bounce=0.9, stride=-0.3, energy=1.0),
    "tired": Style(crouch=0.15, bounce=0.2, stride=-0.35, energy=-1.0),
}


def style_of(style: Style | str) -> Style:
    """A style as it is, or the one of that name."""
    if isinstance(style, Style):
        return style
    require_type("A style", style, str, "Give its name, or a Style.")
    require_known("style", style, STYLES)
    return STYLES[style]


@checked
@dataclass(frozen=True)
class ForcedGait:
    """Use one gait from `start` to `end`, in seconds of a path's recording, whatever the speed.

    As in a `Place`, a time between -1 and 0 lies on the link that leads to the path.
    It must be a gait of the species of the take that it is given to.
    """

    gait: str
    start: float
    end: float

    def __post_init__(self) -> None:
        if not -1 < self.start < self.end < float("inf"):
            raise PurrformError(
                f"A gait cannot be forced from {self.start:g} to {self.end:g} s of a recording. "
                "Give a start of 0 or more, and a later end."
            )
