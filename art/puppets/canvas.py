"""Inks and colours shapes, back to front, as SVG."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from art.puppets.shapes import Shape, mix, tube

BOX = 256
PIVOT = 138 + 246j  # right of the middle, to leave room for motion curves behind a runner
INK = "#24142b"
LINE = 2.3  # round each form
CONTOUR = 3.5  # round the whole figure
LIGHT = 0.75 - 0.66j  # towards it


@dataclass(frozen=True)
class Tone:
    lit: str
    shadow: str

    def on(self, near: bool) -> "Tone":
        """The far side of the body is a step darker."""
        return self if near else Tone(self.shadow, _blend(self.shadow, INK, 0.22))


class Canvas:
    def __init__(self) -> None:
        self._shapes: list[str] = []
        self._contour: list[str] = []
        self._marks: list[str] = []

    def form(self, tone: Tone, *shapes: Shape, shade: float = 3.5, line: float = LINE) -> None:
        """Shapes merged under one outline, with a shadow `shade` deep away from the light."""
        with self.inside(tone, *shapes, shade=shade, line=line):
            pass

    @contextmanager
    def inside(
        self, tone: Tone, *shapes: Shape, shade: float = 3.5, line: float = LINE
    ) -> Iterator[None]:
        """Draw a form, and keep within it whatever is drawn meanwhile."""
        name = f"s{len(self._shapes)}"
        data = "".join(_data(_clockwise(shape)) + "Z" for shape in shapes)
        use = f'<use href="#{name}"'
        self._shapes.append(
            f'<path id="{name}" d="{data}"/><clipPath id="in-{name}">{use}/></clipPath>'
        )
        if line:
            self._marks.append(f'{use} stroke="{INK}" stroke-width="{2 * line:g}"/>')
        if line >= LINE:
            self._contour.append(f"{use}/>")
        self._marks.append(f'{use} fill="{tone.shadow if shade else tone.lit}"/>')
        self._marks.append(f'<g clip-path="url(#in-{name})">')
        if shade:
            shift = _pair(LIGHT * shade)
            self._marks.append(f'{use} fill="{tone.lit}" transform="translate({shift})"/>')
        yield
        if self._marks[-1].startswith("<g "):
            self._marks.pop()
        else:
            self._marks.append("</g>")

    def patch(self, colour: str, shape: Shape, line: float = 0.0) -> None:
        """Flat colour."""
        edge = f' stroke="{INK}" stroke-width="{line:g}"' if line else ""
        self._marks.append(f'<path d="{_data(shape)}Z" fill="{colour}"{edge}/>')

    def stroke(self, shape: Shape, width: float = LINE, colour: str = INK) -> None:
        """A brush line, which tapers at both ends."""
        radii = (width * 0.2, width * 0.46, width * 0.5, width * 0.46, width * 0.2)
        self.patch(colour, tube(shape, radii, steps=3 + len(shape.points) // 2))

    def svg(self) -> str:
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {BOX} {BOX}">',
                "<defs>",
                *self._shapes,
                "</defs>",
                f'<g transform="translate({_pair(PIVOT)})" fill="{INK}" stroke-linejoin="round">',
                f'<g stroke="{INK}" stroke-width="{2 * CONTOUR:g}">{"".join(self._contour)}</g>',
                *self._marks,
                "</g>",
                "</svg>\n",
            ]
        )


def tenths(value: float) -> float:
    """Rounded off centre, so that a last bit's difference between machines cannot tip a half."""
    return round(value + 1.234e-5, 1) + 0.0


def _pair(point: complex) -> str:
    return f"{tenths(point.real):g},{tenths(point.imag):g}"


def _data(shape: Shape) -> str:
    return f"M{_pair(shape.points[0])}C{' '.join(map(_pair, shape.points[1:]))}"


def _clockwise(shape: Shape) -> Shape:
    """Shapes that wind the same way leave no hole where they overlap."""
    ring = shape.points
    area = sum((ring[n - 1].conjugate() * ring[n]).imag for n in range(len(ring)))
    return shape if area >= 0 else shape.backwards()


def _blend(a: str, b: str, share: float) -> str:
    pairs = zip(bytes.fromhex(a[1:]), bytes.fromhex(b[1:]), strict=True)
    return "#" + bytes(round(mix(x, y, share)) for x, y in pairs).hex()
