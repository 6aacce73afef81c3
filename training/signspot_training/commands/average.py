"""`signspot average`: the mean of checkpoints from one run, which often beats each of them."""

from __future__ import annotations

import argparse
from pathlib import Path

import torch

from signspot_training.commands.complaints import as_message
from signspot_training.datasets.writing import require_empty
from signspot_training.starting import load_networks, save_network


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="checkpoints, or weights folders")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="gets the networks that all of them hold"
    )


def run(args: argparse.Namespace) -> int:
    with as_message():
        require_empty(args.out)
        first, *others = map(load_networks, args.folders)
        if not (names := sorted(set(first).intersection(*others))):
            raise ValueError("the folders have no network in common")
        if unlike := [name for name in names if any(other[name].options != first[name].options for other in others)]:
            raise ValueError(f"the folders hold different kinds of {', '.join(unlike)}")
        for name in names:
            states = [networks[name].state_dict() for networks in (first, *others)]
            first[name].load_state_dict(
                {key: torch.stack([s[key] for s in states]).double().mean(0) for key in states[0]}
            )
            save_network(name, first[name], args.out)
    return 0
