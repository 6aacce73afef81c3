"""How often GeoJSON makes one point of a sign's two sightings, and how often it does so for two signs.

Each photo gets a second view: cropped, slanted, smaller and blurred. Blocks that then cover each other are one sign.
"""

from __future__ import annotations

import argparse
import json
from dataclasses import replace

import cv2
import numpy as np
import shapely

from signspot import Block, Location, Page, Reader, export, find_images
from signspot.images.sources import open_source

HERE = Location(10.7725, 106.698)
LEAST_LETTERS = 6  # smaller blocks are mostly scraps


def second_view(photo: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The view, and the matrix that takes the photo's points into it."""
    size, corners = np.array(photo.shape[1::-1]), np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    seen = abs(corners - rng.uniform(0, 0.15, (4, 2))) * size
    size = (size * rng.uniform(0.6, 0.9)).astype(int)
    matrix = cv2.getPerspectiveTransform(seen.astype(np.float32), (corners * size).astype(np.float32))
    return cv2.warpPerspective(cv2.GaussianBlur(photo, (0, 0), 0.8), matrix, size.tolist()), matrix


def text_of(block: Block, page: Page) -> str:
    return " ".join(page.lines[line].text for line in block.lines)


def signs(page: Page) -> list[Block]:
    return [block for block in page.blocks if sum(map(str.isalnum, text_of(block, page))) >= LEAST_LETTERS]


def only(blocks: list[Block], page: Page) -> Page:
    """At one position, with only these blocks' lines."""
    kept = [line for block in blocks for line in block.lines]
    renumbered = tuple(Block(block.polygon, (tuple(map(kept.index, block.lines)),)) for block in blocks)
    return replace(page, lines=tuple(page.lines[line] for line in kept), blocks=renumbered, location=HERE)


def points(pages: list[Page]) -> list[dict]:
    return [feature["properties"] for feature in json.loads(export(pages, "geojson"))["features"]]


def report(views: list[tuple[Page, Page, np.ndarray]]) -> None:
    merged = []
    for first, second, matrix in views:
        for one in signs(first):
            moved = shapely.MultiPoint(cv2.perspectiveTransform(np.array([one.polygon], float), matrix)[0]).convex_hull
            for other in signs(second):
                outline = shapely.MultiPoint(other.polygon).convex_hull
                if moved.intersection(outline).area > moved.union(outline).area / 2:
                    merged.append(len(points([only([one], first), only([other], second)])) == 1)
    print(f"Of {len(merged)} signs that were seen twice, {sum(merged)} became one point.")
    strangers = points([only(signs(first), first) for first, _, _ in views])
    print(f"With all the photos at one position, {sum(point['sightings'] for point in strangers)} signs gave these:")
    print(*(f"{point['sightings']} x {point['text']!r}" for point in strangers if point["sightings"] > 1), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", help="a folder of street photos of different places")
    reader, rng, views = Reader(), np.random.default_rng(0), []
    for path in find_images(parser.parse_args().photos):
        view, matrix = second_view(photo := open_source(path)[0](), rng)
        views.append((reader.read(photo), reader.read(view), matrix))
    report(views)


if __name__ == "__main__":
    main()
