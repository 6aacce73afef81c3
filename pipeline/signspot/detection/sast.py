"""SAST's outlines: cells of the centre line are assigned to words by the quads they predict, then give the borders."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np

from signspot.detection.detector import Detector, Outlines, Seen
from signspot.geometry.contours import POINTS, from_edges, resample
from signspot.networks.weights import Thresholds

STRIDE = 4
OFFSET_UNIT = 8.0  # offsets come as asinh(pixels / 8): exact when near, and in range when far
# Each cell points to seven places: the word's centre (TCO), its corners (TVO), and the borders beside the cell (TBO).
PLACES = 7
CENTRE, TOP_LEFT, TOP_RIGHT, BOTTOM_RIGHT, BOTTOM_LEFT, TOP, BOTTOM = range(PLACES)
MIN_CELLS = 2
MAX_SLICES = 7


class Sast(Detector):
    def outlines(self, seen: Seen, thresholds: Thresholds) -> Outlines:
        answers = seen.networks.run_all(self.graph, [{"features": each} for each in seen.of_each_sheet("features")])
        contours, scores = zip(*(outlines(answer["maps"][0]) for answer in answers), strict=True)
        sheets = np.repeat(np.arange(len(scores)), list(map(len, scores)))
        return Outlines(
            sheets, np.concatenate(contours), 2 * np.concatenate(scores) - 1
        )  # a blob's mean is over a half


def outlines(maps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Contours and their scores, from maps (15, height / 4, width / 4): a logit, then x and y to each place."""
    rows, columns = np.nonzero(maps[0] > 0)
    blobs = cv2.connectedComponents((maps[0] > 0).view(np.uint8), connectivity=4)[1][rows, columns]
    cells = (np.stack([columns, rows], 1) + 0.5) * STRIDE
    values = maps[:, rows, columns].T.astype(np.float32)
    places = cells[:, None] + OFFSET_UNIT * np.sinh(values[:, 1:].clip(-7, 7)).reshape(-1, PLACES, 2)
    chances = 1 / (1 + np.exp(-values[:, 0]))
    by_blob = np.split(np.argsort(blobs, kind="stable"), np.bincount(blobs).cumsum()[:-1])
    words = [blob[word] for blob in by_blob for word in _words(cells[blob], places[blob])]
    contours = np.array([_contour(cells[word], places[word]) for word in words], np.float32).reshape(-1, POINTS, 2)
    return contours, np.array([chances[word].mean() for word in words], np.float32)


def _chord(places: np.ndarray) -> np.ndarray:
    return (places[..., [TOP_RIGHT, BOTTOM_RIGHT], :] - places[..., [TOP_LEFT, BOTTOM_LEFT], :]).mean(-2)


def _words(cells: np.ndarray, places: np.ndarray) -> Iterator[np.ndarray]:
    """Point-to-quad assignment, which parts words whose centre lines touch. A word's middle cell sees it best."""
    waiting = np.argsort(np.linalg.norm(places[:, CENTRE] - cells, axis=1))
    while len(waiting) >= MIN_CELLS:
        quad = places[waiting[0]]
        chord, height = _chord(quad), np.linalg.norm(quad[TOP] - quad[BOTTOM])
        length = np.linalg.norm(chord) + 1e-3
        x, y = (places[waiting, CENTRE] - quad[CENTRE]).T
        along, across = np.abs([x * chord[0] + y * chord[1], x * chord[1] - y * chord[0]]) / length
        belongs = (along <= 0.6 * length + STRIDE) & (across <= 0.6 * height + 0.1 * length + STRIDE)
        if belongs.sum() >= MIN_CELLS:
            yield waiting[belongs]
        waiting = waiting[~belongs]


def _contour(cells: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Slices of the word give its borders; the two end slices, which see them best, give its corners."""
    chord = _chord(places).mean(0)
    height = np.linalg.norm(places[:, TOP] - places[:, BOTTOM], axis=1).mean()
    count = min(int(np.clip(1.5 * np.linalg.norm(chord) / (height + 1), 2, MAX_SLICES)), len(cells))
    slices = np.array([part.mean(0) for part in np.array_split(places[np.argsort(cells @ chord)], count)])
    top = np.vstack([slices[0, TOP_LEFT], slices[:, TOP], slices[-1, TOP_RIGHT]])
    bottom = np.vstack([slices[0, BOTTOM_LEFT], slices[:, BOTTOM], slices[-1, BOTTOM_RIGHT]])
    return from_edges(resample(top), resample(bottom))
