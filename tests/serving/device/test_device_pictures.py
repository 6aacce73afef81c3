"""The device's decoding, resizing and unbending give what the host's give. On a GPU they run there."""

from collections import Counter

import numpy as np
import pytest
import torch

from pictures import Text, contours_of, encode, render
from signspot.geometry.pictures import HostPictures, Pastes
from signspot.geometry.rails import rails_of
from signspot.images import decode_pages
from signspot.serving.device import jpegs
from signspot.serving.device import pictures as device_pictures
from signspot.serving.device.pictures import DevicePictures
from street import MARKET, exif_of

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WORDS = [Text("nhỏ", 60, 30, 20), Text("Lớn", 400, 300, 260, angle=25), Text("mép", 790, 590, 90, angle=-70)]


@pytest.fixture(scope="module")
def images():
    image = render(WORDS, (801, 603), "gold").array
    return [image, image[:1, :1].copy(), image[::-1, 7:].copy()]


def on_device(images):
    return DevicePictures(
        [torch.tensor(image, device=DEVICE).permute(2, 0, 1) for image in images], torch.device(DEVICE)
    )


def assert_alike(tensor, array, most):
    difference = np.abs(tensor.cpu().numpy() - array.astype(int))
    assert difference.max() <= most
    assert difference.mean() < 0.2


@pytest.mark.parametrize("turns", [(0, 0, 0), (1, 2, 3)])
@pytest.mark.parametrize("most_points", [device_pictures.MOST_POINTS, 5000])
def test_sheets_crops_and_colours_equal_the_hosts(images, turns, most_points, monkeypatch):
    monkeypatch.setattr(device_pictures, "MOST_POINTS", most_points)
    host, device = (each.turned(np.array(turns)) for each in (HostPictures(images), on_device(images)))
    assert (host.sizes == device.sizes).all()
    sources = np.array([[0, 0, *host.sizes[0]], [0, 0, 1, 1], [33, 41, 101, 90], [0, 0, *host.sizes[2]]])
    targets = np.array([[0, 0, 300, 226], [0, 0, 9, 5], [10, 20, 160, 128], [170, 3, 260, 70]])
    pastes = Pastes(np.array([0, 1, 2, 2]), np.array([0, 1, 2, 2]), sources, targets)
    assert_alike(device.sheets(pastes, 3, 320, 256), host.sheets(pastes, 3, 320, 256), 1)
    pictures, rails = np.repeat([0, 1, 2], 3), np.tile(rails_of(contours_of(WORDS), 96, 0.1, 0.1), (3, 1, 1, 1))
    assert_alike(device.unbend(pictures, rails), host.unbend(pictures, rails), 6)  # OpenCV rounds to a 32nd of a pixel
    points = np.random.default_rng(0).uniform(-50, 900, (9, 20, 2))
    assert (device.colours(pictures, points) == host.colours(pictures, points)).all()


def test_a_crop_does_not_depend_on_the_other_pictures(images):
    rails = rails_of(contours_of(WORDS), 96)
    assert on_device(images).unbend(np.full(3, 2), rails).equal(on_device(images[2:]).unbend(np.zeros(3, int), rails))


def decode(files):
    counts, warnings = Counter(), []
    pages = [jpegs.open_jpegs(file)[0] for file in files]
    pictures, errors = jpegs.DeviceDecoder(DEVICE, counts, warnings.append)(pages)
    return pictures, errors, counts, warnings


def assert_decoded(pictures, files):
    for index, expected in enumerate(next(decode_pages(file)) for file in files):
        assert tuple(pictures.sizes[index]) == expected.shape[1::-1]
        points = np.indices(expected.shape[:2])[::-1].reshape(2, -1).T
        colours = pictures.colours(np.array([index]), points[None])
        assert np.abs(colours.reshape(expected.shape) - expected.astype(int)).mean() < 1


def test_jpegs_are_decoded_on_the_device_as_a_viewer_shows_them_and_other_files_on_the_host():
    image, jpegs = render([Text("Lotus", 120, 40)], (300, 120), "gold").image, []
    for orientation in range(1, 9):
        (exif := image.getexif())[0x0112] = orientation
        jpegs.append(encode(image, "JPEG", exif=exif, subsampling=0))
    jpegs += [encode(image.convert("L"), "JPEG"), encode(image, "JPEG", progressive=True), jpegs[0] + b"a trailer"]
    others = [encode(image, "PNG"), encode(image.convert("CMYK"), "JPEG"), encode(image, "JPEG", keep_rgb=True)]
    pictures, errors, counts, warnings = decode([jpegs[0][:2000], *others, *jpegs])
    assert_decoded(pictures, others + jpegs)
    assert list(errors) == [0]
    assert "damaged" in errors[0]
    assert (counts, warnings) == ({"device_decodes": len(jpegs)}, [])


def test_a_jpeg_that_the_device_decodes_keeps_its_position():
    (page,) = jpegs.open_jpegs(render([], (16, 16)).encode("JPEG", exif=exif_of()))
    assert (type(page), page.capture.location) == (jpegs.Jpeg, MARKET)


def test_a_failure_on_the_device_is_counted_and_logged_and_costs_no_picture(monkeypatch):
    files = [render([Text(word, 120, 40)], (300, 120)).encode("JPEG") for word in ("one", "two", "three")]
    decode_jpeg = jpegs.decode_jpeg

    def failing(tensors, *more):
        if any(bytes(tensor.numpy()) == files[1] for tensor in tensors):
            raise RuntimeError("nvJPEG's status 6")
        return decode_jpeg(tensors, *more)

    monkeypatch.setattr(jpegs, "decode_jpeg", failing)
    pictures, errors, counts, (warning,) = decode(files)
    assert_decoded(pictures, files)
    assert (errors, counts) == ({}, {"device_decodes": 2, "device_decode_failures": 1})
    assert "status 6" in warning
