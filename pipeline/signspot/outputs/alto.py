"""ALTO 4.4."""

from __future__ import annotations

from signspot.outputs.writer import Writer, blocks_of, bounds, markup, pixel_points
from signspot_client import Line, Page
from signspot_client.results import Polygon

START = """<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" SCHEMAVERSION="4.4">
<Description>
<MeasurementUnit>pixel</MeasurementUnit>
<sourceImageInformation><fileName>{source}</fileName></sourceImageInformation>
<Processing ID="reading"><processingSoftware><softwareName>signspot</softwareName></processingSoftware></Processing>
</Description>
<Layout>
"""


class AltoWriter(Writer):
    suffix = ".xml"
    media_type = "application/xml"

    def start(self) -> str:
        return START.format(source=markup(self.only_source or ""))

    def page(self, page: Page) -> str:
        name, size = f"page_{self.page_count}", f'WIDTH="{page.width}" HEIGHT="{page.height}"'
        rows = [
            f'<Page ID="{name}" PHYSICAL_IMG_NR="{self.page_count}" PRINTED_IMG_NR="{page.page}" {size}>',
            f'<PrintSpace HPOS="0" VPOS="0" {size}>',
            # ALTO names one file for a whole document. This block says which one each page came from.
            f'<ComposedBlock ID="{name}_image" FILEID="{markup(page.source)}" HPOS="0" VPOS="0" {size}>',
        ]
        for number, block in enumerate(blocks_of(page), start=1):
            place = f"{_box(block.polygon, page)}>{_shape(block.polygon, page)}"
            rows.append(f'<TextBlock ID="{name}_block_{number}" {place}')
            rows += (_line(page.lines[line], f"{name}_line_{line + 1}", page) for line in block.lines)
            rows.append("</TextBlock>")
        return "\n".join([*rows, "</ComposedBlock></PrintSpace></Page>\n"])

    def end(self) -> str:
        no_pages = '<Page ID="none" PHYSICAL_IMG_NR="0" QUALITY="Missing"/>\n'  # the schema asks for at least one
        return f"{'' if self.page_count else no_pages}</Layout>\n</alto>\n"


def _line(line: Line, name: str, page: Page) -> str:
    rows = [f'<TextLine ID="{name}" {_box(line.polygon, page)}>{_shape(line.polygon, page)}']
    words = [page.words[index] for index in line.words]
    for number, word in enumerate(words, start=1):
        reading = f'ID="{name}_word_{number}" CONTENT="{markup(word.text)}" WC="{word.confidence}"'
        rows.append(f"<String {reading} {_box(word.polygon, page)}>{_shape(word.polygon, page)}</String>")
        if number < len(words):
            _, top, right, _ = bounds(word.polygon, page)
            width = max(bounds(words[number].polygon, page)[0] - right, 0)
            rows.append(f'<SP HPOS="{right}" VPOS="{top}" WIDTH="{width}"/>')
    return "\n".join([*rows, "</TextLine>"])


def _box(polygon: Polygon, page: Page) -> str:
    left, top, right, bottom = bounds(polygon, page)
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'


def _shape(polygon: Polygon, page: Page) -> str:
    points = " ".join(f"{x},{y}" for x, y in pixel_points(polygon, page))
    return f'<Shape><Polygon POINTS="{points}"/></Shape>'
