"""What reading returns, embedded and served alike. `to_dict` gives the JSON Lines form."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

Polygon = tuple[tuple[float, float], ...]
Box = tuple[float, float, float, float]


def _polygon(points: list[list[float]]) -> Polygon:
    return tuple((x, y) for x, y in points)


class _Outlined:
    __slots__ = ()
    polygon: Polygon

    @property
    def box(self) -> Box:
        """Left, top, right and bottom of the polygon."""
        xs, ys = zip(*self.polygon, strict=True)
        return min(xs), min(ys), max(xs), max(ys)


@dataclass(frozen=True, slots=True)
class Word(_Outlined):
    """The polygon runs along the word's top edge in reading order, then back along its bottom, in pixels."""

    text: str
    confidence: float
    polygon: Polygon

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "confidence": self.confidence, "polygon": [list(p) for p in self.polygon]}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Word:
        return cls(fields["text"], fields["confidence"], _polygon(fields["polygon"]))


@dataclass(frozen=True, slots=True)
class Line(_Outlined):
    """Words that follow one another, or a table's cell.

    `words` holds their positions in `Page.words`. `confidence` is that of the least sure of them.
    """

    text: str
    polygon: Polygon
    words: tuple[int, ...]
    confidence: float = 1.0

    def to_dict(self) -> dict[str, Any]:
        polygon = [list(p) for p in self.polygon]
        return {"text": self.text, "confidence": self.confidence, "polygon": polygon, "words": list(self.words)}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Line:
        return cls(fields["text"], _polygon(fields["polygon"]), tuple(fields["words"]), fields.get("confidence", 1.0))


@dataclass(frozen=True, slots=True)
class Block(_Outlined):
    """A sign, a paragraph or a table. `rows` holds positions in `Page.lines`; only a table has several in a row."""

    polygon: Polygon
    rows: tuple[tuple[int, ...], ...]

    @property
    def lines(self) -> tuple[int, ...]:
        return tuple(line for row in self.rows for line in row)

    def to_dict(self) -> dict[str, Any]:
        rows = [list(row) for row in self.rows]
        return {"polygon": [list(p) for p in self.polygon], "lines": list(self.lines), "rows": rows}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Block:
        return cls(_polygon(fields["polygon"]), tuple(map(tuple, fields["rows"])))


@dataclass(frozen=True, slots=True)
class Location:
    """Where the camera stood, in degrees of WGS 84. South and west are negative."""

    latitude: float
    longitude: float

    @property
    def is_on_earth(self) -> bool:
        return abs(self.latitude) <= 90 and abs(self.longitude) <= 180

    def to_dict(self) -> dict[str, Any]:
        return {"latitude": self.latitude, "longitude": self.longitude}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Location:
        return cls(fields["latitude"], fields["longitude"])


@dataclass(frozen=True, slots=True)
class Page:
    """One image, document's page or video's frame, with its words, lines and blocks in reading order."""

    source: str
    page: int
    width: int
    height: int
    words: tuple[Word, ...] = ()
    lines: tuple[Line, ...] = ()
    blocks: tuple[Block, ...] = ()
    # Each of these is None, and has no key in `to_dict`, unless the file gives it.
    location: Location | None = None
    taken: str | None = None  # ISO 8601, with an offset from UTC only if the file has one
    seconds: float | None = None  # from a video's start to this frame

    # Makes a JPEG file of a page. Importing `signspot` sets it: the client alone cannot draw.
    painter: ClassVar[Callable[[Page], bytes] | None] = None

    @property
    def rows(self) -> tuple[tuple[int, ...], ...]:
        """The rows of all blocks. On a page without blocks, each line is a row."""
        rows = tuple(row for block in self.blocks for row in block.rows)
        return rows or tuple((line,) for line in range(len(self.lines)))

    @property
    def text(self) -> str:
        """With a tab between the cells of a row."""
        return "\n".join("\t".join(self.lines[line].text for line in row) for row in self.rows)

    def _repr_jpeg_(self) -> bytes | None:
        """How a notebook shows a page."""
        return Page.painter(self) if Page.painter else None

    def to_dict(self) -> dict[str, Any]:
        optional = {"location": self.location and self.location.to_dict(), "taken": self.taken, "seconds": self.seconds}
        return {
            "source": self.source,
            "page": self.page,
            "width": self.width,
            "height": self.height,
            **{key: value for key, value in optional.items() if value is not None},
            "words": [word.to_dict() for word in self.words],
            "lines": [line.to_dict() for line in self.lines],
            "blocks": [block.to_dict() for block in self.blocks],
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Page:
        words = tuple(map(Word.from_dict, fields["words"]))
        lines = tuple(Line.from_dict(_with_confidence(line, words)) for line in fields["lines"])
        blocks = tuple(map(Block.from_dict, fields.get("blocks", ())))
        location = None if fields.get("location") is None else Location.from_dict(fields["location"])
        optional = location, fields.get("taken"), fields.get("seconds")
        return cls(fields["source"], fields["page"], fields["width"], fields["height"], words, lines, blocks, *optional)


def _with_confidence(line: dict[str, Any], words: tuple[Word, ...]) -> dict[str, Any]:
    """A saved line may have none of its own."""
    if "confidence" in line:
        return line
    return line | {"confidence": min((words[word].confidence for word in line["words"]), default=1.0)}


@dataclass(frozen=True, slots=True)
class Failure:
    """Stands in for an input that could not be read, so that one bad file loses no other result."""

    source: str
    error: str

    def to_dict(self) -> dict[str, Any]:
        return {"source": self.source, "error": self.error}


Result = Page | Failure


def result_from_dict(fields: dict[str, Any]) -> Result:
    return Failure(fields["source"], fields["error"]) if "error" in fields else Page.from_dict(fields)
