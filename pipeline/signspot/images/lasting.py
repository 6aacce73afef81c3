"""Files that need not be held in memory, since they can be opened again for each page."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from signspot.images.formats import HEAD_BYTES, is_pdf
from signspot_client.errors import BadImageError
from signspot_client.sources import check_length


class LastingPath(str):
    """Its file stays until it has been read. One that a caller's generator gives may be gone at its next step."""

    __slots__ = ()


@dataclass(frozen=True)
class PdfOnDisk:
    _path: Path
    _stamp: tuple[int, ...]

    @property
    def path(self) -> Path:
        """Pages of two versions of a file must not be mixed."""
        with suppress(OSError):
            if _stamp(self._path) == self._stamp:
                return self._path
        raise BadImageError("the file was changed or moved while it was read")


FileData = bytes | PdfOnDisk


def pdf_on_disk(source: object) -> PdfOnDisk | None:
    """None for any other kind of source, and for a file that cannot be opened: loading it will say why."""
    with suppress(OSError):
        if isinstance(source, LastingPath) and (path := Path(source).absolute()).is_file():
            with path.open("rb") as file:
                if is_pdf(file.read(HEAD_BYTES)):
                    check_length(path.stat().st_size)
                    return PdfOnDisk(path, _stamp(path))
    return None


def _stamp(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
