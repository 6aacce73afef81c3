"""Cuts a labelled line of print into words, at the widest gaps in its ink."""

from __future__ import annotations

import cv2
import numpy as np

from signspot.geometry.contour_fitting import contour_of
from signspot.geometry.contours import heights, lengths, sections
from signspot.geometry.pictures import unbend
from signspot_training.datasets.labels import Label

HEIGHT = 32  # at which the ink is examined
MARGIN = 3  # beside a word's ink, in those pixels
LEEWAY = 0.5  # letters by which a gap may be from where the text puts it, and...
DRIFT = 0.04  # ...this share of the line more, since letters differ in width


def split_line(image: np.ndarray, line: Label) -> list[Label]:
    """The line's words. If its gaps do not match the spaces of its text, the line, marked to be ignored."""
    if len(texts := line.text.split()) < 2:
        return [line]
    contour = contour_of(line.points)
    width = int(np.clip(HEIGHT * lengths(contour) / max(heights(contour), 1), 1, 8192))
    grey = cv2.cvtColor(unbend(image, contour[None], width, HEIGHT)[0], cv2.COLOR_RGB2GRAY)
    dark = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].astype(bool)
    inked = np.flatnonzero((dark if dark.mean() < 0.5 else ~dark)[2:-2].any(0))
    gaps = np.diff(inked) - 1
    if np.count_nonzero(gaps) >= len(texts) - 1:
        cuts = np.sort(np.argsort(gaps)[1 - len(texts) :])
        places = ((inked[cuts] + inked[cuts + 1]) / 2 - inked[0]) / (inked[-1] - inked[0])
        spaces = (np.cumsum([len(text) + 1 for text in texts[:-1]]) - 0.5) / len(line.text)
        if np.abs(places - spaces).max() < LEEWAY / len(line.text) + DRIFT:
            starts, stops = inked[np.r_[0, cuts + 1]] - MARGIN, inked[np.r_[cuts, -1]] + 1 + MARGIN
            spans = zip(starts / width, stops / width, texts, strict=True)
            return [
                Label(sections(contour[None], *np.array([[start], [stop]]))[0], text) for start, stop, text in spans
            ]
    return [Label(line.points, "", ignored=True)]
