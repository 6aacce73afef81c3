"""`signspot fuse`."""

from __future__ import annotations

import argparse
import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from signspot.cli.file_errors import with_plain_file_errors
from signspot.cli.flags import add_fusion_argument
from signspot.cli.output import add_output_arguments, warn, write_results
from signspot.fusion.entries import Entry
from signspot.fusion.matching import best_name, match
from signspot.fusion.member_files import read_member, saved_entries
from signspot.fusion.merged_page import fused_page
from signspot.fusion.splitting import Lettering, in_words
from signspot.images.capture import Capture
from signspot.images.folders import find_images
from signspot.images.formats import SUFFIXES
from signspot.images.sources import open_source
from signspot.index.database import is_database
from signspot.index.folding import tokens
from signspot.index.stored import read_records
from signspot.outputs.fonts import font
from signspot_client import BadImageError, BadOptionError, Failure, Result

LETTERING = Lettering(lambda text: font(100).getlength(text) / 100, lambda text: "".join(tokens(text)))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "members",
        type=Path,
        nargs="+",
        metavar="MEMBER",
        help="one spotter's result file or folder: an index, ICDAR text files, PaddleOCR's or RapidOCR's results",
    )
    add_fusion_argument(parser)
    parser.add_argument(
        "--trust", type=factors, metavar="1,0.5", help="for each member, a factor from 0 to 1 on its confidences"
    )
    parser.add_argument("--images", metavar="DIR", help="the images, for their paths and sizes if no member has them")
    add_output_arguments(parser)


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    trust = args.trust or [1] * len(args.members)
    if len(trust) != len(args.members) or not all(0 <= factor <= 1 for factor in trust):
        raise BadOptionError(f"--trust needs a number from 0 to 1 for each of the {len(args.members)} members")
    members = [[e.trusted(factor) for e in _entries(path)] for path, factor in zip(args.members, trust, strict=True)]
    groups = match(members, SUFFIXES)
    if len(members) > 1 and all(members) and all(len(group) == 1 for group in groups):
        examples = " and ".join(member[0].source for member in members)
        raise BadOptionError(f"the members have no image in common: their names are such as {examples}")
    for number, path in enumerate(args.members):
        if missing := [best_name(list(group.values())) for group in groups if number not in group]:
            warn(f"{path} lacks {len(missing)} of the {len(groups)} images, such as {missing[0]}")
    pages = [list(group.values()) for group in groups]
    names = [best_name(entries) for entries in pages]
    files = _files(names, args.images) if args.images else {}
    results = (_fused(entries, args.fusion, files.get(name)) for entries, name in zip(pages, names, strict=True))
    return write_results(args, results, list({files.get(name, name) for name in names}))


def factors(joined: str) -> list[float]:
    return [float(factor) for factor in joined.split(",")]


def _entries(member: Path) -> list[Entry]:
    return list(saved_entries(read_records(member))) if is_database(member) else read_member(member)


def _fused(entries: list[Entry], rule: str, image: str | None) -> Result:
    """`image` is the file that was read, if it is known."""
    source = image or best_name(entries)
    try:
        size = _size(entries, image)
    except BadImageError as error:
        return Failure(source, str(error))
    members = in_words([entry.words for entry in entries], LETTERING)
    page = _capture(entries, image).onto(fused_page(members, rule, size))
    return replace(page, source=source, page=entries[0].page)


def _capture(entries: list[Entry], image: str | None) -> Capture:
    """As the members give it, else as the image has it."""
    captures = [entry.capture for entry in entries if entry.capture != Capture()]
    if image and not captures:
        with suppress(BadImageError, IndexError):
            return open_source(image)[entries[0].page - 1].capture
    return captures[0] if captures else Capture()


def _size(entries: list[Entry], image: str | None) -> tuple[int, int]:
    """As the members give it, else as the image has it, else as far as the words reach."""
    sizes = {entry.size for entry in entries if entry.size}
    if len(sizes) > 1:
        raise BadImageError(f"the members saw it at different sizes: {' and '.join(map(str, sorted(sizes)))}")
    if sizes:
        return sizes.pop()
    if image:
        pages, number = open_source(image), entries[0].page
        if not 1 <= number <= len(pages):
            raise BadImageError(f"it has no page {number}")
        height, width = pages[number - 1]().shape[:2]
        return width, height
    xs, ys = zip((1, 1), *(point for entry in entries for word in entry.words for point in word.polygon), strict=True)
    return math.ceil(max(xs)), math.ceil(max(ys))


def _files(names: list[str], folder: str) -> dict[str, str]:
    """The image in `folder` that each name stands for."""
    groups = match([[Entry(name, ()) for name in sources] for sources in (set(names), find_images(folder))], SUFFIXES)
    if missing := [group[0].source for group in groups if 1 not in group]:
        raise BadOptionError(f"{folder} lacks {len(missing)} of the images, such as {min(missing)}")
    return {group[0].source: group[1].source for group in groups if 0 in group}
