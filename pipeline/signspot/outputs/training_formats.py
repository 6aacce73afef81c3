"""Formats for labelling tools and for training: COCO and PaddleOCR's."""

from __future__ import annotations

import json
import re
from pathlib import PurePath
from typing import Any

import shapely

from signspot.outputs.photos import Photos
from signspot.outputs.writer import Writer, bounds, pixel_points, printable
from signspot_client import Page


class CocoWriter(Writer):
    """In ASCII, since pycocotools opens a file in the system's encoding."""

    suffix = ".json"
    media_type = "application/json"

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
            f'"points": {json.dumps(pixel_points(word.polygon, page))}, "difficult": false}}'
            for word in page.words
        )
        name = PurePath(page.source).as_posix() if page.source else ""  # PPOCRLabel's names have "/", even on Windows
        return f"{printable(name)}{'' if page.page == 1 else f'#page={page.page}'}\t[{labels}]\n"


def _paddle_string(text: str) -> str:
    """PPOCRLabel turns JSON into Python by replacing these three words wherever they stand, even inside a string."""
    quoted = json.dumps(printable(text), ensure_ascii=False)
    return re.sub("(?<=tru)e|(?<=fals)e|(?<=nul)l", lambda letter: f"\\u{ord(letter[0]):04x}", quoted)
