from random import Random

import numpy as np
import pytest
import torch

from signspot.outputs.fonts import FONT_PATH
from signspot.recognition.alphabet import Alphabet
from signspot_training.augmentation.framing import random_pose
from signspot_training.config import RecognizerRecipe, Rendering
from signspot_training.recognition.batches import WordBatches, finish
from signspot_training.recognition.predict import read_crops
from signspot_training.synthesis.typesetter import Typesetter


def test_a_pose_can_be_undone():
    torch.manual_seed(0)
    aspects = torch.empty(500, 1, 1, 1).uniform_(0.5, 9)
    pose, points = random_pose(aspects, torch.ones_like(aspects)), torch.rand(2, 500, 1, 4, 4) * 2 - 1
    # A deep bow on a tight arc folds the word's corners over the arc's centre; nothing else may differ.
    errors = (torch.stack(pose.locate(*pose.place(*points))) - points).abs()
    assert (errors < 0.01).float().mean() > 0.995


def test_rendered_words_say_what_their_labels_say(rendering, shipped):
    recipe = RecognizerRecipe(
        task="recognizers", batch=48, members={"svtr": 1}, rendering=rendering, run={"steps": 1, "rates": {}}
    )
    alphabet = Alphabet(shipped["svtr"].options["letters"])
    batch = WordBatches(recipe, {}, alphabet).draw(0, Random(0))
    torch.manual_seed(0)
    crops = (finish(batch) * 255).byte().permute(0, 2, 3, 1).numpy()
    labels = [alphabet.decode(row[row > 0].tolist()) for row in batch["letters"]]
    right = [text == label for (text, _), label in zip(read_crops(shipped["svtr"], list(crops)), labels, strict=True)]
    assert np.mean(right) > 0.5


def test_a_language_that_no_font_can_write_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text("улица\n", "utf-8")
    rendering = Rendering(fonts=[FONT_PATH], languages={"ru": {"words": tmp_path / "words.txt"}})
    with pytest.raises(ValueError, match="no font"):
        Typesetter(rendering, Alphabet("улица"))
