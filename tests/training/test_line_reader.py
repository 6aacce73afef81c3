from random import Random

import numpy as np
import pytest
import torch

from signspot.geometry.contours import from_box
from signspot.recognition.alphabet import LETTERS, UNKNOWN, Alphabet
from signspot_training.config import RecognizerRecipe
from signspot_training.finetuning import FineTuning
from signspot_training.networks import LineReader, Svtr
from signspot_training.recognition.job import RecognizerJob
from signspot_training.recognition.losses import ctc_loss, placed_ctc_loss, without_case
from signspot_training.recognition.pieces import runs_of_words
from signspot_training.synthesis.phrases import _DRAWN, _FIELD, _GRAMMARS
from signspot_training.synthesis.strip_ink import render_strip
from signspot_training.synthesis.typesetter import Typesetter
from signspot_training.synthesis.unreadable import LATIN_TWINS, MIRRORED, UPSIDE_DOWN, as_seen

RUN = {"steps": 1, "rates": {}}


def test_the_alphabet_holds_latin_1_once_and_ends_with_the_unknown_letter():
    assert set(LETTERS) >= {c for c in map(chr, range(256)) if c.isalpha()} | set("œŒ₫€£¥¢°±×÷²³½¼¾№©®™§•–—‘’“”«»…")
    assert len(set(LETTERS)) == len(LETTERS)
    assert Alphabet().spell("Škoda") == LETTERS[-1] + "koda" == UNKNOWN + "koda"


@pytest.mark.parametrize("grammar", _GRAMMARS.values())
def test_every_field_of_a_phrase_is_defined(grammar):
    fields = {name for templates in grammar.values() for template in templates for name in _FIELD.findall(template)}
    assert {name for name in fields if not name.isdigit()} <= grammar.keys() | _DRAWN.keys()


@pytest.mark.parametrize(
    ("word", "twins", "seen"),
    [
        ("ТОК", LATIN_TWINS, "TOK"),
        ("ДОМ", LATIN_TWINS, 3 * UNKNOWN),
        ("bow", MIRRORED.twins, "dow"),
        ("PHO", MIRRORED.twins, 3 * UNKNOWN),
        ("60", UPSIDE_DOWN.twins, "90"),
    ],
)
def test_a_word_is_unknown_only_where_a_glyph_shows_it(word, twins, seen):
    assert as_seen(word, twins) == seen


def test_a_strip_has_ink_wherever_it_says_a_letter_stands(rendering):
    typesetter, rng, count = Typesetter(rendering, Alphabet()), Random(0), 0
    for index in range(100):
        strip = render_strip(rng, typesetter, 512, printed=index % 2)
        for word in strip.words:
            assert len(word.text) == len(word.edges) and " " not in word.text
            assert all(strip.ink[:, max(int(left), 0) : int(right) + 1].any() for left, right in word.edges)
            count += len(word.text)
    assert count > 1000


def test_the_loss_is_ctc_over_the_paths_that_keep_letters_in_place():
    torch.manual_seed(0)
    logits, letters = torch.randn(1, 4, 3, requires_grad=True), torch.tensor([[1, 2, 0]])
    anywhere, narrow = torch.tensor([[[0, 1.0], [0, 1], [0, 0]]]), torch.tensor([[[0.3, 0.4], [0.8, 0.9], [0, 0]]])
    torch.testing.assert_close(placed_ctc_loss(logits, letters, [2], anywhere), ctc_loss(logits, letters, [2]))
    only_path = -logits.log_softmax(-1)[0, range(4), [0, 1, 0, 2]].sum() / 2
    gradients = (
        torch.autograd.grad(loss, logits) for loss in (placed_ctc_loss(logits, letters, [2], narrow), only_path)
    )
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)


def test_labels_without_case_accept_either():
    merged = without_case(torch.tensor([0.1, 0.2, 0.3, 0.4]).log(), "aA1").softmax(-1)
    torch.testing.assert_close(merged, torch.tensor([0.1, 0.5, 0, 0.4]))


def test_only_close_words_of_one_row_form_a_run():
    boxes = {"b": (48, 2, 90, 20), "a": (0, 0, 40, 20), "far": (130, 0, 170, 20), "below": (44, 24, 90, 44)}
    runs = runs_of_words(np.stack([from_box(*box) for box in boxes.values()]), list(boxes))
    assert sorted(text for _, text in runs) == ["a b", "below", "far"]


def test_the_line_reader_ignores_what_is_far_away():
    torch.manual_seed(0)
    reader, strip = LineReader().eval(), torch.rand(1, 3, 48, 400)
    longer = torch.cat([strip, torch.ones(1, 3, 48, 100)], 3)
    torch.testing.assert_close(reader(strip)[:, :40], reader(longer)[:, :40], atol=1e-5, rtol=0)


def test_the_line_reader_learns_from_real_and_rendered_strips(rendering, photos):
    sources = {"own": {"path": photos, "share": 0.5, "cased": False}}
    recipe = RecognizerRecipe(
        task="recognizers", batch=20, members={"line": 1}, rendering=rendering, sources=sources, run=RUN
    )
    torch.manual_seed(0)
    job = RecognizerJob(recipe, {})
    batch, optimiser, losses = job.batch(0, "seed"), torch.optim.Adam(job.model.parameters(), 3e-3), []
    for _ in range(12):
        optimiser.zero_grad()
        losses.append(job.losses(batch)["line"])
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0] / 3


def test_fine_tuning_gives_the_line_reader_the_same_new_letters(write_crops):
    start = {"line": LineReader(), "svtr": Svtr()}
    recipe = FineTuning(write_crops(["šum", "čaj", "šach"]), None, 1, []).recognizers(start)
    job = RecognizerJob(recipe.model_copy(update={"rendering": None}), start)
    assert {name: member.options["letters"] for name, member in job.model.items()} == dict.fromkeys(
        start, LETTERS + "čš"
    )


@pytest.mark.parametrize(("full", "letters"), [(False, LETTERS[:95]), (True, LETTERS)])
def test_older_weights_get_the_full_alphabet_only_when_asked(write_crops, full, letters):
    sources = {"own": {"path": write_crops(["one"])}}
    recipe = RecognizerRecipe(
        task="recognizers", batch=2, members={"svtr": 1}, sources=sources, run=RUN, full_alphabet=full
    )
    assert RecognizerJob(recipe, {"svtr": Svtr(LETTERS[:95])}).model["svtr"].options["letters"] == letters
