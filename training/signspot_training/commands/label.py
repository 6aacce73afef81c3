"""`signspot label`: labels photos with the networks, for self-training."""

from __future__ import annotations

import argparse
from pathlib import Path

from tqdm import tqdm

from signspot.weights import SHIPPED
from signspot_training.commands.errors import as_message
from signspot_training.datasets import Scene, read_scenes
from signspot_training.datasets.pictures import list_images
from signspot_training.datasets.writing import write_scene
from signspot_training.labelling import relabel
from signspot_training.processes import join_processes
from signspot_training.starting import load_networks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, help="a folder of photos, or a data set whose labels miss words")
    parser.add_argument("--out", type=Path, required=True, help="the model-labelled data set")
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="weights or checkpoints that do the labelling")


def run(args: argparse.Namespace) -> int:
    with as_message(), join_processes(fixed_shapes=False) as processes:
        if args.out.resolve() == args.photos.resolve():
            raise ValueError("--out must be another folder, or the labels given would be lost")
        scenes = [Scene(image, []) for image in list_images(args.photos)] or read_scenes(args.photos)
        networks = {name: network.to(processes.device) for name, network in load_networks(args.weights).items()}
        if missing := {"detector", "svtr", "abinet"} - networks.keys():
            raise ValueError(f"{args.weights} lacks {', '.join(sorted(missing))}")
        for scene in tqdm(scenes[processes.rank :: processes.count], disable=None):
            write_scene(relabel(scene, networks["detector"], [networks["svtr"], networks["abinet"]]), args.out)
    return 0
