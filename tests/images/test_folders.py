import os

import pytest

from sign_files import OTHER, variant
from signspot import find_images


@pytest.fixture
def write(tmp_path):
    def write(name, content=None):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(OTHER.encode() if content is None else content)
        return tmp_path / name

    return write


def test_which_files_a_folder_gives_and_in_what_order(write, tmp_path):
    wanted = ["2.png", "10.PNG", "a/scan", "a/wrong.txt", "B.pdf", "broken.jpg"]
    for name in [*wanted[:-1], ".hidden.png", "._2.png", ".thumbnails/1.png"]:
        write(name)
    write("labels.txt", b"BMW %PDF-")
    write("raw.nef", variant("TIFF"))
    (tmp_path / "broken.jpg").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.jpg")
    assert list(find_images(tmp_path)) == [str(tmp_path / name) for name in wanted]
