"""`signspot dataset`: converts labelled photos into scenes and word crops."""

from __future__ import annotations

import argparse
from pathlib import Path

from signspot.cli.file_errors import with_plain_file_errors
from signspot_training.datasets import read_scenes
from signspot_training.datasets.writing import require_empty, unique_names, write_scene, write_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, help="a folder of photos, or a PaddleOCR or COCO file beside them")
    parser.add_argument("--labels", type=Path, help="the folder or file of labels, if it is not with the photos")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="gets images/ and gt/")
    parser.add_argument("--words", type=Path, metavar="DIR", help="also cut the words out, into this folder")


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    scenes = read_scenes(args.photos, args.labels)
    for folder in (args.out, args.words or args.out):
        require_empty(folder)
    named = list(zip(scenes, unique_names(scenes), strict=True))
    for scene, name in named:
        write_scene(scene, name, args.out)
    if args.words:
        write_words(named, args.words)
    labels = [label for scene in scenes for label in scene.words]
    spelt, ignored = sum(bool(label.text) for label in labels), sum(label.ignored for label in labels)
    print(f"{len(scenes)} photos: {spelt} words with text, {len(labels) - spelt - ignored} without, {ignored} ignored")
    return 0
