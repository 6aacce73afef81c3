"""Searchable PDF, as pdftotext and PDFium read it."""

import io
import os
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import pikepdf
import pypdf
import pytest
from PIL import ExifTags, Image, ImageCms

from pdf_readers import drawn, pdfium_texts, pdfium_words, pdftotext, poppler_words, sizes
from pictures import Text, arc, encode, line, render
from sign_files import AS_STORED, OTHER, SIGN, heic, oriented, pages
from signspot import BadImageError, Failure, Line, Page, Word, export
from signspot.cli.main import main
from signspot.images.lasting import LastingPath
from signspot.images.sources import open_source
from signspot.outputs.fonts import INVISIBLE_PATH
from signspot.outputs.fonts.make_invisible import build
from signspot.outputs.pdf import volumes
from signspot.outputs.pdf.document import PdfWriter
from signspot.recognition.alphabet import LETTERS

pytestmark = pytest.mark.poppler

SIGN_WORDS = "PHỞ BÒ Open daily"


def in_lines(picture, *lengths, source=""):
    """The true result, with so many words in each line."""
    spans = [range(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
    return replace(picture.page(source), lines=tuple(Line("", picture.words[0].polygon, tuple(at)) for at in spans))


def assert_in_place(document, page, index=0):
    """Both readers give the words in order, with centres less than half a height from the true ones.

    pdftotext gives a tilted word a level box that begins where the word does.
    """
    scale = page.width / sizes(document)[index][0]
    for found, slack in ((poppler_words(document, index), 0.6), (pdfium_words(document, index), 0)):
        assert [text for text, _ in found] == [word.text for word in page.words]
        for (_, box), word in zip(found, page.words, strict=True):
            height = np.hypot(*np.subtract(word.polygon[0], word.polygon[-1]))
            miss = (np.reshape(box, (2, 2)) * scale - np.reshape(word.box, (2, 2))).mean(0)
            rise = np.abs(np.subtract(word.polygon[0], word.polygon[len(word.polygon) // 2 - 1])).min()
            assert np.hypot(*miss) < height / 2 + slack * rise, word.text


def images_of(document):
    with pikepdf.open(io.BytesIO(document)) as pdf:
        assert pdf.check_pdf_syntax() == []
        return [image.read_raw_bytes() for page in pdf.pages for image in page.Resources.XObject.values()]


@pytest.mark.parametrize("angle", [0, 1, 4, 15, -30, 60, 90, 180, 200, 270])
def test_words_come_back_in_order_and_in_place_at_any_angle(angle):
    down = 90 * np.array([np.sin(np.radians(angle)), np.cos(np.radians(angle))])
    texts = [*line("Phở bò ở Nguyễn Huệ", 400, 400, 48, angle), *line("giá 45.000 (tô)", *400 + down, 48, angle)]
    picture = render(texts, (800, 800))
    assert_in_place(export(page := in_lines(picture, 5, 3), "pdf", picture.image), page)


def test_curved_lines_and_words():
    picture = render([*arc("BÁNH MÌ SÀI GÒN", 400, 400, 300), *arc("since 1975", 400, 400, -300)], (800, 800))
    turns = np.linspace(-0.7, 0.7, 16)
    top, bottom = (np.stack([400 + r * np.sin(turns), 500 - r * np.cos(turns)], 1) for r in (200, 150))
    bent = Word("Nguyễn", 1.0, tuple(map(tuple, [*top.tolist(), *bottom[::-1].tolist()])))
    page = replace(in_lines(picture, 4, 2, 1), words=(*picture.words, bent))
    assert_in_place(document := export(page, "pdf", picture.image), page)
    assert np.multiply(pdfium_words(document)[-1][1], 800 / 842) == pytest.approx(bent.box, abs=3)


@pytest.mark.parametrize("angle", [0, 0.7])
def test_plain_pdftotext_forms_the_lines_of_a_scan_whose_outlines_touch(angle):
    rows = ["Cộng hòa xã hội chủ nghĩa Việt Nam", "một con mèo ăn cơm ở nhà ông ấy", "Độc lập Tự do Hạnh phúc đã về"]
    picture = render(
        [word for n, row in enumerate(rows) for word in line(row, 400, 100 + 44 * n, 32, angle)], (800, 300)
    )
    padding = np.array([[-7, 0], [7, 0], [7, 0], [-7, 0]])
    words = tuple(replace(word, polygon=tuple(map(tuple, word.polygon + padding))) for word in picture.words)
    document = export(replace(in_lines(picture, 8, 9, 8), words=words), "pdf", picture.image)
    assert pdftotext(document).strip().splitlines() == rows
    assert pdfium_texts(document) == [" ".join(rows)]


def test_a_skewed_line_that_ends_as_low_as_the_next_begins_keeps_its_place():
    picture = render(
        [*line("Địa chỉ số 78 đường Nguyễn Văn Linh", 400, 100, 32, -4), *line("Mã số", 160, 120, 32, -4)], (800, 200)
    )
    assert_in_place(export(page := in_lines(picture, 8, 2), "pdf", picture.image), page)


def test_a_line_that_starts_where_the_last_one_ends_stays_apart():
    boxes = {"4G": (10, 10, 100, 90), "cho": (100, 60, 180, 90)}
    words = tuple(Word(text, 1.0, ((a, b), (c, b), (c, d), (a, d))) for text, (a, b, c, d) in boxes.items())
    page = Page("", 1, 200, 100, words, tuple(Line("", word.polygon, (n,)) for n, word in enumerate(words)))
    assert pdftotext(export(page, "pdf"), "-raw").split() == ["4G", "cho"]


@pytest.mark.parametrize("angle", [0, 25])
def test_every_letter_comes_back(angle):
    letters = "".join(LETTERS).replace(" ", "") + "字😀"
    texts = [f"x{letters[start : start + 6]}x" for start in range(0, len(letters), 6)]
    picture = render([Text("abcdefgh", 150, 60 + 50 * n, 24, angle) for n in range(len(texts))], (300, 2800))
    page = replace(picture.page(), words=tuple(replace(w, text=t) for w, t in zip(picture.words, texts, strict=True)))
    document = export(page, "pdf", picture.image)
    assert "".join(pdftotext(document, "-raw").split()) == "".join(texts)
    assert pdfium_texts(document) == [" ".join(texts)]
    assert "".join(pypdf.PdfReader(io.BytesIO(document)).pages[0].extract_text().split()) == "".join(texts)


def test_text_stays_text_and_words_without_an_area_do_no_harm():
    words = (Word(")Tj(\\", 1.0, ((5, 5),)), Word("", 1.0, ((9, 9), (30, 9))), Word("a\x00b", 1.0, ((9, 50), (90, 50))))
    page = Page("", 1, 100, 100, words, tuple(Line("", word.polygon, (n,)) for n, word in enumerate(words)))
    assert pdfium_texts(export(page, "pdf")) == [")Tj(\\ a\ufffdb"]


@pytest.mark.parametrize("mode", ["RGB", "L", "1"])
def test_a_picture_without_loss_keeps_every_pixel_and_shows_no_text(mode):
    image = render(SIGN.placed, SIGN.image.size, "gold").image.convert(mode)
    document = export(SIGN.page(), "pdf", encode(image, dpi=(300, 300)))
    assert sizes(document) == [(115.2, 76.8)]
    with pikepdf.open(io.BytesIO(document)) as pdf:
        stored = pikepdf.PdfImage(pdf.pages[0].Resources.XObject.Picture).as_pil_image()
        assert (stored.mode, stored.tobytes()) == (mode, image.tobytes())
    blank = export(SIGN.page(), "pdf", Image.new("RGB", SIGN.image.size, "white"))
    assert drawn(blank, 480).min() == 255


@pytest.mark.parametrize("orientation", AS_STORED)
def test_a_jpeg_is_kept_as_it_is_and_shown_upright(orientation):
    photo = oriented("JPEG", orientation)
    document = export(SIGN.page(), "pdf", photo)
    assert sizes(document) == [(842, 561.3)]
    assert Image.open(io.BytesIO(images_of(document)[0])).tobytes() == Image.open(io.BytesIO(photo)).tobytes()
    assert np.abs(drawn(document, 480) - SIGN.array).mean() < 3
    assert_in_place(document, SIGN.page())


@pytest.mark.parametrize("kind", ["JPEG", "progressive", "MPO", "CMYK", "PNG", "WEBP", "TIFF", "HEIC"])
def test_no_position_leaves_a_photo(kind):
    exif = Image.Exif()
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "SECRET", ExifTags.GPS.GPSLatitude: (10.0, 46.0, 37.0)}
    notes = {"exif": exif.tobytes(), "xmp": b"<exif:GPSLatitude>SECRET</exif:GPSLatitude>", "comment": "SECRET"}
    photo = {
        "progressive": lambda: SIGN.encode("JPEG", progressive=True, restart_marker_rows=1, **notes) + b"clip SECRET",
        "MPO": lambda: pages("MPO", SIGN.image, OTHER.image, **notes),
        "CMYK": lambda: encode(SIGN.image.convert("CMYK"), "JPEG", **notes),
        "HEIC": lambda: heic(SIGN.image, exif=notes["exif"]),
    }.get(kind, lambda: SIGN.encode(kind, **notes))()
    assert b"SECRET" in photo
    document = export(SIGN.page(), "pdf", photo)
    with pikepdf.open(io.BytesIO(document)) as pdf:
        pdf.save(unpacked := io.BytesIO(), compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.all)
    assert not any(secret in file for secret in (b"SECRET", b"Exif") for file in (document, unpacked.getvalue()))
    assert np.abs(drawn(document, 480) - SIGN.array).mean() < 3


def test_a_colour_profile_is_kept():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    with pikepdf.open(io.BytesIO(export(SIGN.page(), "pdf", SIGN.encode("JPEG", icc_profile=profile)))) as pdf:
        assert pdf.pages[0].Resources.XObject.Picture.ColorSpace[1].read_bytes() == profile


def edited(document, edit, **saving):
    with pikepdf.open(io.BytesIO(document)) as pdf:
        edit(pdf)
        pdf.save(file := io.BytesIO(), **saving)
    return file.getvalue()


def test_a_pdf_keeps_its_pages_pictures_and_bookmarks():
    def add_bookmark(pdf):
        with pdf.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem("Chương 2", 1))

    scan = edited(pages("PDF", SIGN.image, OTHER.image, OTHER.image, resolution=150), add_bookmark)
    document = export([SIGN.page(), Failure("", "page 2: damaged"), replace(OTHER.page(), page=3)], "pdf", scan)
    assert (images_of(document), sizes(document)) == (images_of(scan), sizes(scan))
    assert pdfium_texts(document) == [SIGN_WORDS, "", "HOTEL"]
    assert [item.title for item in pypdf.PdfReader(io.BytesIO(document)).outline] == ["Chương 2"]
    assert_in_place(document, OTHER.page(), 2)


@pytest.mark.parametrize("turns", range(4))
def test_a_turned_and_cropped_page_whose_content_leaves_a_scale_behind(turns):
    def turn_and_crop(pdf):
        (page,) = pdf.pages
        page.Rotate, page.CropBox = 90 * turns, page.mediabox
        page.MediaBox = [-50, -70, 900, 900]
        page.Contents = [page.Contents, pdf.make_stream(b"q 3 0 0 3 0 0 cm")]

    scan = edited(encode(SIGN.image.rotate(90 * turns, expand=True), "PDF"), turn_and_crop)
    assert_in_place(document := export(SIGN.page(), "pdf", scan), SIGN.page())
    assert np.array_equal(drawn(document, 480), drawn(scan, 480))


def test_text_that_a_page_has_gets_no_second_copy_but_the_rest_is_added():
    def write(pdf):
        font = pikepdf.Dictionary(Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica)
        pdf.pages[0].add_resource(font, pikepdf.Name.Font, pikepdf.Name.F)
        pdf.pages[0].contents_add(b"BT /F 56 Tf 100 80 Td (Open daily) Tj /F 400 Tf 0 -60 Td (W) Tj ET")

    once = export(SIGN.page(), "pdf", edited(SIGN.encode("PDF"), write))
    assert pdfium_texts(once)[0].replace(" ", "") == "PHỞBÒOpendailyW"
    assert pdfium_texts(export(SIGN.page(), "pdf", once)) == pdfium_texts(once)


def test_a_flaw_that_viewers_overlook_costs_no_text():
    def spoil(pdf):
        pdf.pages[0].Contents = [7, pdf.pages[0].Contents]

    assert pdfium_texts(export(SIGN.page(), "pdf", edited(SIGN.encode("PDF"), spoil))) == [SIGN_WORDS]


def test_a_pdf_that_forbids_printing_still_does():
    rules = pikepdf.Encryption(owner="secret", allow=pikepdf.Permissions(print_highres=False))
    document = export(SIGN.page(), "pdf", edited(SIGN.encode("PDF"), lambda pdf: None, encryption=rules))
    assert pdfium_texts(document) == [SIGN_WORDS]
    assert not pikepdf.open(io.BytesIO(document)).allow.print_highres


def test_photos_and_pdfs_are_joined_in_order(write, monkeypatch):
    monkeypatch.setattr(volumes, "MAX_PAGES", 2)
    write("a.jpg", SIGN.encode("JPEG"))
    write("b.pdf", pages("PDF", OTHER.image, SIGN.image))
    write("changed.pdf", encode(Image.new("RGB", (90, 900), "red"), "PDF"))
    scan = [OTHER.page("b.pdf"), replace(SIGN.page("b.pdf"), page=2)]
    document = export([*[SIGN.page("a.jpg")] * 3, *scan, *scan, OTHER.page("changed.pdf"), SIGN.page("gone")], "pdf")
    assert pdfium_texts(document) == [SIGN_WORDS] * 3 + ["HOTEL", SIGN_WORDS] * 3
    assert drawn(document, 400, 7).min() == 255
    assert export([Failure("a.jpg", "not an image")], "pdf") == b""


def test_pictures_are_not_held_until_the_end(write, monkeypatch):
    monkeypatch.setattr(volumes, "MAX_BYTES", 2**18)
    noise = np.random.default_rng(0).integers(0, 256, (320, 480, 3), np.uint8)
    size = write("a.jpg", encode(Image.fromarray(noise), "JPEG")).stat().st_size
    folder = write("scratch/.keep", "").parent
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    with write("out.pdf", "").open("wb") as file, PdfWriter().writing(file) as add:
        for _ in range(30):
            add(SIGN.page("a.jpg"))
        assert sum(part.stat().st_size for part in folder.rglob("*.pdf")) > 25 * size
    assert [path.name for path in folder.iterdir()] == [".keep"]


@pytest.mark.parametrize("name", ["sách.pdf", "~", os.fsdecode(b"\xff.pdf")], ids=["accented", "tilde", "not UTF-8"])
def test_the_command_holds_no_pdf_in_memory(write, monkeypatch, name):
    write(name, pages("PDF", SIGN.image, OTHER.image))
    for module in ("images.sources", "outputs.photos"):
        monkeypatch.setattr(f"signspot.{module}.load_bytes", None)
    assert main(["read", name, "-o", "out.pdf"]) == 0
    assert pdfium_texts(Path("out.pdf")) == [SIGN_WORDS, "HOTEL"]


def test_a_pdf_that_changes_while_it_is_read_gives_no_page_of_its_new_version(write):
    write("a.pdf", pages("PDF", SIGN.image, SIGN.image))
    lasting, passing = open_source(LastingPath("a.pdf")), open_source("a.pdf")
    write("a.pdf", pages("PDF", OTHER.image, OTHER.image))
    assert np.abs(passing[1]().astype(int) - SIGN.array).mean() < 3
    with pytest.raises(BadImageError, match="changed or moved"):
        lasting[1]()


def test_a_pdf_that_is_moved_while_it_is_written_loses_no_text(write):
    path = write("a.pdf", pages("PDF", SIGN.image, OTHER.image))
    with PdfWriter().writing(file := io.BytesIO()) as add:
        add(SIGN.page("a.pdf"))
        path.rename("b.pdf")
        add(replace(OTHER.page("a.pdf"), page=2))
    assert pdfium_texts(file.getvalue()) == [SIGN_WORDS, "", "HOTEL"]


def test_the_font_is_what_its_recipe_builds():
    assert INVISIBLE_PATH.read_bytes() == build()
