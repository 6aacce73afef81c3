"""A report in one HTML file, with the photos inside it."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

from signspot.index.folding import tokens
from signspot.outputs.overlay import UNSURE, jpeg
from signspot.outputs.writer import Writer, blocks_of, markup, pixel_points, title_of
from signspot_client import Block, Failure, Page, Word

PREVIEW_PIXELS = 1_200_000

START = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'">
<title>signspot report</title>
<style>{style}</style>
</head>
<body>
<header>
<input id="query" type="search" placeholder="Search, with or without accents" aria-label="Search" autofocus>
<output id="status"></output>
</header>
<div id="tip" role="tooltip" hidden></div>
<script>{script}</script>
<main>
"""


class ReportWriter(Writer):
    suffix = ".html"
    media_type = "text/html"

    def start(self) -> str:
        style, script = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".css", ".js"))
        return START.format(style=style, script=script, script_hash=_base64(hashlib.sha256(script.encode()).digest()))

    def page(self, page: Page) -> str:
        photo = _base64(jpeg(self.photos.picture(page, PREVIEW_PIXELS), quality=70))
        outlines = "".join(_outline(word, page) for word in page.words)
        blocks = "".join(_block(block, page) for block in blocks_of(page))
        return (
            f'<section class="page"><h2>{markup(title_of(page))}</h2><figure>'
            f'<img alt="" loading="lazy" width="{page.width}" height="{page.height}" '
            f'src="data:image/jpeg;base64,{photo}"><svg viewBox="0 0 {page.width} {page.height}">{outlines}</svg>'
            f'</figure><div class="text" lang="vi">{blocks or "<i>No text</i>"}</div></section>\n'
        )

    def failure(self, failure: Failure) -> str:
        return f'<section><h2>{markup(failure.source)}</h2><p class="error">{markup(failure.error)}</p></section>\n'

    def end(self) -> str:
        return "</main>\n</body>\n</html>\n"


def _block(block: Block, page: Page) -> str:
    rows = [
        [" ".join(_span(page.words[index], index) for index in page.lines[line].words) for line in row]
        for row in block.rows
    ]
    if all(len(row) == 1 for row in rows):
        return f"<div>{''.join(f'<p>{line}</p>' for (line,) in rows)}</div>"
    return f"<table>{''.join('<tr><td>' + '</td><td>'.join(row) + '</td></tr>' for row in rows)}</table>"


def _outline(word: Word, page: Page) -> str:
    points = " ".join(f"{x},{y}" for x, y in pixel_points(word.polygon, page))
    return f'<polygon class="{"unsure" if word.confidence < UNSURE else "sure"}" points="{points}"/>'


def _span(word: Word, index: int) -> str:
    key = markup(" ".join(tokens(word.text)))
    return f'<span data-word="{index}" data-key="{key}" data-confidence="{word.confidence}">{markup(word.text)}</span>'


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
