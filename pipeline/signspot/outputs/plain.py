"""Text, JSON Lines and CSV."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Sequence

from signspot.outputs.writer import Writer, blocks_of, bounds, printable, title_of
from signspot_client import Page, Result, Word
from signspot_client.saved import json_line


class TextWriter(Writer):
    suffix = ".txt"

    def page(self, page: Page) -> str:
        named = self.only_source is None or self.page_count > 1 or page.seconds is not None
        heading = "\n" * (self.page_count > 1) + f"==> {printable(title_of(page))} <==\n" if named else ""
        rows = ("\t".join(printable(page.lines[line].text) for line in row) for row in page.rows)
        return heading + "".join(f"{row}\n" for row in rows)


class JsonLinesWriter(Writer):
    suffix = ".jsonl"
    media_type = "application/x-ndjson"

    def add(self, result: Result) -> str:
        return json_line(result.to_dict())


class CsvWriter(Writer):
    suffix = ".csv"
    media_type = "text/csv"
    WORD_COLUMNS = ("text", "confidence", "left", "top", "right", "bottom")
    COLUMNS = ("source", "page", "line", *WORD_COLUMNS, "block", "row", "seconds")

    def start(self) -> str:
        return "\ufeff" + _csv([self.COLUMNS])  # without the mark, Excel garbles Vietnamese

    def page(self, page: Page) -> str:
        source, time = _cell(page.source), page.seconds
        return _csv(
            (source, page.page, line + 1, *_word_cells(word, page), number, row, time)
            for number, block in enumerate(blocks_of(page), start=1)
            for row, lines in enumerate(block.rows, start=1)
            for line in lines
            for word in (page.words[index] for index in page.lines[line].words)
        )


def _word_cells(word: Word, page: Page) -> tuple[object, ...]:
    return _cell(word.text), word.confidence, *bounds(word.polygon, page)


def _csv(rows: Iterable[Sequence[object]]) -> str:
    file = io.StringIO()
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return file.getvalue()


def _cell(text: str) -> str:
    """A spreadsheet would run text that starts like a formula. One set to part cells at ";" sees a start there too."""
    parts = printable(text).split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part for part in parts)
