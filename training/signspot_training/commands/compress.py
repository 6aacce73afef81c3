"""`signspot compress`: factors the detector's convolutions, so that it runs faster on a CPU."""

from __future__ import annotations

import argparse
import math
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from signspot.networks.weights import SHIPPED
from signspot_training.commands.complaints import as_message
from signspot_training.compression.factoring import factor
from signspot_training.datasets.image_files import load_pixels
from signspot_training.datasets.writing import require_empty
from signspot_training.processes import best_device
from signspot_training.starting import load_networks, save_network

MAX_PHOTOS = 64
PIXELS = 300_000  # about what the reader's first pass sees
SIDE_STEP = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", type=Path, nargs="+", metavar="IMAGE", help="a few dozen, like those to be read")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="for the factored detector's checkpoint")
    parser.add_argument("--weights", type=Path, default=SHIPPED, help="weights or checkpoints to start from")
    parser.add_argument(
        "--work", type=float, default=0.5, help="the share of each layer's multiply-adds to keep (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> int:
    with as_message():
        require_empty(args.out)
        if not 0 < args.work < 1:
            raise ValueError("--work must be between 0 and 1")
        if (detector := load_networks(args.weights).get("detector")) is None:
            raise ValueError(f"{args.weights} holds no detector")
        device, photos = best_device(), args.photos[:: math.ceil(len(args.photos) / MAX_PHOTOS)]
        pictures = [_as_seen(load_pixels(path, as_displayed=True)).to(device) for path in photos]
        save_network("detector", factor(detector.to(device), pictures, args.work), args.out)
    return 0


def _as_seen(image: np.ndarray) -> Tensor:
    scale = math.sqrt(PIXELS / (image.shape[0] * image.shape[1]))
    size = [SIDE_STEP * math.ceil(side * min(scale, 1) / SIDE_STEP) for side in image.shape[1::-1]]
    return torch.from_numpy(cv2.resize(image, size, interpolation=cv2.INTER_AREA))[None].permute(0, 3, 1, 2) / 255
