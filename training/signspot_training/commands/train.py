"""`signspot train`: runs a recipe."""

from __future__ import annotations

import argparse
from pathlib import Path

from signspot.networks.weights import SHIPPED
from signspot_training.commands.complaints import as_message
from signspot_training.config import RECIPES, load_recipe
from signspot_training.running import run_recipe
from signspot_training.starting import load_networks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "recipe", help=f"a TOML file, or one of {', '.join(sorted(p.stem for p in RECIPES.glob('*.toml')))}"
    )
    parser.add_argument("--out", type=Path, required=True, help="for checkpoints; a run that stopped here is resumed")
    parser.add_argument("--data", type=Path, default=Path(), help="the folder that the recipe's paths start from")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--weights", type=Path, default=SHIPPED, help="weights or checkpoints to start from")
    start.add_argument("--from-scratch", action="store_true", help="start from no signspot weights")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a TOML line that overrides")


def run(args: argparse.Namespace) -> int:
    with as_message():
        recipe = load_recipe(args.recipe, args.data, args.set)
        run_recipe(recipe, {} if args.from_scratch else load_networks(args.weights), args.out)
    return 0
