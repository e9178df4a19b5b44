"""A page to draw charts on, with smooth edges at any size."""

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
Box = tuple[float, float, float, float]  # left, top, right, bottom

PAPER: Colour = (251, 248, 243)
INK: Colour = (52, 46, 42)
FAINT_INK: Colour = (112, 103, 95)
FINE = 4  # round shapes are drawn this much larger, then reduced


class Sheet:
    """Lengths are in points, of which there are `scale` pixels each."""

    def __init__(self, size: tuple[int, int], scale: float) -> None:
        self.image, self.scale = Image.new("RGB", size, PAPER), scale
        self._draw = ImageDraw.Draw(self.image)
        self._fonts: dict[float, ImageFont.FreeTypeFont | ImageFont.ImageFont] = {}

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        """A box in whole pixels, at least one each way."""
        left, top, right, bottom = (round(side * self.scale) for side in box)
        return left, top, max(right, left + 1), max(bottom, top + 1)

    def fill(self, box: Box, colour: Colour) -> None:
        self.image.paste(colour, self.pixels(box))

    def rounded(self, box: Box, radius: float, content: Colour | Image.Image) -> None:
        """Fill a box with round corners by a colour, or by a picture of its size in pixels."""
        left, top, right, bottom = self.pixels(box)
        mask = Image.new("L", (right - left, bottom - top), 255)
        reach = min(round(radius * self.scale), mask.width // 2, mask.height // 2)
        if reach:
            disc = Image.new("L", (2 * reach * FINE,) * 2)
            ImageDraw.Draw(disc).ellipse((0, 0, disc.width - 1, disc.height - 1), 255)
            disc = disc.reduce(FINE)
            for x in (0, 1):
                for y in (0, 1):
                    corner = disc.crop((x * reach, y * reach, (x + 1) * reach, (y + 1) * reach))
                    mask.paste(corner, (x * (mask.width - reach), y * (mask.height - reach)))
        self.image.paste(content, (left, top, right, bottom), mask)

    def text(
        self, x: float, y: float, words: str, size: float, anchor: str = "lm", colour: Colour = INK
    ) -> None:
        self._draw.text((x * self.scale, y * self.scale), words, colour, self._font(size), anchor)

    def text_width(self, words: str, size: float) -> float:
        return float(self._font(size).getlength(words)) / self.scale

    def badge(self, x: float, y: float, number: int) -> None:
        """The numbered disc that ties a frame to its place on the time axis."""
        self.rounded((x - 13, y - 13, x + 13, y + 13), 13, INK)
        self.text(x, y, str(number), 17, "mm", PAPER)

    def _font(self, size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
        if size not in self._fonts:
            self._fonts[size] = ImageFont.load_default(max(size * self.scale, 1.0))
        return self._fonts[size]
