"""Label files that describe many photos: PaddleOCR's and COCO. Their tools label a photo as it is displayed."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from signspot.labels.paddle import parse_label_line
from signspot.labels.regions import Region, box_points, points_of
from signspot.labels.text_files import parse_lines, read_text
from signspot_client.errors import located
from signspot_training.datasets.image_files import find_image
from signspot_training.datasets.labels import Label, Scene, make_label

COCO_TEXT_KEYS = ("utf8_string", "transcription", "text")


def read_paddle(path: Path, images: Path) -> list[Scene]:
    """Lines of `image<TAB>[{"points": ..., "transcription": ...}, ...]`."""

    def parse(line: str) -> Scene:
        name, regions, page = parse_label_line(line)
        if page != 1:
            raise ValueError(f"it labels page {page} of {name}: save each page as an image of its own")
        return Scene(find_image(name, images), list(map(make_label, regions)), as_displayed=True)

    return parse_lines(path, parse)


def _coco_label(annotation: dict[str, Any]) -> Label:
    fields = annotation.get("attributes", {}) | annotation  # CVAT keeps the text among the attributes
    text = next((fields[key] for key in COCO_TEXT_KEYS if key in fields), None)
    if text is None and "rec" in fields:
        raise ValueError(
            "its text is given only as class numbers, which have lost their accents: use the owner's labels"
        )
    polygons = fields.get("segmentation")
    if isinstance(polygons, list) and len(polygons) > 1:
        raise ValueError("it has several polygons, and a word has one")
    if isinstance(polygons, list) and polygons:
        points = points_of(polygons[0])
    else:
        x, y, width, height = fields["bbox"]
        points = box_points(x, y, x + width, y + height)
    ignored = fields.get("iscrowd") or fields.get("ignore") or fields.get("legibility") == "illegible"
    return make_label(Region(points, "" if text is None else str(text), difficult=bool(ignored)))


def read_coco(path: Path, images: Path) -> list[Scene]:
    with located(str(path)):
        coco = json.loads(read_text(path))
        scenes = {image["id"]: Scene(find_image(image["file_name"], images), [], True) for image in coco["images"]}
        annotations = coco["annotations"]
    for number, annotation in enumerate(annotations, 1):
        with located(f"{path}, annotation {number}"):
            if annotation["image_id"] not in scenes:
                raise ValueError(f"no image has the id {annotation['image_id']}")
            scenes[annotation["image_id"]].words.append(_coco_label(annotation))
    return list(scenes.values())
