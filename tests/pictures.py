"""Renders test pictures, and knows where their words are.

picture = render([*line("PHỞ BÒ", 320, 100), Text("Lotus", 320, 300, size=80, angle=20)])
picture.image, picture.array, picture.encode("JPEG"), picture.save(path)
picture.texts, picture.words, picture.contours, picture.page()
"""

import io
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from signspot.geometry.contours import from_quads
from signspot.outputs.fonts import font
from signspot_client import Line, Page, Word


@dataclass(frozen=True)
class Text:
    """One word, centred on (x, y) and turned anticlockwise by `angle` degrees. `size` is the font's, in pixels."""

    text: str
    x: float
    y: float
    size: int = 56
    angle: float = 0
    colour: str = "black"

    @property
    def ink_box(self):
        """Around the centre, before turning."""
        return font(self.size).getbbox(self.text, anchor="mm")

    @property
    def quad(self):
        """Clockwise from the word's top left."""
        left, top, right, bottom = self.ink_box
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        corners = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        return corners @ np.array([[cos, -sin], [sin, cos]]) + (self.x, self.y)


def _spaced(text, size):
    """Each word with the distance of its centre from the middle of the text."""
    words, space = text.split(), 0.4 * size
    widths = np.array([font(size).getlength(word) for word in words]) + space
    return zip(words, widths.cumsum() - widths / 2 - widths.sum() / 2, strict=True)


def line(text, x, y, size=56, angle=0, colour="black"):
    """The words of a straight line centred on (x, y)."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return [Text(word, x + at * cos, y - at * sin, size, angle, colour) for word, at in _spaced(text, size)]


def arc(text, x, y, radius, size=56, colour="black"):
    """Words along the top of the circle around (x, y), or along its bottom for a negative radius."""
    turns = [(word, at / radius) for word, at in _spaced(text, size)]
    return [
        Text(word, x + radius * math.sin(turn), y - radius * math.cos(turn), size, -math.degrees(turn), colour)
        for word, turn in turns
    ]


def contours_of(texts):
    """The true contours (n, 32, 2), without drawing anything."""
    return from_quads(np.array([text.quad for text in texts]).reshape(-1, 4, 2))


@dataclass(frozen=True)
class Picture:
    image: Image.Image
    placed: tuple[Text, ...]

    @property
    def array(self):
        return np.asarray(self.image)

    @property
    def texts(self):
        return [text.text for text in self.placed]

    @property
    def contours(self):
        return contours_of(self.placed)

    @property
    def words(self):
        """The true words, each with its quadrilateral."""
        return tuple(Word(text.text, 1.0, tuple(map(tuple, text.quad.round(1).tolist()))) for text in self.placed)

    def page(self, source=""):
        """The true result, with each word as a line of its own."""
        lines = tuple(Line(word.text, word.polygon, (index,)) for index, word in enumerate(self.words))
        return Page(source, 1, *self.image.size, self.words, lines)

    def encode(self, kind="PNG", **options):
        return encode(self.image, kind, **options)

    def save(self, path, **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.image.save(path, **options)
        return path


def encode(image, kind="PNG", **options):
    file = io.BytesIO()
    image.copy().save(file, kind, **options)  # saving leaves settings on an image, which trip the next format
    return file.getvalue()


def render(texts, size=(640, 480), background="white"):
    """`background` is a colour, or a PIL image that sets the size too."""
    image = background.convert("RGB") if isinstance(background, Image.Image) else Image.new("RGB", size, background)
    for text in texts:
        corner = np.floor(text.quad.min(0)).astype(int) - 2
        window = tuple(np.ceil(text.quad.max(0)).astype(int) + 2 - corner)
        left, top, right, bottom = text.ink_box
        ink = Image.new("L", (right - left + 4, bottom - top + 4))
        ImageDraw.Draw(ink).text((2 - left, 2 - top), text.text, 255, font(text.size), anchor="mm")
        cos, sin = math.cos(math.radians(text.angle)), math.sin(math.radians(text.angle))
        dx, dy = corner - (text.x, text.y)
        to_ink = (cos, -sin, cos * dx - sin * dy + 2 - left, sin, cos, sin * dx + cos * dy + 2 - top)
        mask = ink.transform(window, Image.Transform.AFFINE, to_ink, Image.Resampling.BICUBIC)
        image.paste(text.colour, tuple(corner.tolist()), mask)
    return Picture(image, tuple(texts))
