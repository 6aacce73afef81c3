"""Formats for labelling tools and for training: COCO and PaddleOCR's."""

from __future__ import annotations

import json
import re
from typing import Any

import numpy as np
import shapely

from signspot.contours import POINTS, edges, heights
from signspot.outputs.photos import Photos
from signspot.outputs.writer import Writer, bounds, pixel_points, printable
from signspot_client import Page
from signspot_client.results import Polygon

STRAIGHT = 0.15  # a word that bends by less than this share of its height needs only its corners


class CocoWriter(Writer):
    """In ASCII, since pycocotools opens a file in the system's encoding."""

    suffix = ".json"

    def __init__(self, only_source: str | None = None, photos: Photos | None = None) -> None:
        super().__init__(only_source, photos)
        self._images: list[dict[str, Any]] = []
        self._word_count = 0

    def start(self) -> str:
        return '{"info": {"description": "signspot"}, "categories": [{"id": 1, "name": "text"}], "annotations": ['

    def page(self, page: Page) -> str:
        size = {"width": page.width, "height": page.height}
        self._images.append({"id": self.page_count, "file_name": page.source, "page": page.page, **size})
        rows = []
        for word in page.words:
            self._word_count += 1
            points, (left, top, right, bottom) = pixel_points(word.polygon, page), bounds(word.polygon, page)
            annotation = {
                "id": self._word_count,
                "image_id": self.page_count,
                "category_id": 1,
                "iscrowd": 0,
                "segmentation": [[value for point in points for value in point]],
                "bbox": [left, top, right - left, bottom - top],
                "area": shapely.Polygon(points).area,
                "score": word.confidence,
                "utf8_string": word.text,  # as in COCO-Text
            }
            rows.append(f"{',' if self._word_count > 1 else ''}\n{json.dumps(annotation)}")
        return "".join(rows)

    def end(self) -> str:
        return f'\n], "images": {json.dumps(self._images)}}}\n'


class PaddleWriter(Writer):
    suffix = ".txt"

    def page(self, page: Page) -> str:
        labels = ", ".join(
            f'{{"transcription": {_paddle_string(word.text)}, '
            f'"points": {json.dumps(pixel_points(_few_points(word.polygon), page))}, "difficult": false}}'
            for word in page.words
        )
        return f"{printable(page.source)}{'' if page.page == 1 else f'#page={page.page}'}\t[{labels}]\n"


def _paddle_string(text: str) -> str:
    """PPOCRLabel turns JSON into Python by replacing these three words wherever they stand, even inside a string."""
    quoted = json.dumps(printable(text), ensure_ascii=False)
    return re.sub("(?<=tru)e|(?<=fals)e|(?<=nul)l", lambda letter: f"\\u{ord(letter[0]):04x}", quoted)


def _few_points(polygon: Polygon) -> Polygon:
    """Each point is a handle that someone may have to drag: four for a straight word, twelve for a bent one."""
    if len(polygon) != POINTS:
        return polygon
    contour = np.array(polygon)
    top, bottom = edges(contour)
    sides = shapely.linestrings([top[[0, -1]], bottom[[0, -1]]])
    bend = shapely.distance(sides[:, None], shapely.points([top, bottom])).max()
    step = 15 if bend <= STRAIGHT * heights(contour) else 3
    return polygon[: POINTS // 2 : step] + polygon[POINTS // 2 :: step]
