"""What two programs that are not ours find in a PDF. Places are in points from the top left of the page as shown."""

import shutil
import subprocess

import numpy as np
import pypdfium2 as pdfium
from lxml import html


def pdftotext(document, *flags):
    assert shutil.which("pdftotext"), "these tests need Debian's poppler-utils"
    done = subprocess.run(["pdftotext", *flags, "-", "-"], input=document, capture_output=True, check=True)
    assert b"Error" not in done.stderr and b"Warning" not in done.stderr
    return done.stdout.decode()


def poppler_words(document, index=0):
    page = html.fromstring(pdftotext(document, "-raw", "-bbox", "-cropbox")).findall(".//page")[index]
    return [(word.text, [float(word.get(side)) for side in ("xmin", "ymin", "xmax", "ymax")]) for word in page]


def pdfium_texts(document):
    with pdfium.PdfDocument(document) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def pdfium_words(document, index=0):
    with pdfium.PdfDocument(document) as pdf:
        page, words, start = pdf[index], [], 0
        shown = pdfium.PdfPosConv(page, (0, 0, *(round(10 * side) for side in page.get_size()), 0)).to_bitmap
        text = (letters := page.get_textpage()).get_text_range()
        for word in text.split():
            start = text.index(word, start) + len(word)
            boxes = np.array([letters.get_charbox(at) for at in range(start - len(word), start)])
            corners = np.array([shown(*corner) for corner in boxes.reshape(-1, 2)]) / 10
            words.append((word, [*corners.min(0), *corners.max(0)]))
        return words


def drawn(document, width, index=0):
    with pdfium.PdfDocument(document) as pdf:
        return np.asarray(pdf[index].render(width / pdf[index].get_width() * (1 - 1e-6)).to_pil().convert("RGB"), int)


def sizes(document):
    with pdfium.PdfDocument(document) as pdf:
        return [tuple(round(side, 1) for side in page.get_size()) for page in pdf]
