"""Puts boxes in the order in which they are read: from the top down, and column by column."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

Box = Sequence[float]  # left, top, right, bottom
Span = tuple[float, float]
ACROSS, DOWN = 0, 1


def reading_order(boxes: Sequence[Box], by_column: bool) -> list[int]:
    """Cuts the boxes apart along empty bands and gutters, again and again. Without `by_column`, goes row by row."""
    order: list[int] = []
    pending = [list(range(len(boxes)))]
    while pending:
        group = pending.pop()
        if len(group) > 1:
            parts = _cut(group, boxes, DOWN)
            if by_column:
                parts = _join_columns(parts, boxes)
            if len(parts) == 1:
                parts = _cut(group, boxes, ACROSS)
            if len(parts) > 1:
                pending += reversed(parts)
                continue
            group.sort(key=lambda index: boxes[index][1] + boxes[index][3])
        order += group
    return order


def _cut(group: list[int], boxes: Sequence[Box], axis: int) -> list[list[int]]:
    parts: list[list[int]] = []
    end = 0.0
    for index in sorted(group, key=lambda index: boxes[index][axis]):
        if not parts or boxes[index][axis] > end:
            parts.append([])
            end = boxes[index][axis]
        parts[-1].append(index)
        end = max(end, boxes[index][axis + 2])
    return parts


def _join_columns(bands: list[list[int]], boxes: Sequence[Box]) -> list[list[int]]:
    """Joins the bands that one gutter runs through, or columns whose rows are level would be read across."""
    joined: list[list[int]] = []
    columns: list[Span] = []
    for band in bands:
        own = _union((boxes[index][0], boxes[index][2]) for index in band)
        shared = _union(columns + own)
        if joined and len(shared) > 1 and max(len(columns), len(own)) > 1:
            joined[-1] += band
            columns = shared
        else:
            joined.append(band)
            columns = own
    return joined


def _union(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged
