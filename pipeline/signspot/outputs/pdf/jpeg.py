"""Takes from a JPEG file all that is not its picture, without decoding it."""

from __future__ import annotations

import re

MARKER = re.compile(rb"\xff[^\x00\xd0-\xd8\xff]")  # the others are part of the picture's data, or have no length
SCAN, END, ADOBE, JFIF = 0xDA, 0xD9, 0xEE, 0xE0
HUFFMAN_FRAMES = {0xC0, 0xC1, 0xC2}  # baseline, extended and progressive: the kinds that PDF viewers decode
TABLES = {0xC4, 0xDB, 0xDD}


def bare_jpeg(data: bytes) -> bytes | None:
    """None for a rare kind of JPEG.

    A position may hide in EXIF, XMP or a comment, or in a preview or a clip after the picture's end. So only the parts
    that decoding needs are kept. Of the notes, those are the two that say how colours are coded.
    """
    kept, at, framed = [data[:2]], 2, False
    while (marker := MARKER.search(data, at)) and (kind := marker[0][1]) != END:
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if kind == SCAN:
            at = following.start() if (following := MARKER.search(data, at)) else len(data)
        framed |= kind in HUFFMAN_FRAMES
        if kind in {SCAN, ADOBE, JFIF, *HUFFMAN_FRAMES, *TABLES}:
            kept.append(data[marker.start() : at])
    return b"".join([*kept, b"\xff\xd9"]) if framed else None
