"""The `signspot` command."""

from __future__ import annotations

import argparse
import importlib
import signal
import sys
from typing import NamedTuple

from signspot_client.errors import SignspotError


class Command(NamedTuple):
    """`module` has `add_arguments(parser)` and `run(args)`. It is imported only when chosen, to keep start-up short."""

    module: str
    summary: str
    extra: str | None = None


COMMANDS = {
    "read": Command("signspot.cli.read", "find and read the text in images"),
    "find": Command("signspot.cli.find", "search an index for words or a telephone number"),
    "convert": Command("signspot.cli.convert", "write saved results in another format"),
    "fuse": Command("signspot.cli.fuse", "merge the result files of any spotters"),
    "serve": Command("signspot.cli.serve", "serve over gRPC and HTTP, on NVIDIA Triton", "serve"),
    "web": Command("signspot.cli.web", "serve a plain web API, and a page to try it on", "web"),
    "evaluate": Command("signspot_training.evaluation.command", "score results against a labelled data set"),
    "export": Command("signspot_export.command", "turn weights into ONNX graphs or a TensorRT repository", "train"),
    "train": Command("signspot_training.commands.train", "train networks from a recipe", "train"),
    "finetune": Command("signspot_export.finetune", "adapt the weights to labelled data", "train"),
    "compress": Command("signspot_training.commands.compress", "make the detector faster on a CPU", "train"),
    "average": Command("signspot_training.commands.average", "average checkpoints of one run", "train"),
    "dataset": Command("signspot_training.commands.dataset", "convert labelled photos into scenes and word crops"),
    "label": Command("signspot_training.commands.label", "label photos with the networks, for self-training", "train"),
}


def main(argv: list[str] | None = None) -> int:
    whole_program, argv = argv is None, sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
        prog="signspot", description="Find and read Vietnamese and English text in photos."
    )
    choices = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = choices.add_parser(name, help=command.summary, description=command.summary)
        if argv[:1] == [name]:
            try:
                module = importlib.import_module(command.module)
            except ModuleNotFoundError as error:
                if command.extra is None:
                    raise
                parser.exit(2, f"signspot {name} needs the [{command.extra}] extra: {error}\n")
            module.add_arguments(subparser)
    args = parser.parse_args(argv)
    try:
        return module.run(args)
    except SignspotError as error:
        print(f"signspot: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        if whole_program:  # the output is whole by now, so a second Ctrl-C may cut short the wait for threads
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        return 130
