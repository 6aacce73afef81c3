"""What reading returns, embedded and served alike. `to_dict` gives the JSON Lines form."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

Polygon = tuple[tuple[float, float], ...]


def _polygon(points: list[list[float]]) -> Polygon:
    return tuple((x, y) for x, y in points)


@dataclass(frozen=True, slots=True)
class Word:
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
class Line:
    """Words that follow one another. `words` holds their positions in `Page.words`."""

    text: str
    polygon: Polygon
    words: tuple[int, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "polygon": [list(p) for p in self.polygon], "words": list(self.words)}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Line:
        return cls(fields["text"], _polygon(fields["polygon"]), tuple(fields["words"]))


@dataclass(frozen=True, slots=True)
class Page:
    """One image, or one page of a document, with its words and lines in reading order."""

    source: str
    page: int
    width: int
    height: int
    words: tuple[Word, ...] = ()
    lines: tuple[Line, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def _repr_jpeg_(self) -> bytes | None:
        """How a notebook shows a page. The client installed alone cannot draw."""
        return import_module("signspot.outputs.overlay").notebook_picture(self) if find_spec("signspot") else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "page": self.page,
            "width": self.width,
            "height": self.height,
            "words": [word.to_dict() for word in self.words],
            "lines": [line.to_dict() for line in self.lines],
        }

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Page:
        words = tuple(map(Word.from_dict, fields["words"]))
        lines = tuple(map(Line.from_dict, fields["lines"]))
        return cls(fields["source"], fields["page"], fields["width"], fields["height"], words, lines)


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
