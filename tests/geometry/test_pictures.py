import cv2
import numpy as np
import pytest

from signspot.geometry.contours import from_box, half_turn
from signspot.geometry.pictures import HostPictures, Pastes, unbend

PHOTO = np.zeros((801, 1203, 3), np.uint8)
PHOTO[400:600, 500:900] = 255


@pytest.mark.parametrize("scale", [0.1, 0.4, 1, 2])
def test_a_sheet_shows_each_box_in_its_place(scale):
    width, height = round(800 * scale), round(600 * scale)
    source, target = np.array([[300, 200, 1100, 800]]), np.array([[8, 16, 8 + width, 16 + height]])
    blank, shown = HostPictures([PHOTO[:9], PHOTO]).sheets(Pastes(*np.ones((2, 1), int), source, target), 2, 1632, 1216)
    wanted = np.array([200, 200, 400, 200]) * scale + (8, 16, 0, 0)
    np.testing.assert_allclose(cv2.boundingRect(np.uint8(shown[..., 0] > 127)), wanted, atol=1)
    assert not blank.any()


def test_a_crop_at_the_pictures_own_size_is_its_pixels():
    noise, box = np.random.default_rng(0).integers(0, 256, (100, 200, 3), np.uint8), from_box(30, 20, 126, 68)
    upright, turned = unbend(noise, np.stack([box, half_turn(box)]), 96).astype(int)
    assert np.abs(upright - noise[20:68, 30:126]).max() <= 1
    assert np.abs(turned[::-1, ::-1] - upright).max() <= 1


def test_a_large_word_is_averaged_down_and_not_skipped_through():
    stripes = np.broadcast_to(np.uint8(np.arange(800) % 2 * 255)[:, None], (400, 800, 3)).copy()
    assert np.abs(unbend(stripes, from_box(0, 0, 777, 391)[None], 96) - 127.5).max() < 2


def test_colours_come_from_their_own_picture_and_its_border():
    pictures = HostPictures([PHOTO, 255 - PHOTO])
    points = np.float32([[[600, 500], [-5, 9000]]] * 2)
    assert pictures.colours(np.array([0, 1]), points)[..., 0].tolist() == [[255, 0], [0, 255]]
    assert pictures.turned(np.array([1, 0])).sizes.tolist() == [[801, 1203], [1203, 801]]
