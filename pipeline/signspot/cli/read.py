"""`signspot read`."""

from __future__ import annotations

import argparse
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace

from signspot.cli.file_errors import with_plain_file_errors
from signspot.cli.flags import add_reading_arguments, limit_blas_threads, reader_from
from signspot.cli.output import add_output_arguments, opened_index, write_results, writes_an_index
from signspot.outputs.writer import title_of
from signspot_client import BadOptionError, Failure, Page, Result
from signspot_client.sources import MAX_BYTES

STDIN = "-"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="an image, PDF, video or folder, or - for standard input"
    )
    output = add_output_arguments(parser)
    output.add_argument("--resume", action="store_true", help="add to an index FILE the images that are new or changed")
    add_reading_arguments(parser)


@with_plain_file_errors
def run(args: argparse.Namespace) -> int:
    limit_blas_threads()
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about odd metadata, and its own limit on pixels
    if not writes_an_index(args) and args.resume:
        raise BadOptionError("--resume needs --output FILE.jsonl or FILE.db; `signspot convert` makes other formats")
    if args.resume and STDIN in args.paths:
        raise BadOptionError("--resume knows images by their paths, and standard input has none")
    sources = _sources(args)
    reader = reader_from(args)
    piped = {STDIN: sys.stdin.buffer.read(MAX_BYTES + 1)} if STDIN in sources else {}
    with ExitStack() as stack:
        index = stack.enter_context(opened_index(args, args.resume, ", or go on with it by --resume"))
        unread = index.resume(sources) if index else sources
        if isinstance(reader, AbstractContextManager):
            stack.enter_context(reader)  # closing a client cancels its requests, which Ctrl-C would otherwise wait for
        inputs = (piped[source] if source in piped else index.note(source) if index else source for source in unread)
        results: Iterable[Result] = map(_explained, reader.read_all(inputs))
        # Results that scroll by on the terminal show progress by themselves.
        if sys.stderr.isatty() and _is_long(unread) and (args.output or args.output_dir or not sys.stdout.isatty()):
            results = _with_progress(results, len(unread))
        status = write_results(args, results, sources, piped, index.add if index else None)
        if index:
            index.end_source()
        return status


def _sources(args: argparse.Namespace) -> list[str]:
    from signspot.images.folders import find_images
    from signspot.images.lasting import LastingPath

    if "" in args.paths:
        raise BadOptionError("an empty PATH was given")
    outputs = {folder.resolve() for folder in (args.draw, args.output_dir) if folder}
    # A folder with no images stands for itself, and so gets a failure of its own.
    return [
        LastingPath(source)
        for path in args.paths
        for source in ([path] if path == STDIN else list(find_images(path, outputs, videos=True)) or [path])
    ]


def _explained(result: Result) -> Result:
    if not result.source:
        return replace(result, source=STDIN)
    if isinstance(result, Failure) and result.error == "is a directory":
        return replace(result, error="no images in this folder")
    return result


def _is_long(sources: Sequence[str]) -> bool:
    from signspot.images.sources import is_video_source

    return len(sources) > 1 or any(map(is_video_source, sources))


def _with_progress(results: Iterable[Result], total: int) -> Iterator[Result]:
    from tqdm import tqdm

    with tqdm(total=total, unit="file", leave=False, dynamic_ncols=True, miniters=0) as bar:
        previous = None
        for result in results:
            place = title_of(result).removeprefix(result.source) if isinstance(result, Page) else ""
            bar.set_postfix_str(place.removeprefix(", "), refresh=False)
            bar.update(result.source != previous)
            previous = result.source
            yield result
