"""Groups words into lines, and lines into signs or paragraphs, in reading order.

Points are complex numbers here: dividing an offset by a word's direction gives how far it goes along the word (the
real part) and across it (the imaginary part). The limits below are in word heights.
"""

from __future__ import annotations

import numpy as np
import shapely

from signspot.geometry.contours import edges
from signspot.layout.reading_order import reading_order

MAX_SPACE = 1.1  # between the words of a line
MAX_OVERLAP = 0.8
MAX_STEP = 0.45  # up or down, from one word to the next
MAX_HEIGHT_RATIO = 2.2  # "an" is half as tall as "ngắn"
MAX_LEADING = 1.0  # between the lines of a sign
MAX_BANNER_LEADING = 1.6  # between a heading and its columns
MIN_BEND_COSINE = 0.5
MIN_PARALLEL_COSINE = 0.8

KNOTS = slice(None, None, 5)  # four points of an edge follow a word closely enough


class _Words:
    def __init__(self, contours: np.ndarray) -> None:
        top, bottom = (_complex(edge[:, KNOTS]) for edge in edges(contours))
        self.spine = (top + bottom) / 2
        self.height = np.maximum(abs(top - bottom).mean(1), 1e-3)
        self.start, self.end = self.spine[:, 0], self.spine[:, -1]
        self.centre = (self.spine[:, 1] + self.spine[:, 2]) / 2
        self.chord = self.end - self.start
        self.direction = _unit(self.chord)
        # The ends of a short word point anywhere, so they lean on the direction of the whole.
        lean = self.direction * self.height
        self.start_direction = _unit(self.spine[:, 1] - self.start + lean)
        self.end_direction = _unit(self.end - self.spine[:, 2] + lean)

    def neighbours(self, pictures: np.ndarray, reach: float) -> np.ndarray:
        """Pairs (2, m) of words of one picture that are near one another, each way round."""
        boxes = np.rint(self.boxes(1, self.height * reach, self.height * reach).astype(float))
        boxes[:, ::2] += pictures[:, None] * 2.0**24  # whole numbers, so setting the pictures apart rounds nothing
        shapes = shapely.box(*boxes.T)
        pairs = shapely.STRtree(shapes).query(shapes)
        pairs = pairs[:, pairs[0] != pairs[1]]
        return pairs[:, np.lexsort(pairs)]

    def boxes(self, direction: complex | np.ndarray, along: float | np.ndarray, across: np.ndarray) -> np.ndarray:
        """Around each spine, with margins, as seen with `direction` running to the right."""
        spine = self.spine / np.reshape(direction, (-1, 1))
        x, y = spine.real, spine.imag
        return np.stack([x.min(1) - along, y.min(1) - across, x.max(1) + along, y.max(1) + across], 1)


def chain(pictures: np.ndarray, contours: np.ndarray, max_space: float = MAX_SPACE) -> tuple[np.ndarray, np.ndarray]:
    """Which contours (n, 32, 2) follow one another in lines, whichever way they run. `pictures` says whose each is.

    Returns their indices line after line, and the position among those at which each line starts. A picture's lines
    come together, though not in reading order.
    """
    words = _Words(contours)
    pairs = words.neighbours(pictures, max(max_space, 1))
    lines = _chain(_successions(words, *pairs, max_space), len(contours))
    lines.sort(key=lambda line: pictures[line[0]])
    return np.array([word for line in lines for word in line], int), np.cumsum([0, *map(len, lines)])[:-1]


def group_lines(contours: np.ndarray) -> list[list[int]]:
    """Lines in reading order, each the indices of its contours (n, 32, 2) in reading order. The picture is upright."""
    if len(contours) < 2:
        return [[0]] * len(contours)
    words = _Words(contours)
    pairs = words.neighbours(np.zeros(len(contours), int), (1 + MAX_BANNER_LEADING) / 2)
    lines = _chain(_successions(words, *pairs, MAX_SPACE), len(contours))
    line_of = _labels(lines, len(contours))
    signs = _signs(line_of[pairs], _leading(words, *pairs), len(lines))
    sign_of = _labels(signs, len(lines))[line_of]

    # A sign's lines are ordered along its own slant, and the signs along the slant of the level text.
    slants = np.zeros(len(signs), complex)
    np.add.at(slants, sign_of, words.chord)
    level = _unit(words.chord[words.direction.real > MIN_PARALLEL_COSINE].sum(keepdims=True))
    core = words.height / 4  # accents reach into the line above
    line_boxes = _enclose(words.boxes(_unit(slants)[sign_of], 0, core), line_of, len(lines))
    sign_boxes = _enclose(words.boxes(level, 0, core), sign_of, len(signs))
    return [
        lines[signs[sign][position]]
        for sign in reading_order(sign_boxes, by_column=True)
        for position in reading_order([line_boxes[line] for line in signs[sign]], by_column=False)
    ]


