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

from signspot.labels.icdar import NUMBER, IcdarDialect
from signspot.labels.regions import Region, points_of
from signspot.labels.text_files import parse_lines, read_text
from signspot_client.errors import BadOptionError, located
from signspot_training.datasets.labels import Label, make_label

SUFFIXES = {".txt", ".gt", ".xml", ".mat"}
TOTAL_TEXT = re.compile(
    r"\s*x:\s*\[\[(.*?)\]\],\s*y:\s*\[\[(.*?)\]\],\s*ornt:\s*\[.*?\],\s*transcriptions:\s*\[(.*)\]\s*", re.DOTALL
)
CTW_FIELDS = 32


def _ctw_offsets_line(line: str) -> Label:
    """CTW1500's first release: a box, then 14 points as offsets from its top left."""
    points = points_of(line.split(","))
    return make_label(Region(points[2:] + points[0], ""))


def _td500_line(line: str) -> Label:
    """A box, turned about its centre by radians."""
    if len(fields := line.split()) != 7:
        raise ValueError("expected: index difficult x y width height angle")
    _, difficult, x, y, width, height, angle = map(float, fields)
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (width / 2, height / 2)
    cos, sin = math.cos(angle), math.sin(angle)
    turned = corners @ np.array([[cos, sin], [-sin, cos]]) + (x + width / 2, y + height / 2)
    return make_label(Region(points_of(turned.tolist()), "", difficult=bool(difficult)))


def _total_text_file(path: Path) -> list[Label]:
    """A record starts with `x:`, and may run over several lines."""
    labels, number = [], 1
    for record in re.split(r"(?m)^(?=x:)", read_text(path)):
        if record.strip():
            with located(f"{path}, line {number}"):
                if not (match := TOTAL_TEXT.fullmatch(record)) or len(match[1].split()) != len(match[2].split()):
                    raise ValueError("expected x: [[...]], y: [[...]], ornt: [...], transcriptions: [...]")
                text = ast.literal_eval(match[3] or "'#'")
                points = points_of(list(zip(match[1].split(), match[2].split(), strict=True)))
                labels.append(make_label(Region(points, text)))
        number += record.count("\n")
    return labels


def _total_text_mat_file(path: Path) -> list[Label]:
    """A row of cells for each word: "x:", the xs, "y:", the ys, the text and its orientation."""
    try:
        from scipy.io.matlab import MatReadError, loadmat  # the other formats need no extra
    except ModuleNotFoundError as error:
        raise BadOptionError(f"{path}: reading .mat labels needs the [train] extra") from error
    try:
        tables = loadmat(path, variable_names=("polygt", "gt"))  # the first release's name, and the second's
    except (MatReadError, OSError, ValueError, IndexError, NotImplementedError, zlib.error) as error:
        raise BadOptionError(f"{path}: not a MATLAB file that can be read: {error}") from None
    if (rows := tables.get("polygt", tables.get("gt"))) is None:
        raise BadOptionError(f"{path}: not Total-Text's polygons, which are named polygt or gt")
    labels = []
    for number, row in enumerate(rows, 1):
        with located(f"{path}, row {number}"):
            _, xs, _, ys, text, *_ = row
            labels.append(make_label(Region(points_of(list(zip(xs.flat, ys.flat, strict=True))), "".join(text) or "#")))
    return labels


def _ctw_xml_file(path: Path) -> list[Label]:
    with located(str(path)):
        root = ElementTree.fromstring(read_text(path).lstrip())
        if root.find(".//image") is None and root.tag != "image":
            raise ValueError("not CTW1500's XML, which lists boxes in an <image>")
    labels = []
    for number, box in enumerate(root.iter("box"), 1):
        with located(f"{path}, box {number}"):
            labels.append(make_label(Region(points_of(box.findtext("segs", "").split(",")), box.findtext("label", ""))))
    return labels


def reader_for(paths: list[Path]) -> Callable[[Path], list[Label]]:
    """The function that reads these files, which are all of one set."""
    if len(suffixes := {path.suffix.lower() for path in paths}) > 1:
        raise BadOptionError(f"{paths[0].parent} mixes label formats: {', '.join(sorted(suffixes))}")
    if suffixes == {".xml"}:
        return _ctw_xml_file
    if suffixes == {".mat"}:
        return _total_text_mat_file
    if suffixes == {".gt"}:
        return partial(parse_lines, parse=_td500_line)
    texts = {path: read_text(path) for path in paths}
    rows = [line.split(",") for text in texts.values() for line in text.split("\n") if line.strip()]
    if any(row[0].startswith("x:") for row in rows):
        return _total_text_file
    if all(len(row) == CTW_FIELDS and all(map(NUMBER.fullmatch, row)) for row in rows):
        return partial(parse_lines, parse=_ctw_offsets_line)
    dialect = IcdarDialect.of(texts)
    return lambda path: parse_lines(path, lambda line: make_label(dialect.parse(line)), texts[path])
