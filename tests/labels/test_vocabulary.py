import pytest

from signspot import BadOptionError
from signspot.labels.vocabulary import read_vocabulary


@pytest.mark.parametrize("between", [",", ", ", ";", "\t", "\r", "\r\n", "\u00a0", '","', "” “", ",,\n", "\n\ufeff"])
def test_words_are_parted_as_people_and_spreadsheets_part_them(tmp_path, between):
    words = ("Viettel", "45,000đ", "McDonald's", "7-Eleven", "A1", "Vinamilk")
    (tmp_path / "words").write_bytes(between.join(words).encode())
    assert read_vocabulary(tmp_path / "words") == words


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_refused(tmp_path, encoding):
    (tmp_path / "words").write_text("Viettel" + "é" * (encoding == "cp1252"), encoding)
    with pytest.raises(BadOptionError, match="save it as UTF-8"):
        read_vocabulary(tmp_path / "words")