def line_polygon(contours: np.ndarray) -> np.ndarray:
    """The outline (m, 2) of a line's contours (n, 32, 2): along their top edges, then back along their bottoms."""
    if len(contours) == 1:
        return contours[0]
    top, bottom = (edge[:, KNOTS] for edge in edges(contours))
    # Where a word starts inside the one before it, the outline must not double back.
    kept = np.ones(top.shape[:2], bool)
    for edge in (top, bottom):
        kept[1:] &= ((edge[1:] - edge[:-1, -1:]) * (edge[:-1, -1:] - edge[:-1, -2:-1])).sum(-1) > 0
    kept[-1, -1] = True
    return np.concatenate([top[kept], bottom[kept][::-1]])


def _successions(words: _Words, first: np.ndarray, second: np.ndarray, max_space: float) -> list[list[int]]:
    """The pairs in which the second word could follow the first, likeliest first."""
    out, into = words.end_direction[first], words.start_direction[second]
    taller = np.maximum(words.height[first], words.height[second])
    ratio = taller / np.minimum(words.height[first], words.height[second])
    heading = _unit(out + into)
    gap = (words.start[second] - words.end[first]) / heading / taller
    bend = (into / out).real
    possible = (
        (gap.real > -MAX_OVERLAP)
        & (gap.real < max_space)
        & (abs(gap.imag) < MAX_STEP)
        & (ratio < MAX_HEIGHT_RATIO)
        & (bend > MIN_BEND_COSINE)
        & (((words.spine[second, 1] - words.spine[first, 2]) / heading).real > 0)
    )
    cost = abs(gap.real) + 2 * abs(gap.imag) + (ratio - 1) / 2 + (1 - bend)
    return np.stack([first, second], 1)[possible][np.argsort(cost[possible], kind="stable")].tolist()


def _chain(successions: list[list[int]], count: int) -> list[list[int]]:
    """Gives each word one successor at most. Words that go all round a circle are parted at their weakest link."""
    successor, follows = [-1] * count, [False] * count
    other_end = list(range(count))  # of the chain that a word starts or ends
    for first, second in successions:
        if successor[first] < 0 and not follows[second] and other_end[first] != second:
            successor[first], follows[second] = second, True
            start, end = other_end[first], other_end[second]
            other_end[start], other_end[end] = end, start
    lines = [[word] for word in range(count) if not follows[word]]
    for line in lines:
        while successor[line[-1]] >= 0:
            line.append(successor[line[-1]])
    return lines


def _leading(words: _Words, upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
    """The gap from the first word of each pair down to the second; infinite unless the second lies under it."""
    offset = (words.centre[lower] - words.centre[upper]) / words.direction[upper]
    gap = offset.imag - (words.height[upper] + words.height[lower]) / 2
    under = (
        (offset.imag > 0)
        & (abs(offset.real) < (abs(words.chord[upper]) + abs(words.chord[lower])) / 2)
        & ((words.direction[lower] / words.direction[upper]).real > MIN_PARALLEL_COSINE)
    )
    return np.where(under, gap / np.sqrt(words.height[upper] * words.height[lower]), np.inf)


def _signs(pairs: np.ndarray, leading: np.ndarray, count: int) -> list[list[int]]:
    """Groups lines that lie close under one another.

    A heading or footer is not tied to the columns that it spans, since each may go on past its nearest paragraph.
    """
    below: list[set[int]] = [set() for _ in range(count)]
    above: list[set[int]] = [set() for _ in range(count)]
    for upper, lower in pairs[:, (leading < MAX_BANNER_LEADING) & (pairs[0] != pairs[1])].T.tolist():
        below[upper].add(lower)
        above[lower].add(upper)
    upper, lower = close = pairs[:, leading < MAX_LEADING]
    return _connected(close[:, ~_spans_columns(below)[upper] & ~_spans_columns(above)[lower]], count)


def _spans_columns(beyond: list[set[int]]) -> np.ndarray:
    """Whether each line is next to two lines that lie side by side and both have more lines `beyond` them."""
    spans = np.zeros(len(beyond), bool)
    for line, near in enumerate(beyond):
        if len(near) > 1:
            nearest = near.difference(*(beyond[other] for other in near))
            spans[line] = sum(bool(beyond[other]) for other in nearest) > 1
    return spans


def _connected(pairs: np.ndarray, count: int) -> list[list[int]]:
    group_of = [[member] for member in range(count)]
    for first, second in zip(*pairs.tolist(), strict=True):
        if group_of[first] is not group_of[second]:
            smaller, larger = sorted((group_of[first], group_of[second]), key=len)
            larger += smaller
            for member in smaller:
                group_of[member] = larger
    return [group for member, group in enumerate(group_of) if group[0] == member]


def _labels(groups: list[list[int]], count: int) -> np.ndarray:
    labels = [0] * count
    for label, group in enumerate(groups):
        for member in group:
            labels[member] = label
    return np.array(labels)


def _enclose(boxes: np.ndarray, labels: np.ndarray, count: int) -> list[list[float]]:
    order = np.argsort(labels)
    boxes, starts = boxes[order], np.searchsorted(labels[order], np.arange(count))
    return np.hstack([np.minimum.reduceat(boxes[:, :2], starts), np.maximum.reduceat(boxes[:, 2:], starts)]).tolist()


def _complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1].astype(float)


def _unit(vectors: np.ndarray) -> np.ndarray:
    """A vector of no length points to the right."""
    return np.exp(1j * np.angle(vectors))
