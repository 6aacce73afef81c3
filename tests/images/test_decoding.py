import io
import struct
import zlib

import numpy as np
import pypdf
import pytest
from PIL import ExifTags, Image, ImageOps
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from pictures import encode
from sign_files import OTHER, SIGN, VARIANTS, on_transparency, oriented, pages, variant
from signspot import BadImageError
from signspot.images import decode_pages, limits, open_pages
from signspot.images.pixels import from_array


def decode(data):
    (pixels,) = decode_pages(data)
    return pixels


def assert_looks_like(pixels, expected):
    assert (pixels.shape, pixels.dtype, pixels.flags.c_contiguous) == (expected.shape, np.uint8, True)
    assert np.abs(pixels.astype(int) - expected).mean() < 2


def rewritten(data, change):
    writer, file = pypdf.PdfWriter(io.BytesIO(data)), io.BytesIO()
    change(writer)
    writer.write(file)
    return file.getvalue()


def typeset(text, width=595, height=842):
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    page, content = writer.add_blank_page(width, height), ContentStream(None, writer)
    helvetica = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in helvetica.items()})
    page["/Resources"][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
    content.set_data(f"BT /F 18 Tf 72 720 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    writer.write(file)
    return file.getvalue()


def blank_png(width, height):
    """A whole and valid file, made without ever holding its pixels."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    packer, row = zlib.compressobj(1), bytes(1 + (width + 7) // 8)
    body = b"".join(packer.compress(row) for _ in range(height)) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", body) + chunk(b"IEND", b"")


@pytest.mark.parametrize("name", VARIANTS)
def test_each_kind_of_file_gives_the_clean_pixels(name):
    assert_looks_like(decode(variant(name)), SIGN.array)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_every_orientation_is_undone_exactly(kind, orientation):
    assert np.array_equal(decode(oriented(kind, orientation)), SIGN.array)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "PDF"])
def test_channels_are_red_green_blue(kind):
    assert np.allclose(decode(encode(Image.new("RGB", (33, 17), (200, 100, 30)), kind)), (200, 100, 30), atol=4)


def test_white_ink_on_transparency_goes_onto_black():
    assert_looks_like(decode(encode(on_transparency("white"))), np.asarray(ImageOps.invert(SIGN.image)))


def test_black_and_white_ink_on_one_transparency_both_show():
    image = Image.new("RGBA", (30, 10))
    image.paste("black", (0, 0, 10, 10))
    image.paste("white", (20, 0, 30, 10))
    assert decode(encode(image))[5, [5, 15, 25], 0].tolist() == [0, 128, 255]


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_pages_decode_in_any_order(kind):
    first, second, third = open_pages(pages(kind, SIGN.image, OTHER.image.convert("L"), SIGN.image))
    for page, expected in [(third, SIGN), (second, OTHER), (first, SIGN), (second, OTHER)]:
        assert_looks_like(page(), expected.array)


def test_a_tiffs_preview_is_not_a_page():
    preview = SIGN.image.resize((48, 32))
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    assert_looks_like(decode(SIGN.encode("TIFF", save_all=True, append_images=[preview])), SIGN.array)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_cut_tiff_keeps_its_whole_pages():
    data = pages("TIFF", SIGN.image, OTHER.image, compression="tiff_lzw")
    first, second = open_pages(data[:-1500])
    with pytest.raises(BadImageError, match="page 2: damaged"):
        second()
    assert_looks_like(first(), SIGN.array)


def test_a_pdf_page_is_turned_as_it_says():
    sideways = encode(SIGN.image.transpose(Image.Transpose.ROTATE_90), "PDF")
    assert_looks_like(decode(rewritten(sideways, lambda pdf: pdf.pages[0].rotate(90))), SIGN.array)


def test_a_typeset_pdf_is_drawn_at_200_dpi_and_read(reader):
    page = reader.read(typeset("Invoice number 2468"))
    assert (page.width, page.height, page.text) == (1653, 2339, "Invoice number 2468")


def test_a_pdf_as_large_as_a_wall_is_drawn_smaller():
    assert decode(typeset("Wall", 14400, 14400)).shape == (4000, 4000, 3)


def test_an_encrypted_pdf_says_so():
    with pytest.raises(BadImageError, match=r"encrypted.*password"):
        decode(rewritten(variant("PDF"), lambda pdf: pdf.encrypt("secret", algorithm="RC4-128")))


def test_a_pdf_that_only_forbids_changes_opens():
    locked = rewritten(variant("PDF"), lambda pdf: pdf.encrypt("", "owner", algorithm="RC4-128"))
    assert_looks_like(decode(locked), SIGN.array)


@pytest.mark.parametrize("name", ["JPEG", "PNG", "WEBP", "AVIF", "HEIC", "TIFF", "GIF", "BMP", "PDF"])
@pytest.mark.parametrize("kept", [0.5, 0.03])
def test_a_cut_file_is_called_damaged(name, kept):
    with pytest.raises(BadImageError, match="damaged"):
        decode(variant(name)[: int(len(variant(name)) * kept)])


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "empty file"), (b"BMW for sale, hardly used", "not an image"), (b"%!PS-Adobe-3.0 EPSF-3.0", "not an image")],
)
def test_other_files_are_named_for_what_they_are(data, message):
    with pytest.raises(BadImageError, match=message):
        decode(data)


def test_900_megapixels_are_refused_under_a_memory_cap(signspot, tmp_path):
    import resource

    (tmp_path / "huge.png").write_bytes(blank_png(30_000, 30_000))
    done = signspot("read", "huge.png", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30)))
    assert (done.returncode, done.stderr) == (
        1,
        "signspot: huge.png: 30000x30000 pixels is over the limit of 210 megapixels\n",
    )


def test_a_phones_200_megapixels_are_within_the_limit():
    assert decode(blank_png(16_320, 12_240)).shape == (12_240, 16_320, 3)


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_every_page_is_held_to_the_limit_on_pixels(kind, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 100_000)
    small, large = open_pages(pages(kind, OTHER.image, SIGN.image))
    assert_looks_like(small(), OTHER.array)
    with pytest.raises(BadImageError, match="page 2: 480x320 pixels is over the limit"):
        large()


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_the_limit_on_pages(kind, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 3)
    dot = Image.new("L", (1, 1))
    assert len(open_pages(pages(kind, *[dot] * 3))) == 3
    with pytest.raises(BadImageError, match="more pages than the limit of 3"):
        open_pages(pages(kind, *[dot] * 4))


@pytest.mark.parametrize(
    "array",
    [
        SIGN.array[..., 0],
        SIGN.array[..., :1],
        SIGN.array[..., 0] > 127,
        np.asfortranarray(SIGN.array),
        SIGN.array / 255,
        SIGN.array.astype(np.float32),
        SIGN.array.astype(np.int64),
        SIGN.array.astype(np.uint16) * 257,
        np.asarray(on_transparency("black")),
    ],
    ids=lambda array: f"{array.dtype}{array.shape}",
)
def test_arrays_of_every_kind(array):
    assert_looks_like(from_array(array), SIGN.array)


@pytest.mark.parametrize("array", [np.zeros((3, 64, 64)), np.zeros(9), np.zeros((0, 5, 3)), np.array([["a"]])])
def test_an_array_that_is_no_image_is_refused(array):
    with pytest.raises(BadImageError, match=r"height, width|no pixels"):
        from_array(array)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_pixels_are_counted_before_they_are_decoded(name):
    (page,) = open_pages(variant(name))
    assert page.pixels == pytest.approx(page().size / 3, rel=0.01)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_has_exactly_pillows_pixels(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data = encode(Image.fromarray(np.random.default_rng(0).integers(0, 256, (37, 53, 3), np.uint8)), "JPEG", exif=exif)
    assert np.array_equal(decode(data), ImageOps.exif_transpose(Image.open(io.BytesIO(data))))


@pytest.mark.parametrize("name", VARIANTS)
def test_pillows_own_lower_limit_on_pixels_is_not_applied(name, monkeypatch):
    data = variant(name)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10_000)
    monkeypatch.setattr("signspot.images.pixels.STRIP_PIXELS", 5_000)
    assert_looks_like(decode(data), SIGN.array)
    with pytest.raises(Image.DecompressionBombError):  # the program's own calls keep it
        SIGN.image.crop((0, 0, 200, 200))
