"""`signspot label`: labels photos with the networks, for self-training."""

from __future__ import annotations

import argparse
from pathlib import Path

from tqdm import tqdm

from signspot.networks.weights import SHIPPED
from signspot.reader import Reader
from signspot_client import Options
from signspot_training.commands.complaints import as_message
from signspot_training.datasets import Scene, read_scenes
from signspot_training.datasets.image_files import list_images
from signspot_training.datasets.writing import require_empty, unique_names, write_scene
from signspot_training.labelling import relabel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, help="a folder of photos, or a data set whose labels miss words")
    parser.add_argument("--out", type=Path, required=True, help="the model-labelled data set")
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="the weights folder that does the labelling")


def run(args: argparse.Namespace) -> int:
    with as_message():
        require_empty(args.out)
        photos = list_images(args.photos) if args.photos.is_dir() else []
        scenes = [Scene(image, [], as_displayed=True) for image in photos] or read_scenes(args.photos)
        reader = Reader(Options(preset="accurate"), weights=args.weights)
        for scene, name in tqdm(list(zip(scenes, unique_names(scenes), strict=True)), disable=None):
            image = scene.pixels()
            write_scene(relabel(scene, image, reader.read(image).words), name, args.out)
    return 0
