"""Sets words on a sheet without drawing them, photographs the sheet, and lays it out."""

from dataclasses import replace

import cv2
import numpy as np

from pictures import Text, contours_of
from signspot.outputs.fonts import font
from signspot.spotting import assemble

SIZE = 2000
CORNERS = np.float32([(0, 0), (1000, 0), (1000, 1000), (0, 1000)])
# Where a camera sees those corners of the sheet.
VIEWS = {
    "flat": CORNERS,
    "tilted": np.float32([(170, 0), (1155, 170), (985, 1155), (0, 985)]),
    "from the left": np.float32([(0, 0), (850, 130), (850, 870), (0, 1000)]),
    "from below": np.float32([(140, 80), (860, 30), (1000, 950), (0, 1000)]),
}


def put(text, x, y, size=24, align=0.0, width=None):
    """A line whose left end (`align` 0), middle (0.5) or right end (1) is at x. `width` justifies it."""
    words = text.split()
    widths = np.array([font(size).getlength(word) for word in words])
    space = 0.3 * size if width is None or len(words) < 2 else (width - widths.sum()) / (len(words) - 1)
    ends = (widths + space).cumsum() - space
    centres = x - align * ends[-1] + ends - widths / 2 if words else []
    return [Text(word, centre, y, size) for word, centre in zip(words, centres, strict=True)]


def stack(lines, x, y, pitch=34, **options):
    return [word for row, text in enumerate(lines) for word in put(text, x, y + row * pitch, **options)]


def table(rows, columns, y, pitch=44):
    """`rows` have tabs between their cells. Each column is its x, or its x and its `align`."""
    cells = zip(*(row.split("\t") for row in rows), strict=True)
    columns = [column if isinstance(column, tuple) else (column, 0) for column in columns]
    return [w for texts, (x, align) in zip(cells, columns, strict=True) for w in stack(texts, x, y, pitch, align=align)]


def photographed(texts, view="flat", seed=0):
    """The words, shuffled, and their contours, as loose and as unsteady as a detector's."""
    random = np.random.default_rng(seed)
    texts = [texts[index] for index in random.permutation(len(texts))]
    contours = contours_of(texts).astype(float)
    for contour, text in zip(contours, texts, strict=True):
        if not text.angle:
            contour[:16, 1] = min(contour[0, 1], text.y - 0.3 * text.size)
            contour[16:, 1] = max(contour[16, 1], text.y + 0.4 * text.size)
        contour += random.normal(0, 0.03 * text.size, 2)
    seen = cv2.perspectiveTransform(contours.reshape(1, -1, 2), cv2.getPerspectiveTransform(CORNERS, VIEWS[view]))
    return [text.text for text in texts], seen.reshape(-1, 32, 2).astype(np.float32)


def probe_of(*images):
    def probe(pictures, points):
        colours = np.zeros((*points.shape[:2], 3), np.uint8)
        for picture, image in enumerate(images):
            x, y = points[pictures == picture].astype(int).clip(0, np.array(image.shape[1::-1]) - 1).transpose(2, 0, 1)
            colours[pictures == picture] = image[y, x]
        return colours

    return probe


def page_of(words, contours, probe=None, turns=0):
    pictures, sizes = np.zeros(len(words), int), np.array([(SIZE, SIZE)])
    return assemble.pages(sizes, np.array([turns]), pictures, contours, words, np.ones(len(words)), probe)[0]


def laid_out(texts, view="flat", seed=0, image=None):
    return page_of(*photographed(texts, view, seed), None if image is None else probe_of(np.asarray(image)))


def blocks_of(page):
    return [replace(page, blocks=(block,)).text.split("\n") for block in page.blocks]
