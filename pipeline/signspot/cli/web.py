"""`signspot web`."""

from __future__ import annotations

import argparse
import asyncio
import sys
import warnings
from contextlib import aclosing
from typing import TYPE_CHECKING

import anyio
import fastapi  # noqa: F401, so that a missing extra is reported as one
import uvicorn

from signspot.cli.flags import (
    add_reading_arguments,
    client_settings,
    embedded_reader_from,
    limit_blas_threads,
    options_from,
)
from signspot.serving.preflight import check_ports
from signspot_client import BadOptionError

if TYPE_CHECKING:
    from signspot.web.backends import Backend

DRAIN_SECONDS = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8080, metavar="N", help="default: %(default)s")
    parser.add_argument(
        "--queue", type=int, default=64, metavar="N", help="requests under way; more are refused (default: 64)"
    )
    parser.add_argument(
        "--allow-origin", action="append", default=[], metavar="URL", help="a site whose pages may call it, or *"
    )
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> int:
    limit_blas_threads()
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about odd metadata, and its own limit on pixels
    if args.queue < 1:
        raise BadOptionError("--queue must be at least 1")
    check_ports(args.host, {"--port": args.port})
    asyncio.run(_serve(args))
    return 0


async def _serve(args: argparse.Namespace) -> None:
    from signspot.web.app import make_app  # after `limit_blas_threads`

    anyio.to_thread.current_default_thread_limiter().total_tokens = args.queue
    async with aclosing(_backend(args)) as backend:
        config = uvicorn.Config(
            make_app(backend, args.queue, [origin.rstrip("/") for origin in args.allow_origin]),
            args.host,
            args.port,
            log_level="warning",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        print(f"signspot: open http://{args.host}:{args.port}/", file=sys.stderr)
        await uvicorn.Server(config).serve()


def _backend(args: argparse.Namespace) -> Backend:
    from signspot.web.backends import EmbeddedBackend, ServedBackend

    if args.server is None:
        return EmbeddedBackend(embedded_reader_from(args, options_from(args)))
    return ServedBackend(args.server, options_from(args), **client_settings(args))
