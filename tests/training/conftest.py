import copy

import pytest
import torch

from pictures import Text, render
from signspot.outputs.fonts import FONT_PATH
from signspot_training.config import Rendering
from signspot_training.starting import load_networks

WORDS = ["PHỞ", "Lotus", "BÁNH", "mì", "OPEN", "Huế", "2024", "chợ"]


@pytest.fixture(scope="session")
def _shipped():
    return load_networks()


@pytest.fixture
def shipped(_shipped):
    return copy.deepcopy(_shipped)


@pytest.fixture(autouse=True)
def one_thread():
    """Two threads on a busy machine are slower than one, and may add in another order."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture
def photos(tmp_path):
    """Four small labelled pictures of two words each."""
    folder = tmp_path / "photos"
    (folder / "gt").mkdir(parents=True)
    for index in range(4):
        texts = [Text(WORDS[2 * index], 50 + 6 * index, 34, 30), Text(WORDS[2 * index + 1], 72, 92, 32, 8 * index - 10)]
        picture = render(texts, size=(128, 128))
        picture.save(folder / "images" / f"{index}.png")
        rows = [
            ",".join(f"{v:.1f}" for point in word.polygon for v in point) + f",{word.text}" for word in picture.words
        ]
        (folder / "gt" / f"{index}.txt").write_text("\n".join(rows), "utf-8")
    return folder


@pytest.fixture
def write_crops(tmp_path):
    def write(texts, name="crops"):
        for index, text in enumerate(texts):
            word = Text(text, 0, 0, 36)
            left, top, right, bottom = word.ink_box
            size = (int(right - left) + 8, int(bottom - top) + 8)
            render([Text(text, 4 - left, 4 - top, 36)], size=size).save(tmp_path / name / f"{index:02}.png")
        rows = (f"{index:02}.png\t{text}\n" for index, text in enumerate(texts))
        (tmp_path / name / "labels.tsv").write_text("".join(rows), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def rendering(tmp_path):
    (tmp_path / "words.txt").write_text("đường\t3\nstreet\t2\nphở\nnguyễn\nwelcome\n", "utf-8")
    return Rendering(fonts=[FONT_PATH], languages={"vi": {"words": tmp_path / "words.txt"}})
