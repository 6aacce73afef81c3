"""What rendered text says: real words, and the numbers, codes and addresses that signs carry."""

from __future__ import annotations

import itertools
import string
import unicodedata
from functools import partial
from random import Random

from signspot.labels.text_files import parse_lines
from signspot.recognition.alphabet import TONES, UNKNOWN, Alphabet
from signspot_training.config import Language
from signspot_training.datasets.labels import clean

LIST_LENGTH = 90_000
VOWELS = "aăâeêioôơuưy"
WRAPPERS = ("{}:", "{}:", "{},", "{},", "{},", "{}.", "{}.", "{}.", "{}!", "{}?", "({})", "({}", "{})", '"{}"', "{};")
# What other languages make of each plain letter. The rare ones are outside the alphabet.
ACCENTS = {
    "a": "äääåæàáâã",
    "c": "ç",
    "d": "ð",
    "e": "éèêëë",
    "i": "ïîí",
    "n": "ñ",
    "o": "öööøœôó",
    "s": "ß",
    "u": "üüüûú",
}
ACCENTS |= {"t": "þ", "y": "ÿ"}
RARE_ACCENTS = {"a": "ą", "c": "čć", "e": "ę", "g": "ğ", "l": "ł", "n": "ń", "r": "ř", "s": "šśş", "z": "žż"}
ETH = "Ð"  # the twin of Vietnamese Đ, so it is never shown
DOMAINS = (".com", ".com", ".vn", ".com.vn", ".org", ".net", ".co.uk", ".edu.vn", ".gov", ".io")


def word_frequencies(name: str, language: Language) -> list[tuple[str, float]]:
    if language.words is None:
        import wordfreq  # slow to import, and only needed here

        return [(word, wordfreq.word_frequency(word, name)) for word in wordfreq.top_n_list(name, LIST_LENGTH)]

    def parse(line: str) -> tuple[str, float]:
        word, _, frequency = line.partition("\t")
        return clean(word), float(frequency.strip() or 1)

    return parse_lines(language.words, parse)


def digits(rng: Random, count: int) -> str:
    return "".join(rng.choices(string.digits, k=count))


def number(rng: Random) -> str:
    if rng.random() < 0.6:
        return digits(rng, rng.choice([1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 7, 8, 10, 10, 11]))
    groups = rng.choice(".-/:,..").join(digits(rng, rng.randint(1, 4)) for _ in range(rng.randint(1, 3)))
    return rng.choice(["{}", "{}", "{}", "{}%", "{}K", "{}k", "{}A", "{}h", "{}g", "${}", "({})", "+{}", "{}đ"]).format(
        groups
    )


def with_any_tone(rng: Random, word: str) -> str:
    """Moves the tone to any vowel, so that a recognizer must see it and cannot guess it."""
    plain = unicodedata.normalize("NFC", "".join(c for c in unicodedata.normalize("NFD", word) if c not in TONES))
    vowels = [index for index, letter in enumerate(plain) if letter in VOWELS]
    if not vowels:
        return word
    after = rng.choice(vowels) + 1
    return unicodedata.normalize("NFC", plain[:after] + rng.choice(["", *TONES]) + plain[after:])


