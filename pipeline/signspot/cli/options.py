"""The flags that choose how images are read and by what, for every command that reads."""

from __future__ import annotations

import argparse
import os
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from signspot.labels.text_files import read_text
from signspot.spotting.presets import PRESETS
from signspot_client import BadOptionError, Options
from signspot_client.options import FUSION_RULES

if TYPE_CHECKING:
    from signspot.reader import Reader
    from signspot_client import Client

DEFAULTS = Options()


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    how = parser.add_argument_group("how to read")
    how.add_argument("--crops", action="store_true", help="take each image as one word")
    how.add_argument(
        "--preset", choices=PRESETS, default=DEFAULTS.preset, help="speed against small text (%(default)s)"
    )
    for members in ("detectors", "recognizers"):
        default = ",".join(getattr(DEFAULTS, members))
        how.add_argument(f"--{members}", type=_names, default=default, metavar="A,B", help="members (%(default)s)")
    add_fusion_argument(how)
    how.add_argument("--no-early-stop", action="store_true", help="send every contour through both stages")
    how.add_argument("--vocabulary", type=Path, metavar="FILE", help="your own words, preferred in near ties (UTF-8)")
    where = parser.add_argument_group("where to read")
    where.add_argument("--weights", metavar="DIR", help="a weights folder other than the shipped one")
    where.add_argument("--threads", type=int, metavar="N", help="cores to use (all); with --server, requests at once")
    where.add_argument("--device", default="cpu", help="cuda runs the networks on an NVIDIA GPU (%(default)s)")
    where.add_argument("--server", metavar="HOST:PORT", help="a running `signspot serve`, or several joined by commas")


def add_fusion_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--fusion", choices=FUSION_RULES, default=DEFAULTS.fusion, help="how members are merged (%(default)s)"
    )


def options_from(args: argparse.Namespace) -> Options:
    return Options(
        crops=args.crops,
        detectors=args.detectors,
        recognizers=args.recognizers,
        fusion=args.fusion,
        early_stop=not args.no_early_stop,
        preset=args.preset,
        vocabulary=_vocabulary(args.vocabulary) if args.vocabulary else (),
    )


def reader_from(args: argparse.Namespace, options: Options | None = None) -> Reader | Client:
    """Both have `read` and `read_all`. `options` stand in for those of the flags."""
    options = options or options_from(args)
    if args.server is not None:
        if args.weights:
            raise BadOptionError("a server reads with its own weights: give --weights to `signspot serve` instead")
        if args.device != "cpu":
            raise BadOptionError("--device is for reading in this process, so it does not go with --server")
        from signspot_client import Client

        return Client(args.server, options, **({} if args.threads is None else {"concurrency": args.threads}))
    from signspot.reader import Reader

    return Reader(options, weights=args.weights, threads=args.threads, device=args.device)


def limit_blas_threads() -> None:
    """Call before numpy is imported. Its matrices here are small, and its idle threads spin on the readers' cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _names(joined: str) -> tuple[str, ...]:
    return tuple(joined.lower().replace(",", " ").split())


def _vocabulary(path: Path) -> tuple[str, ...]:
    words = (word.strip(',;"') for word in unicodedata.normalize("NFC", read_text(path)).split())
    return tuple(dict.fromkeys(filter(None, words)))
