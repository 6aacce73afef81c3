"""The flags that choose how images are read and by what, for every command that reads."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from signspot.detection.presets import PRESETS
from signspot.labels.vocabulary import read_vocabulary
from signspot_client import BadOptionError, Options
from signspot_client.options import FUSION_RULES

if TYPE_CHECKING:
    from signspot.reader import Reader
    from signspot_client import Client

DEFAULTS = Options()
TOKEN_VARIABLE = "SIGNSPOT_TOKEN"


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
    how.add_argument("--region", type=region, default=(), metavar="X0,Y0,X1,Y1", help="read only this box, in pixels")
    how.add_argument("--letters", default="", metavar="TEXT", help="write only these characters, such as 0123456789")
    where = parser.add_argument_group("where to read")
    where.add_argument("--weights", metavar="DIR", help="a weights folder other than the shipped one")
    where.add_argument("--threads", type=int, metavar="N", help="cores to use (all); with --server, requests at once")
    where.add_argument("--device", default="cpu", help="cuda runs the networks on an NVIDIA GPU (%(default)s)")
    where.add_argument("--server", metavar="HOST:PORT", help="a running `signspot serve`, or several joined by commas")
    call = parser.add_argument_group("with --server")
    call.add_argument("--timeout", type=float, metavar="S", help="for one image, or one part of a document (600)")
    call.add_argument("--token", help=f"a bearer token (default: ${TOKEN_VARIABLE}, which other users cannot see)")
    call.add_argument("--tls", action="store_true", help="connect with TLS; the next three flags imply it")
    call.add_argument("--tls-root", type=Path, metavar="PEM", help="the authority to trust (the public ones)")
    call.add_argument("--tls-key", type=Path, metavar="PEM", help="your key, for mutual TLS")
    call.add_argument("--tls-certificate", type=Path, metavar="PEM", help="your certificate, for mutual TLS")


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
        vocabulary=read_vocabulary(args.vocabulary) if args.vocabulary else (),
        region=args.region,
        letters=args.letters,
    )


def reader_from(args: argparse.Namespace, options: Options | None = None) -> Reader | Client:
    """Both have `read` and `read_all`. `options` stand in for those of the flags."""
    options = options or options_from(args)
    if args.server is not None:
        from signspot.video.served_video import VideoClient

        return VideoClient(args.server, options, **client_settings(args))
    return embedded_reader_from(args, options)


def embedded_reader_from(args: argparse.Namespace, options: Options) -> Reader:
    if args.timeout is not None or args.token or args.tls or any(_tls_files(args)):
        raise BadOptionError("--timeout, --token and the --tls flags need --server")
    from signspot.reader import Reader

    return Reader(options, weights=args.weights, threads=args.threads, device=args.device)


def client_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of a client of `--server`."""
    if args.weights:
        raise BadOptionError("a server reads with its own weights: give --weights to `signspot serve` instead")
    if args.device != "cpu":
        raise BadOptionError("--device is for reading in this process, so it does not go with --server")
    from signspot_client import Tls
    from signspot_client.connection import LOOPBACK

    tls = Tls(*_tls_files(args)) if args.tls or any(_tls_files(args)) else None
    token = args.token or os.getenv(TOKEN_VARIABLE)
    local = all(LOOPBACK.fullmatch(address.strip().rpartition(":")[0]) for address in args.server.split(","))
    if token and not (tls or local):
        raise BadOptionError("the token would cross the network unencrypted: add --tls")
    given = {"concurrency": args.threads, "timeout": args.timeout}
    settings = {name: value for name, value in given.items() if value is not None}
    headers = {"authorization": f"Bearer {token.strip()}"} if token else None
    return {"tls": tls, "headers": headers, **settings}


def _tls_files(args: argparse.Namespace) -> tuple[Path | None, ...]:
    return args.tls_root, args.tls_key, args.tls_certificate


def limit_blas_threads() -> None:
    """Call before numpy is imported. Its matrices here are small, and its idle threads spin on the readers' cores."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def region(joined: str) -> tuple[int, ...]:
    return tuple(map(int, joined.split(",")))


def _names(joined: str) -> tuple[str, ...]:
    return tuple(joined.lower().replace(",", " ").split())
