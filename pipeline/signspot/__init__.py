"""Finds and reads text in photos."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from signspot_client import (
    BadImageError,
    BadOptionError,
    Block,
    Failure,
    Line,
    Location,
    Options,
    Page,
    Result,
    SignspotError,
    Word,
)

# ONNX Runtime reports to Microsoft unless this is set before it loads; its own switch comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from signspot.images.folders import find_images
    from signspot.outputs import export
    from signspot.outputs.overlay import draw
    from signspot.reader import Reader
    from signspot.video.served_video import VideoClient

__all__ = [
    "BadImageError",
    "BadOptionError",
    "Block",
    "Failure",
    "Line",
    "Location",
    "Options",
    "Page",
    "Reader",
    "Result",
    "SignspotError",
    "VideoClient",
    "Word",
    "draw",
    "export",
    "find_images",
]

# Imported on first use: training and `signspot --help` need none of what these load.
_LAZY = {
    "VideoClient": "video.served_video",
    "Reader": "reader",
    "draw": "outputs.overlay",
    "export": "outputs",
    "find_images": "images.folders",
}

Page.painter = lambda page: import_module(f"{__name__}.outputs.overlay").notebook_picture(page)


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
