import numpy as np
import pytest
import torch

from signspot.geometry.table import Table
from signspot.recognition.alphabet import BLANK, Alphabet
from signspot.recognition.decoding import Ctc, Slots
from signspot.recognition.lexicon import key_of, shipped_lexicon
from signspot.recognition.spelling import Speller

ALPHABET = Alphabet()


def steps(*beliefs):
    """Log-probabilities of one word from a {letter: chance} for each step, where "" is the blank."""
    chances = np.full((1, len(beliefs), ALPHABET.class_count), 1e-9, np.float32)
    for step, belief in enumerate(beliefs):
        for letter, chance in belief.items():
            chances[0, step, ALPHABET.encode(letter)[0] if letter else BLANK] = chance
    return np.log(chances)


def spell(*words, vocabulary=()):
    options, seen = np.full((len(words), 2), "", object), np.full((len(words), 2), -np.inf)
    for row, word in enumerate(words):
        options[row, : len(word)], seen[row, : len(word)] = list(word), np.log(list(word.values()))
    line = Table(picture=np.zeros(len(words), int), options=options, seen=seen, on_line=np.zeros(seen.shape))
    return " ".join(Speller(shipped_lexicon(), vocabulary).spell(line, np.arange(len(words)) > 0).text)


def test_ctc_likelihoods_equal_pytorchs():
    log_probs = torch.randn(2, 12, 6, generator=torch.Generator().manual_seed(0)).log_softmax(2)
    words, texts = np.array([0, 0, 0, 1, 1]), ["abbc", "", "e", "ddd", "abcdeab"]
    letters = [torch.tensor(Alphabet("abcde").encode(text), dtype=int) for text in texts]
    losses = [
        torch.nn.functional.ctc_loss(log_probs[word], each, [12], [len(each)], reduction="sum")
        for word, each in zip(words, letters, strict=True)
    ]
    np.testing.assert_allclose(Ctc("abcde").log_likelihoods(log_probs.numpy(), words, texts), -np.array(losses), 1e-5)


def test_ctc_alternatives_change_a_letter_over_all_its_steps():
    log_probs = steps({"b": 1}, {"o": 0.6, "ò": 0.4}, {"o": 0.7, "ò": 0.3}, {"": 0.8, "n": 0.2})
    words, texts = Ctc(ALPHABET.letters).suggestions(np.concatenate([steps(*[{"a": 1}] * 4), log_probs]))
    assert (words.tolist(), texts) == ([0, 1, 1, 1, 1], ["a", "bo", "bò", "bon", "bòn"])


def test_letter_by_letter_readings_stop_at_the_end_of_the_word():
    log_probs, slots = steps({"o": 1}, {"o": 0.75, "": 0.25}, {"": 1}, {"x": 0.5, "y": 0.5}), Slots(ALPHABET.letters)
    words, texts = slots.suggestions(log_probs)
    assert texts == ["oo", "o"]
    np.testing.assert_allclose(np.exp(slots.log_likelihoods(log_probs, words, texts)), [0.75, 0.25], rtol=1e-5)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([{"NGƯÒI": 0.55, "NGƯỜI": 0.45}], "NGƯỜI"),
        ([{"coffec": 0.6, "coffee": 0.4}], "coffee"),
        ([{"NGUOI": 0.95, "NGƯỜI": 0.05}], "NGUOI"),
        ([{"Kwik": 0.97, "Quik": 0.03}], "Kwik"),
        ([{"C0M": 0.55, "COM": 0.45}], "C0M"),
        ([{"REGIS TERED": 1}], "REGISTERED"),
        ([{"TO DAY": 1}], "TO DAY"),
        ([{"10": 0.55, "lo": 0.45}], "10"),
        ([{"KHÁCH": 1}, {"SAN": 0.6, "SẠN": 0.4}], "KHÁCH SẠN"),
        ([{"SAN": 0.6, "SẠN": 0.4}, {"FRANCISCO": 1}], "SAN FRANCISCO"),
        ([{"KHÁCH": 1}, {"SAN": 0.95, "SẠN": 0.05}], "KHÁCH SAN"),
    ],
)
def test_spelling_breaks_only_near_ties(words, expected):
    assert spell(*words) == expected


def test_a_users_word_wins_a_near_tie_but_not_against_a_clear_reading():
    assert spell({"Hotel": 0.6, "Hotél": 0.4}) == "Hotel"
    assert spell({"Hotel": 0.6, "Hotél": 0.4}, vocabulary=("Grand HOTE\u0301L",)) == "Hotél"
    assert spell({"Hotel": 0.95, "Hotél": 0.05}, vocabulary=("hotél",)) == "Hotel"


def test_both_places_for_a_tone_mark_are_one_word():
    assert key_of("HÒA,") == key_of("hoà")
    assert key_of("thủy") == key_of("Thuỷ")
    assert key_of("của") != key_of("cuả")
