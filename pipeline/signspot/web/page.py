"""The page at `/`. It shows the sections of the HTML report, with the report's own script and style."""

from __future__ import annotations

from pathlib import Path
from string import Template

from fastapi import FastAPI, Response

from signspot.detection.presets import PRESETS
from signspot.outputs import report
from signspot.web.answers import WRITERS
from signspot_client import Options
from signspot_client.sources import MAX_BYTES

STATIC, REPORT = Path(__file__).with_name("static"), Path(report.__file__)
FILES = [STATIC / "page.js", STATIC / "page.css", REPORT.with_suffix(".js"), REPORT.with_suffix(".css")]
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}


def add_page(app: FastAPI, defaults: Options) -> None:
    page = Template((STATIC / "page.html").read_text("utf-8")).substitute(
        presets="".join(f"<option{' selected' * (name == defaults.preset)}>{name}</option>" for name in PRESETS),
        formats="".join(
            f'<option data-suffix="{writer.suffix}"{" selected" * (name == "pdf")}>{name}</option>'
            for name, writer in WRITERS.items()
        ),
        max_bytes=MAX_BYTES,
    )
    _add(app, "/", page, "text/html")
    for path in FILES:
        _add(app, f"/static/{path.name}", path.read_text("utf-8"), MEDIA_TYPES[path.suffix])


def _add(app: FastAPI, path: str, content: str, media_type: str) -> None:
    @app.get(path, include_in_schema=False)
    async def send() -> Response:
        return Response(content, headers=HEADERS, media_type=media_type)
