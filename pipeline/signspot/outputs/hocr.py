"""hOCR 1.2, as XHTML."""

from __future__ import annotations

from signspot.outputs.writer import Writer, blocks_of, bounds, markup, pixel_points
from signspot_client import Page, Word
from signspot_client.results import Polygon

START = """<!DOCTYPE html>
<html xmlns="http://www.w3.org/1999/xhtml">
<head>
<meta http-equiv="Content-Type" content="text/html; charset=utf-8"/>
<title>signspot</title>
<meta name="ocr-system" content="signspot"/>
<meta name="ocr-capabilities" content="ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_poly ocrp_wconf"/>
</head>
<body>
"""
# hOCR has no escapes, and its readers part properties at every semicolon.
_IN_A_PROPERTY = str.maketrans({'"': "%22", ";": "%3B"})


class HocrWriter(Writer):
    suffix = ".hocr"
    media_type = "application/xhtml+xml"

    def start(self) -> str:
        return START

    def page(self, page: Page) -> str:
        image = markup(f'image "{page.source.translate(_IN_A_PROPERTY)}"; ') if page.source else ""
        title = f"{image}bbox 0 0 {page.width} {page.height}; ppageno {self.page_count - 1}"
        rows = [f'<div class="ocr_page" id="page_{self.page_count}" title="{title}">']
        for number, block in enumerate(blocks_of(page), start=1):
            name, shape = f"{self.page_count}_{number}", _shape(block.polygon, page)
            rows.append(f'<div class="ocr_carea" id="block_{name}" title="{shape}">')
            rows.append(f'<p class="ocr_par" id="par_{name}" title="{shape}">')
            rows += ("\t".join(self._line(line, page) for line in row) + "<br/>" for row in block.rows)
            rows.append("</p></div>")
        return "\n".join([*rows, "</div>\n"])

    def end(self) -> str:
        return "</body>\n</html>\n"

    def _line(self, position: int, page: Page) -> str:
        line, name = page.lines[position], f"line_{self.page_count}_{position + 1}"
        words = " ".join(self._word(page.words[index], index + 1, page) for index in line.words)
        return f'<span class="ocr_line" id="{name}" title="{_shape(line.polygon, page)}">{words}</span>'

    def _word(self, word: Word, number: int, page: Page) -> str:
        title = f"{_shape(word.polygon, page)}; x_wconf {round(100 * word.confidence)}"
        return (
            f'<span class="ocrx_word" id="word_{self.page_count}_{number}" title="{title}">{markup(word.text)}</span>'
        )


def _shape(polygon: Polygon, page: Page) -> str:
    points = " ".join(f"{x} {y}" for x, y in pixel_points(polygon, page))
    return f"bbox {' '.join(map(str, bounds(polygon, page)))}; poly {points}"
