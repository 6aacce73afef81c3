"""Takes in a raw file or a form, and refuses it as soon as it is past a limit."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from signspot.images.formats import is_pdf
from signspot.images.rasters import open_raster
from signspot.outputs.writer import printable
from signspot_client import BadImageError, BadOptionError
from signspot_client.sources import check_length

FILE = "file"
HEAD_BYTES = 2**16  # enough for the header of most images
FORM_BYTES = 2**16  # what a form may add to its files
MEMORY_BYTES = 4 * 2**20


def scratch_file(stack: ExitStack) -> IO[bytes]:
    """In memory while it is small, then on disk with no name. It is gone when `stack` closes."""
    return stack.enter_context(SpooledTemporaryFile(MEMORY_BYTES))


class Upload:
    def __init__(self, file: IO[bytes], name: str = "", is_image: bool = True) -> None:
        self.file, self.name, self._unchecked = file, name, is_image

    def add(self, chunk: bytes) -> None:
        check_length(self.file.tell() + len(chunk))
        self.file.write(chunk)
        if self._unchecked and self.file.tell() >= HEAD_BYTES:
            self._unchecked = False
            _check_head(self.content())

    def content(self) -> bytes:
        self.file.seek(0)
        return self.file.read()


async def receive_uploads(request: Request, fields: Collection[str], stack: ExitStack) -> dict[str, Upload]:
    """One for each of `fields`. A body that is not a form is the field `file`, whatever type it claims."""
    kind, parameters = parse_options_header(request.headers.get("content-type"))
    is_form = kind.lower() == b"multipart/form-data"

    def check(length: int) -> None:
        check_length((length - FORM_BYTES) // len(fields) if is_form else length)

    check(int(request.headers.get("content-length", 0)))
    add: Callable[[bytes], object]
    try:
        if is_form:
            form = _Form(parameters.get(b"boundary", b""), fields, stack)
            uploads, add = form.uploads, form.parser.write
        else:
            uploads = {FILE: Upload(scratch_file(stack))}
            add = uploads[FILE].add
        received = 0
        async for chunk in request.stream():
            check(received := received + len(chunk))
            add(chunk)
    except FormParserError as error:
        raise BadOptionError(f"malformed form: {error}") from error
    if is_form and not form.ended:
        raise BadOptionError("malformed form: it ends before its last boundary")
    if missing := [field for field in fields if field not in uploads]:
        raise BadOptionError(f"send a form with the field {missing[0]!r}")
    return uploads


def _check_head(head: bytes) -> None:
    """Its kind and its pixels. Any other fault may be for want of the rest."""
    try:
        if not is_pdf(head):
            open_raster(head)
    except BadImageError:
        raise
    except Exception:
        pass


class _Form:
    """Starlette's own parser would store a whole file before it could be looked at."""

    def __init__(self, boundary: bytes, fields: Collection[str], stack: ExitStack) -> None:
        self._fields, self._stack = fields, stack
        self.uploads: dict[str, Upload] = {}
        self.ended = False
        self._header, self._disposition, self._field = bytearray(), b"", FILE
        self.parser = MultipartParser(
            boundary,
            {
                "on_header_field": lambda data, start, end: self._header.extend(data[start:end].lower()),
                "on_header_value": self._add_to_header,
                "on_header_end": self._header.clear,
                "on_headers_finished": self._begin_field,
                "on_part_data": lambda data, start, end: self.uploads[self._field].add(data[start:end]),
                "on_end": self._end,
            },
        )

    def _add_to_header(self, data: bytes, start: int, end: int) -> None:
        if self._header == b"content-disposition":
            self._disposition += data[start:end]

    def _begin_field(self) -> None:
        (_, given), self._disposition = parse_options_header(self._disposition), b""
        field, name = (printable(given.get(key, b"").decode(errors="replace")) for key in (b"name", b"filename"))
        if field not in self._fields or field in self.uploads:
            expected = " and one ".join(map(repr, self._fields))
            raise BadOptionError(f"the form takes one {expected}, but no further {field!r}: options go in the query")
        self._field, self.uploads[field] = field, Upload(scratch_file(self._stack), name, field == FILE)

    def _end(self) -> None:
        self.ended = True
