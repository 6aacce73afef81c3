"""A video through the commands."""

import io
import json
import signal
import subprocess
import sys

import numpy as np
import pypdfium2
from PIL import Image

from clips import HEIGHT, STREET, WIDTH, film, street, wall
from signspot import draw, export
from signspot.cli.main import main
from signspot.images.frames import Video


def saved(path):
    return [json.loads(row) for row in path.read_text().splitlines()]


def test_a_phones_clip_is_indexed_found_and_shown(write, tmp_path, capsys):
    tags = {"location": "+10.7769+106.7009/", "creation_time": "2026-03-01T02:00:00Z"}
    turned = film(map(np.rot90, street()), "mov", tags=tags, prepare=lambda stream: stream.set_display_rotation(-90))
    clip = write("street/clip.MOV", turned)
    assert main(["read", "street", "-o", "index.jsonl", "--draw", "drawn"]) == 0
    pages = saved(tmp_path / "index.jsonl")
    assert [(page["width"], page["lines"][0]["text"]) for page in pages] == [(WIDTH, text) for text in STREET]
    assert pages[1]["taken"] == f"2026-03-01T02:00:{pages[1]['seconds']:06.3f}+00:00"
    assert round(pages[1]["location"]["longitude"], 3) == 106.701

    assert main(["find", "hotel", "index.jsonl"]) == 0
    assert f"{pages[1]['seconds']:.1f}" in capsys.readouterr().out
    assert main(["convert", "index.jsonl", "-o", "clip.pdf"]) == main(["convert", "index.jsonl", "-o", "a.html"]) == 0
    assert capsys.readouterr().err == ""  # no picture is missing
    assert (tmp_path / "a.html").read_text().count("<img") == 3
    sheet = pypdfium2.PdfDocument(tmp_path / "clip.pdf")[1]
    assert sheet.get_textpage().get_text_range().strip() == "HOTEL"
    frame = Video(clip).frame_at(pages[1]["seconds"]).pixels().astype(int)
    overlay = Image.open(tmp_path / "drawn/clip.MOV.page2.overlay.jpg").crop((0, 0, WIDTH, HEIGHT))
    for shown in overlay, sheet.render().to_pil().convert("RGB").resize((WIDTH, HEIGHT)):
        assert abs(frame - np.asarray(shown)).mean() < 6


def test_a_cut_clip_is_read_again_once_it_is_whole_and_then_no_more(write, tmp_path, capsys):
    whole, command = film(street()), ["read", "clip.mp4", "-o", "index.jsonl", "--resume"]
    write("clip.mp4", whole[: len(whole) * 3 // 5])
    assert main(command) == 1
    assert "clip.mp4: the video is cut short" in capsys.readouterr().err
    assert ["error" in record for record in saved(tmp_path / "index.jsonl")] == [False, False, True]
    write("clip.mp4", whole)
    assert main(command) == 0
    index = tmp_path / "index.jsonl"
    assert [record["lines"][0]["text"] for record in saved(index)] == STREET
    written = index.stat().st_mtime_ns
    assert (main(command), index.stat().st_mtime_ns) == (0, written)


def test_a_clip_in_memory_is_drawn_and_exported(reader):
    clip = film([wall([("HOTEL", 240)])] * 2, "avi", "mjpeg", prepare=lambda s: setattr(s.cctx, "pix_fmt", "yuvj420p"))
    (page,) = reader.read_all(clip)
    assert np.asarray(draw(page, clip))[:40].std() > 10  # not a blank ground
    assert len(pypdfium2.PdfDocument(io.BytesIO(export(page, "pdf", clip)))) == 1


def test_ctrl_c_ends_a_video_quietly(write):
    """Its cuts make a read of every frame, so that pages come long before the end."""
    slides = [wall([(f"NO {n}", 240)], seed=n)[::3, ::3] for n in range(15)]
    clip = film(slides * 40, rate=1)
    command = [sys.executable, "-m", "signspot", "read", write("clip.mp4", clip), "--threads", "1"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes) as run:
        assert json.loads(run.stdout.readline())["page"] == 1
        run.send_signal(signal.SIGINT)
        rest, errors = run.communicate(timeout=60)
    assert (run.returncode, errors) == (130, b"")
    assert rest.count(b"\n") < 300
