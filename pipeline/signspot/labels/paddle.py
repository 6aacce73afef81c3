"""The labels and results of PaddleOCR and RapidOCR. Their regions are mostly lines, not words."""

from __future__ import annotations

import json
from typing import Any

from signspot.labels.regions import Labelled, Region, points_of


def parse_label_line(line: str) -> Labelled:
    """`name<TAB>[regions]`: a line of a Label.txt, of system_results.txt or of PGNet's results."""
    name, _, regions = line.partition("\t")
    if not regions.lstrip().startswith("["):
        raise ValueError("expected an image's name, a tab and a JSON list of regions")
    source, _, page = name.strip().partition("#page=")
    return Labelled(source, [_region(region) for region in json.loads(regions)], int(page or 1))


def parse_dump(text: str, name: str) -> Labelled:
    """PaddleOCR 3's `save_to_json`, or a dump of RapidOCR's `to_json` or of PaddleOCR 2's `ocr` for image `name`."""
    result = json.loads(text)
    if isinstance(result, dict):
        result = result.get("res", result)
        columns = zip(result["rec_polys"], result["rec_texts"], result["rec_scores"], strict=True)
        regions = [_region([points, [text, score]]) for points, text, score in columns]
        return Labelled(result.get("input_path") or name, regions, (result.get("page_index") or 0) + 1)
    if result and len(result) == 1 and not _is_region(result[0]):
        result = result[0]  # PaddleOCR 2 gives a list of pages
    return Labelled(name, [_region(region) for region in result or []])


def _is_region(item: Any) -> bool:
    return isinstance(item, dict) or (bool(item) and len(item) == 2 and isinstance(item[1][0], str))


def _region(region: Any) -> Region:
    match region:
        case {"points": points, "transcription": str(text)}:
            return Region(points_of(points), text, region.get("score"), bool(region.get("difficult")))
        case {"box": points, "txt": str(text), "score": score} | [points, [str(text), score]]:
            return Region(points_of(points), text, score)
    raise ValueError(f"expected a region's points and its transcription, found {str(region)[:80]}")