class Vocabulary:
    """Texts of one language, in lower case or as codes."""

    def __init__(self, name: str, language: Language, alphabet: Alphabet) -> None:
        known = [(word, rate) for word, rate in word_frequencies(name, language) if alphabet.can_write(word)]
        if not known:
            raise ValueError(f"the alphabet can write no word of the language {name}")
        self.words = [word for word, _ in known]
        self._odds = list(itertools.accumulate(rate**language.flatten for _, rate in known))
        self._sentences = [parse_lines(path, clean) for path in language.sentences]
        self._places = parse_lines(language.places, clean) if language.places else []
        self.vietnamese = name == "vi"
        self._letters = [letter for letter in alphabet.letters if letter not in (" ", UNKNOWN)]
        self.symbols = [letter for letter in self._letters if not letter.isalpha()]

    def word(self, rng: Random) -> str:
        return rng.choices(self.words, cum_weights=self._odds)[0]

    def plain_word(self, rng: Random) -> str:
        return unicodedata.normalize("NFD", self.word(rng)).encode("ascii", "ignore").decode() or "d"

    def foreign_name(self, rng: Random) -> str:
        """A word with another language's accent. Vietnamese gets none, so that a blurred ê stays ê."""
        word, accents = self.word(rng), RARE_ACCENTS if rng.random() < 0.1 else ACCENTS
        places = [index for index, letter in enumerate(word) if letter in accents]
        if places and not self.vietnamese:
            at = rng.choice(places)
            word = word[:at] + rng.choice(accents[word[at]]) + word[at + 1 :]
        return word.capitalize() if rng.random() < 0.5 else word

    def sentence(self, rng: Random) -> str:
        """A few words of running text."""
        count = rng.randint(2, 7)
        if self._sentences and rng.random() < 0.8:
            words = rng.choice(rng.choice(self._sentences)).split()
            start = rng.randint(0, max(len(words) - count, 0))
            return " ".join(words[start : start + count])
        # Lists start with their commonest words, and these ranks follow Zipf's law.
        words = [self.words[int(len(self.words) ** rng.random()) - 1] for _ in range(count)]
        words[rng.randrange(count)] = rng.choice([self.token, self.foreign_name])(rng)
        return " ".join(word.capitalize() if rng.random() < 0.15 else word for word in words)

    def place(self, rng: Random) -> str:
        return rng.choice(self._places) if self._places else f"{self.word(rng)} {self.word(rng)}".title()

    def token(self, rng: Random) -> str:
        """A text without spaces."""
        kind = rng.random()
        if kind < 0.065:
            return number(rng)
        if kind < 0.072:
            return self.address(rng, 1) if rng.random() < 0.7 else rng.choice("&&-@+")
        if kind < 0.11:
            capitals = string.ascii_uppercase
            pool = rng.choice([self._letters, self._letters[:94], capitals + string.digits, capitals, capitals])
            return "".join(rng.choices(pool, k=rng.randint(1, rng.choice([3, 6, 12]))))
        word = self.word(rng)
        if self.vietnamese and kind < 0.19:
            word = with_any_tone(rng, word)
        elif not self.vietnamese and kind < 0.22:  # names are not in any list, but are spelt like words
            other = self.word(rng)
            word = word[: rng.randint(2, 5)] + other[-rng.randint(1, 5) :]
        elif not self.vietnamese and kind < 0.26:
            word += rng.choice(["'s", "'s", "-" + self.word(rng), self.word(rng)])
        return rng.choice(WRAPPERS).format(word) if rng.random() < 0.07 else word

    def address(self, rng: Random, parts: int) -> str:
        """A web or e-mail address with about `parts` words in it."""
        part = partial(self.plain_word, rng)

        def name(count: int) -> str:
            return rng.choice(["", "", "", "-", ".", "_"]).join(part() for _ in range(count))

        first = rng.randint(1, parts)
        if rng.random() < 0.3:
            host = name(parts - first) or rng.choice(["gmail", "yahoo", part()])
            return f"{name(first)}{digits(rng, rng.choice([0, 0, 2, 4]))}@{host}{rng.choice(DOMAINS)}"
        path = "".join(f"/{part() if rng.random() < 0.8 else digits(rng, 4)}" for _ in range(parts - first))
        return rng.choice(["www.", "www.", "", "https://", "http://www."]) + name(first) + rng.choice(DOMAINS) + path

    def long_text(self, rng: Random, letters: int) -> str:
        """An address, a code, a compound or a phrase, of roughly that many letters."""
        kind = rng.random()
        if kind < 0.35:
            return self.address(rng, max(1, (letters - 8) // 6))
        if kind < 0.45:
            pool = rng.choice([string.digits, string.digits + "-.", string.ascii_uppercase + string.digits])
            return "".join(rng.choices(pool, k=letters))
        glue = " " if kind < 0.7 else rng.choice(["", "", "", "-", "/", "_"])
        text = self.word(rng)
        while len(text) < letters:
            text += glue + (self.token(rng) if glue == " " else self.word(rng))
        return text
