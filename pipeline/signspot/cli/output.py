"""The flags that say where results go and in what form, for every command that gives results."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

from signspot.index.database import is_database
from signspot.index.database_index import DatabaseIndex
from signspot.index.growing import Index
from signspot.index.json_lines import JsonLinesIndex
from signspot.outputs import FORMATS, writer_type
from signspot.outputs.files import OutputFolder, is_device, locked
from signspot.outputs.photos import Photos
from signspot.outputs.writer import Writer, printable, title_of
from signspot_client import BadOptionError, Failure, Page, Result

DATABASE = "sqlite"  # not among `FORMATS`, since it is no document that could be streamed
FORMAT_OF_SUFFIX = {
    ".txt": "text",
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".pdf": "pdf",
    ".hocr": "hocr",
    ".xml": "alto",
    ".cach": "paddle",
    ".geojson": "geojson",
    **dict.fromkeys((".db", ".sqlite", ".sqlite3"), DATABASE),
}
# Whoever opened such a file would expect anything but JSON Lines.
FOREIGN_SUFFIXES = """
    .doc .docx .odt .rtf .md .epub .pages .xls .xlsx .xlsm .xlsb .ods .numbers .tsv .ppt .pptx .odp
    .sql .parquet .feather .arrow .pkl .npy .npz .h5 .yaml .yml .toml .xhtml
    .gpkg .gpx .kml .kmz .shp .srt .vtt .svg .mp4 .mov .mkv .avi .zip .gz .bz2 .xz .zst .tar .tgz .7z .rar
"""


def add_output_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    group.add_argument(
        "--format", choices=[*FORMATS, DATABASE], help="default: text on a terminal, by FILE's suffix, else jsonl"
    )
    where = group.add_mutually_exclusive_group()
    where.add_argument("-o", "--output", type=Path, metavar="FILE", help="write to a new file, not standard output")
    where.add_argument("--output-dir", type=Path, metavar="DIR", help="write a file for each image or page")
    group.add_argument("--draw", type=Path, metavar="DIR", help="also save each image with its words drawn on it")
    return group


def format_from(args: argparse.Namespace) -> str:
    if args.format == "pdf" and not (args.output or args.output_dir) and sys.stdout.isatty():
        raise BadOptionError("a PDF would garble the terminal: give -o FILE.pdf")
    if name := args.format or (args.output and _format_of(args.output.suffix.lower())):
        if name == DATABASE and (not args.output or is_device(args.output)):
            raise BadOptionError("a database needs a file of its own: give -o FILE.db")
        return name
    return "text" if sys.stdout.isatty() and not args.output_dir else "jsonl"


def _format_of(suffix: str) -> str:
    from signspot.images.formats import SUFFIXES  # slow to import

    if suffix not in FORMAT_OF_SUFFIX and suffix in {*FOREIGN_SUFFIXES.split(), *SUFFIXES}:
        raise BadOptionError(f"signspot does not write {suffix} files: use .jsonl, {', '.join(FORMAT_OF_SUFFIX)}")
    return FORMAT_OF_SUFFIX.get(suffix, "jsonl")


@contextmanager
def claimed(path: Path, resume: bool = False, advice: str = "") -> Iterator[None]:
    """Makes the output file this run's alone. Unless it is to be resumed, it must be new or empty."""
    with nullcontext() if is_device(path) else locked(path):
        if path.is_file() and path.stat().st_size and not resume:
            raise BadOptionError(f"{path} already exists: remove it or name another file{advice}")
        yield


def writes_an_index(args: argparse.Namespace) -> bool:
    return format_from(args) in ("jsonl", DATABASE) and args.output and not is_device(args.output)


@contextmanager
def opened_index(args: argparse.Namespace, resume: bool = False, advice: str = "") -> Iterator[Index | None]:
    """None if the output is not an index. One that is resumed stays of its kind, whatever its name."""
    if not writes_an_index(args):
        yield None
        return
    with claimed(path := args.output, resume, advice):
        database = is_database(path) if path.exists() and path.stat().st_size else format_from(args) == DATABASE
        with closing(DatabaseIndex(path) if database else JsonLinesIndex(path)) as index:
            yield index


def write_results(
    args: argparse.Namespace,
    results: Iterable[Result],
    sources: Sequence[str],
    in_memory: Mapping[str, bytes] | None = None,
    save: Callable[[Result], None] | None = None,
) -> int:
    """Writes each result as it comes, and returns the exit status. `sources` stand for those of all the results.

    `in_memory` has those that cannot be opened again. `save` takes the place of the output file or folder.
    """
    photos, name, status = Photos(in_memory, _warn_of_missing), format_from(args), 0
    with ExitStack() as stack:
        sinks = [_overlays(OutputFolder(args.draw, sources), photos)] if args.draw else []
        if save:
            sinks.append(save)
        elif index := stack.enter_context(opened_index(args)):
            sinks.append(index.put)
        elif args.output_dir:
            sinks.append(stack.enter_context(_files(OutputFolder(args.output_dir, sources), writer_type(name), photos)))
        else:
            file, kind = sys.stdout.buffer, writer_type(name)
            if args.output:
                stack.enter_context(claimed(args.output))
                file = stack.enter_context(args.output.open("ab"))
            sinks.append(stack.enter_context(kind(sources[0] if len(sources) == 1 else None, photos).writing(file)))
        for result in results:
            if isinstance(result, Failure):
                warn(f"{result.source}: {result.error}")
                status = 1
            for sink in sinks:
                sink(result)
    return status


def warn(message: str) -> None:
    wipe_progress_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(f"{wipe_progress_bar}signspot: {printable(message)}", file=sys.stderr)


def _warn_of_missing(page: Page) -> None:
    warn(f"{title_of(page)}: the picture is gone or has changed, so it is left blank")


@contextmanager
def _files(folder: OutputFolder, kind: type[Writer], photos: Photos) -> Iterator[Callable[[Result], None]]:
    """A file for each page, or for each input if the format keeps its pages together."""
    with ExitStack() as unfinished:
        last: Page | None = None
        write: Callable[[Result], None]

        def save(result: Result) -> None:
            nonlocal last, write
            if not isinstance(result, Page):
                return
            if not (kind.whole_files and last and last.source == result.source and last.page < result.page):
                unfinished.close()
                number = 1 if kind.whole_files else result.page
                file = unfinished.enter_context(folder.new_file(result.source, number, kind.suffix))
                write = unfinished.enter_context(kind(result.source, photos).writing(file))
            write(last := result)
            if not kind.whole_files:
                unfinished.close()

        yield save


def _overlays(folder: OutputFolder, photos: Photos) -> Callable[[Result], None]:
    from signspot.outputs.overlay import MAX_PIXELS, draw_over, jpeg

    def save(result: Result) -> None:
        if isinstance(result, Page):
            folder.save(result, ".overlay.jpg", jpeg(draw_over(photos.picture(result, MAX_PIXELS), result)))

    return save
