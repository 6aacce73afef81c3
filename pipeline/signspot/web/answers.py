"""Turns a file's results into a response."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import IO

import anyio
from fastapi.responses import StreamingResponse

from signspot.outputs import FORMATS, writer_type
from signspot.outputs.photos import Photos
from signspot.outputs.report import ReportWriter
from signspot.outputs.writer import Writer
from signspot_client import BadImageError, Failure, Page, Result, SignspotError
from signspot_client.saved import json_line

FAILED_PAGES = "Signspot-Failed-Pages"  # a header, since most formats have no place for an error
CHUNK_BYTES = 2**18


class JsonWriter(Writer):
    suffix = ".json"
    media_type = "application/json"

    def __init__(self, only_source: str | None = None, photos: Photos | None = None) -> None:
        super().__init__(only_source, photos)
        self._errors: list[str] = []

    def start(self) -> str:
        return '{"pages": ['

    def page(self, page: Page) -> str:
        return ", " * (self.page_count > 1) + json_line(page.to_dict()).rstrip()

    def failure(self, failure: Failure) -> str:
        self._errors.append(failure.error)
        return ""

    def end(self) -> str:
        return f'], "errors": {json.dumps(self._errors)}}}\n' if self._errors else "]}\n"


class PreviewWriter(Writer):
    """For the page: a line for each result, with its section of the report and the number of results to expect."""

    media_type = "application/x-ndjson"

    def __init__(self, only_source: str, photos: Photos, total: int) -> None:
        super().__init__(only_source, photos)
        self._report, self._total = ReportWriter(only_source, photos), total

    def add(self, result: Result) -> str:
        return json_line({"result": result.to_dict(), "html": self._report.add(result), "total": self._total})


WRITERS: dict[str, type[Writer]] = {"json": JsonWriter} | {name: writer_type(name) for name in FORMATS}


async def with_a_page(results: AsyncIterator[Result]) -> AsyncIterator[Result]:
    """Waits for the first page that could be read. If there is none, the first failure is raised."""
    first: list[Result] = []
    async for result in results:
        first.append(result)
        if isinstance(result, Page):
            return _chained(first, results)
    raise BadImageError(next((result.error for result in first if isinstance(result, Failure)), "it has no pages"))


async def whole_answer(results: AsyncIterator[Result], writer: Writer, file: IO[bytes]) -> StreamingResponse:
    """Written to `file` first, so that an error on the last page still gets its status."""
    writing, failures = ExitStack(), 0
    try:
        write = writing.enter_context(writer.writing(file))
        async for result in results:
            failures += isinstance(result, Failure)
            await anyio.to_thread.run_sync(write, result)
    finally:
        with anyio.CancelScope(shield=True):
            await anyio.to_thread.run_sync(writing.close)
    headers = {"Content-Length": str(file.tell()), FAILED_PAGES: str(failures)}
    return StreamingResponse(_chunks(file), headers=headers, media_type=writer.media_type)


def live_answer(results: AsyncIterator[Result], writer: Writer) -> StreamingResponse:
    """Each result is sent when it is ready. The status has gone by then, so a late error is the last line."""

    async def lines() -> AsyncIterator[str]:
        try:
            async for result in results:
                yield await anyio.to_thread.run_sync(writer.add, result)
        except SignspotError as error:
            yield writer.add(Failure(writer.only_source or "", str(error)))

    headers = {"X-Accel-Buffering": "no"}  # or nginx would hold the lines back
    return StreamingResponse(lines(), headers=headers, media_type=writer.media_type)


async def _chained(first: list[Result], rest: AsyncIterator[Result]) -> AsyncIterator[Result]:
    for result in first:
        yield result
    async for result in rest:
        yield result


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    file.seek(0)
    while chunk := file.read(CHUNK_BYTES):
        yield chunk
