import os

from sign_files import OTHER, variant
from signspot import find_images


def test_which_files_a_folder_gives_and_in_what_order(write, tmp_path):
    wanted = ["2.png", "10.PNG", "a/scan", "a/wrong.txt", "B.pdf", "broken.jpg"]
    for name in [*wanted[:-1], ".hidden.png", "._2.png", ".thumbnails/1.png"]:
        write(name, OTHER.encode())
    write("labels.txt", b"BMW %PDF-")
    write("raw.nef", variant("TIFF"))
    (tmp_path / "broken.jpg").symlink_to("nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.jpg")
    assert list(find_images(tmp_path)) == [str(tmp_path / name) for name in wanted]
