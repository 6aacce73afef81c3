"""An index in JSON Lines. A line that a killed run cut short is passed over."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from signspot.index.growing import Index
from signspot.index.identity import Origin
from signspot.index.records import with_origin
from signspot.index.resuming import Plan
from signspot_client import Result
from signspot_client.saved import Saved, json_line, read_saved


class JsonLinesIndex(Index):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._file = path.open("ab")

    def put(self, result: Result, origin: Origin | None = None) -> None:
        self._file.write(json_line(with_origin(result.to_dict(), origin)).encode())

    def _close(self) -> None:
        self._file.close()

    def _flush(self) -> None:
        self._file.flush()

    def _records(self) -> Iterable[Saved]:
        return read_saved(self._path)

    def _follow(self, plan: Plan) -> None:
        if plan.dropped or plan.updated or not self._ends_with_a_whole_line():
            self._file.close()  # Windows cannot replace an open file
            try:
                self._rewrite(plan)
            finally:
                self._file = self._path.open("ab")

    def _ends_with_a_whole_line(self) -> bool:
        with self._path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            return file.read() in (b"", b"\n")

    def _rewrite(self, plan: Plan) -> None:
        """Into a new file, which takes the old one's name only when it is all on the disk."""
        real = self._path.resolve()
        draft = real.with_name(f".{real.name}.new")
        try:
            draft.unlink(missing_ok=True)  # left by a run that was killed here
            with draft.open("xb") as file:
                shutil.copymode(real, draft)
                kept = (self._planned(saved, plan) for saved in self._records())
                file.writelines(json_line(fields).encode() for fields in kept if fields)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
