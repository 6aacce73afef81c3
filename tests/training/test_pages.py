from random import Random

import cv2
import numpy as np
import pytest

from signspot.geometry.contours import bounds, heights, lengths
from signspot.outputs.fonts import FONT_PATH
from signspot.recognition.alphabet import Alphabet
from signspot_training.config import Rendering
from signspot_training.synthesis.backgrounds import Backgrounds
from signspot_training.synthesis.pages import Compositor, Page, set_words
from signspot_training.synthesis.staging import SceneRenderer
from signspot_training.synthesis.typesetter import Typesetter


@pytest.fixture(scope="module")
def typesetter(tmp_path_factory):
    words = tmp_path_factory.mktemp("texts") / "words.txt"
    words.write_text("phở\nbánh\nchợ\nlotus\na\n", "utf-8")
    return Typesetter(Rendering(fonts=[FONT_PATH], languages={"vi": {"words": words}}), Alphabet())


def covered(shape, contours):
    mask = np.zeros(shape, np.uint8)
    for contour in contours:
        cv2.fillPoly(mask, [contour.round().astype(np.int32)], 1)
    return mask > 0


@pytest.mark.parametrize("kind", ["document", "scrap"])
def test_the_contours_hold_all_the_ink_but_rules_and_leaders(typesetter, kind, monkeypatch):
    for mark in ("rule", "leader"):
        monkeypatch.setattr(Page, mark, lambda *_: None)
    for seed in range(15):
        ink, contours = getattr(Compositor(Random(seed), typesetter, 900, 600), kind)().drawn((5, 5))
        assert not ink[~covered(ink.shape, contours)].any()
        assert all(
            ink[top:bottom, left:right].any() for left, top, right, bottom in bounds(contours).clip(0).astype(int)
        )


def test_a_dash_is_a_word_of_a_letters_size_and_a_leader_is_none(typesetter):
    style, page = typesetter.style(Random(0)), Page()
    page.write(set_words(Random(0), style, ["-", "l"]), 0, 0)
    page.leader(style, ".", 200, 500, 0)
    ink, contours = page.drawn((5, 5))
    assert len(contours) == 2 and heights(contours).min() > 30 and lengths(contours).min() > 15
    assert ink[:, 250:].any() and contours[..., 0].max() < 200


def test_a_pictures_contours_lie_on_its_print(typesetter):
    renderer, contrasts = SceneRenderer(typesetter, Backgrounds(None), 320), []
    for seed in range(30):
        image, contours = renderer.page(Random(seed))
        boxes = bounds(contours[((contours > 0) & (contours < 320)).all((1, 2))]).astype(int)
        contrasts += [np.ptp(image[top:bottom, left:right].mean(2)) for left, top, right, bottom in boxes]
    assert np.percentile(contrasts, 2) > 12
