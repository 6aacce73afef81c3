"""Label files that each describe one photo: ICDAR, VinText, Total-Text, CTW1500 and MSRA-TD500."""

from __future__ import annotations

import ast
import math
import re
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from signspot.labels.text_files import read_text
from signspot_training.datasets.labels import Label, LabelError, located, make_label, parse_lines, points_of

SUFFIXES = {".txt", ".gt", ".xml", ".mat"}
TEXT_MARK = "####"  # in CTW1500, before the text; it settles where the coordinates end
NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")
AMOUNT = re.compile(r"\d{1,3}(,\d{3})+[^,\d]*")
TOTAL_TEXT = re.compile(
    r"\s*x:\s*\[\[(.*?)\]\],\s*y:\s*\[\[(.*?)\]\],\s*ornt:\s*\[.*?\],\s*transcriptions:\s*\[(.*)\]\s*", re.DOTALL
)
CTW_FIELDS = 32


def _coordinate_count(fields: list[str]) -> int:
    """The last field is always text, even when it is all digits."""
    return next((at for at, field in enumerate(fields[:-1]) if not NUMBER.fullmatch(field)), len(fields) - 1) // 2 * 2


def _points_line(line: str, quads: bool) -> Label:
    """`x1,y1,...,xn,yn,text`. The text may hold commas."""
    fields = line.split(",")
    count = _coordinate_count(fields)
    marked = fields[count].startswith(TEXT_MARK) and fields[count].strip() != TEXT_MARK
    if (quads and not marked) or (len(fields) == 8 and all(map(NUMBER.fullmatch, fields))):
        count = 8
    text = ",".join(fields[count:])
    if (
        len(fields) < count
        or NUMBER.fullmatch(fields[0]) is None
        or (count == 6 and fields[7:] and NUMBER.fullmatch(fields[6]))
    ):
        raise ValueError("expected x1,y1,...,x4,y4,text")
    return make_label(points_of(fields[:count]), text.removeprefix(TEXT_MARK) if marked else text)


def _ctw_offsets_line(line: str) -> Label:
    """CTW1500's first release: a box, then 14 points as offsets from its top left."""
    points = points_of(line.split(","))
    return make_label(points[2:] + points[0], "")


def _td500_line(line: str) -> Label:
    """A box, turned about its centre by radians."""
    if len(fields := line.split()) != 7:
        raise ValueError("expected: index difficult x y width height angle")
    _, difficult, x, y, width, height, angle = map(float, fields)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width / 2, height / 2)
    cos, sin = math.cos(angle), math.sin(angle)
    turned = corners @ np.array([[cos, sin], [-sin, cos]]) + (x + width / 2, y + height / 2)
    return make_label(points_of(turned.tolist()), "", bool(difficult))


def _total_text_file(path: Path) -> list[Label]:
    """A record starts with `x:`, and may run over several lines."""
    labels, number = [], 1
    for record in re.split(r"(?m)^(?=x:)", read_text(path)):
        if record.strip():
            with located(f"{path}:{number}"):
                if not (match := TOTAL_TEXT.fullmatch(record)) or len(match[1].split()) != len(match[2].split()):
                    raise ValueError("expected x: [[...]], y: [[...]], ornt: [...], transcriptions: [...]")
                text = ast.literal_eval(match[3] or "'#'")
                labels.append(make_label(points_of(list(zip(match[1].split(), match[2].split(), strict=True))), text))
        number += record.count("\n")
    return labels


def _total_text_mat_file(path: Path) -> list[Label]:
    """A row of cells for each word: "x:", the xs, "y:", the ys, the text and its orientation."""
    try:
        from scipy.io.matlab import MatReadError, loadmat  # the other formats need no extra
    except ModuleNotFoundError as error:
        raise LabelError(f"{path}: reading .mat labels needs the [train] extra") from error
    try:
        tables = loadmat(path, variable_names=("polygt", "gt"))  # the first release's name, and the second's
    except (MatReadError, OSError, ValueError, IndexError, NotImplementedError, zlib.error) as error:
        raise LabelError(f"{path}: not a MATLAB file that can be read: {error}") from None
    if (rows := tables.get("polygt", tables.get("gt"))) is None:
        raise LabelError(f"{path}: not Total-Text's polygons, which are named polygt or gt")
    labels = []
    for number, row in enumerate(rows, 1):
        with located(f"{path}: row {number}"):
            _, xs, _, ys, text, *_ = row
            labels.append(make_label(points_of(list(zip(xs.flat, ys.flat, strict=True))), "".join(text) or "#"))
    return labels


def _ctw_xml_file(path: Path) -> list[Label]:
    with located(str(path)):
        root = ElementTree.fromstring(read_text(path).lstrip())
        if root.find(".//image") is None and root.tag != "image":
            raise ValueError("not CTW1500's XML, which lists boxes in an <image>")
    labels = []
    for number, box in enumerate(root.iter("box"), 1):
        with located(f"{path}: box {number}"):
            labels.append(make_label(points_of(box.findtext("segs", "").split(",")), box.findtext("label", "")))
    return labels


def _holds_quads(paths: list[Path], rows: list[list[str]]) -> bool:
    """Decided for a whole set, since "1,250,000" after four points also reads as a fifth point and a text."""
    longer = [row for row in rows if _coordinate_count(row) > 8]
    icdar_names = all(path.name.startswith("gt_") for path in paths)
    if icdar_names and len(longer) <= len(rows) / 10:
        return True
    return all(_coordinate_count(row) >= 8 for row in rows) and all(
        AMOUNT.fullmatch(",".join(row[8:]).strip()) for row in longer
    )


def reader_for(paths: list[Path]) -> Callable[[Path], list[Label]]:
    """The function that reads these files, which are all of one set."""
    if len(suffixes := {path.suffix.lower() for path in paths}) > 1:
        raise LabelError(f"{paths[0].parent} mixes label formats: {', '.join(sorted(suffixes))}")
    if suffixes == {".xml"}:
        return _ctw_xml_file
    if suffixes == {".mat"}:
        return _total_text_mat_file
    if suffixes == {".gt"}:
        return partial(parse_lines, parse=_td500_line)
    rows = [line.split(",") for path in paths for line in read_text(path).split("\n") if line.strip()]
    if any(row[0].startswith("x:") for row in rows):
        return _total_text_file
    if all(len(row) == CTW_FIELDS and all(map(NUMBER.fullmatch, row)) for row in rows):
        return partial(parse_lines, parse=_ctw_offsets_line)
    return partial(parse_lines, parse=partial(_points_line, quads=_holds_quads(paths, rows)))
