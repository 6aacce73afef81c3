"""The results of PaddleOCR and RapidOCR. Their regions are mostly lines, not words."""

from __future__ import annotations

import json
from typing import Any

from signspot.labels.entries import Entry, words_of
from signspot_client import Word


def label_entry(row: str) -> Entry:
    """`name<TAB>[regions]`: a line of system_results.txt, of PGNet's results or of a Label.txt."""
    name, _, regions = row.partition("\t")
    source, _, page = name.partition("#page=")
    return Entry(source, _words(json.loads(regions)), int(page or 1))


def json_entry(result: Any, name: str) -> Entry:
    """PaddleOCR 3's `save_to_json`, or a dump of RapidOCR's `to_json` or of PaddleOCR 2's `ocr` for image `name`."""
    if isinstance(result, dict):
        result = result.get("res", result)
        regions = zip(result["rec_polys"], result["rec_texts"], result["rec_scores"], strict=True)
        words = tuple(word for region in regions for word in words_of(*region))
        return Entry(result.get("input_path") or name, words, (result.get("page_index") or 0) + 1)
    if result and len(result) == 1 and not _is_region(result[0]):
        result = result[0]  # PaddleOCR 2 gives a list of pages
    return Entry(name, _words(result or []))


def _is_region(item: Any) -> bool:
    return isinstance(item, dict) or (bool(item) and len(item) == 2 and isinstance(item[1][0], str))


def _words(regions: list[Any]) -> tuple[Word, ...]:
    words = []
    for region in regions:
        match region:
            case {"points": points, "transcription": text}:
                words += words_of(points, text, region.get("score"))
            case {"box": points, "txt": text, "score": score} | [points, [str(text), score]]:
                words += words_of(points, text, score)
            case _:
                raise ValueError(f"not a region of PaddleOCR or RapidOCR: {str(region)[:80]}")
    return tuple(words)
