"""`signspot read`, `find` and `convert`, run as a user runs them."""

import argparse
import json
import os
import pty
import signal
import subprocess
import sys
import termios
import unicodedata
from contextlib import suppress
from dataclasses import fields

import numpy as np
import pytest
from PIL import Image

from pictures import line, render
from sign_files import OTHER, SIGN, SIGN_TEXT, pages, variant
from signspot import Options
from signspot.cli.flags import add_reading_arguments, options_from

READ = [sys.executable, "-m", "signspot", "read"]


@pytest.fixture
def write(write):
    return lambda name, content=None: write(name, OTHER.encode() if content is None else content)


def records(text):
    return [json.loads(row) for row in text.splitlines()]


def summary(text):
    return [(r["source"], r.get("error") or "\n".join(found["text"] for found in r["lines"])) for r in records(text)]


def test_good_and_bad_inputs_in_one_run(signspot, write, tmp_path):
    write("Biển hiệu/quán phở.JPG", variant("HEIC"))
    write("empty.png", b"")
    write("notes.jpg", b"hello")
    (tmp_path / "nothing").mkdir()
    done = signspot("read", "empty.png", "Biển hiệu", "gone.png", "-", "notes.jpg", "nothing", stdin=OTHER.encode())
    expected = [
        ("empty.png", "empty file"),
        ("Biển hiệu/quán phở.JPG", SIGN_TEXT),
        ("gone.png", "no such file or directory"),
        ("-", "HOTEL"),
        ("notes.jpg", "not an image"),
        ("nothing", "no images in this folder"),
    ]
    assert (done.returncode, summary(done.stdout)) == (1, expected)
    assert done.stderr.splitlines() == [f"signspot: {expected[n][0]}: {expected[n][1]}" for n in (0, 2, 4, 5)]
    assert list(records(done.stdout)[1]) == ["source", "page", "width", "height", "words", "lines", "blocks"]


def test_output_is_utf8_whatever_the_locale_and_the_file_names(signspot, write):
    name = os.fsdecode(b"photos/ph\xf4.png")
    write(name, SIGN.encode())
    done = signspot("read", "photos", "--draw", "drawn", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, summary(done.stdout)) == (0, [(name, SIGN_TEXT)])


def on_terminal(tmp_path, *arguments):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown = b""
    with subprocess.Popen([*READ, *arguments], stdout=terminal, stderr=terminal, cwd=tmp_path):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def test_a_terminal_gets_plain_text(write, tmp_path):
    write("a.png", SIGN.encode())
    assert on_terminal(tmp_path, "a.png") == f"{SIGN_TEXT}\n"


def test_a_terminal_gets_a_progress_bar_while_results_go_to_a_file(write, tmp_path):
    assert "/3 " in on_terminal(tmp_path, *(write(f"{name}.png") for name in "abc"), "-o", "out.jsonl")


def test_crops(signspot, write):
    write("word.png", render(line("Nguyễn", 115, 38, 56), (230, 76)).encode())
    assert signspot("read", "word.png", "--crops", "--format", "text").stdout == "Nguyễn\n"


def test_every_option_has_a_flag(write):
    parser = argparse.ArgumentParser()
    add_reading_arguments(parser)
    assert options_from(parser.parse_args([])) == Options()
    words = write("words.txt", unicodedata.normalize("NFD", "\ufeffPhở Thìn\r\n\r\nViettel, Thìn\r\n").encode())
    flags = "--crops --detectors DB --recognizers abinet,svtr --fusion paper --no-early-stop --preset fast"
    flags += " --region 1,2,30,40 --letters 012"
    chosen = options_from(parser.parse_args([*flags.split(), "--vocabulary", str(words)]))
    own = ("Phở", "Thìn", "Viettel")
    assert chosen == Options(True, ("db",), ("abinet", "svtr"), "paper", False, "fast", own, (1, 2, 30, 40), "012")
    assert all(getattr(chosen, field.name) != field.default for field in fields(Options))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--detectors", "yolo"], "choose from ctnet"),
        (["--vocabulary", "a.png"], "a.png is not UTF-8 text"),
        (["--resume"], "--resume needs --output"),
        (["-o", "a.png", "--format", "jsonl"], "a.png already exists"),
        (["-o", "a.png", "--format", "jsonl", "--resume"], "a.png, line 1: not a result"),
        (["-o", "a.png"], "does not write .png files"),
        (["--draw", "a.png"], "a.png: File exists"),
        (["-o", "/dev/full"], "No space left on device"),
    ],
)
def test_bad_flags_are_explained_and_harm_no_input(signspot, write, flags, message):
    photo = write("a.png")
    done = signspot("read", "a.png", *flags)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), photo.read_bytes()) == (2, "", 1, OTHER.encode())
    assert message in done.stderr


def test_inputs_of_one_name_get_outputs_of_their_own(signspot, write, tmp_path):
    write("in/a/1.png", SIGN.encode())
    write("in/b/1.png")
    write("in/b/1.pdf", pages("PDF", OTHER.image, SIGN.image))
    taken = write("in/out/b/1.png.txt", b"mine")
    for _ in range(2):
        assert signspot("read", "in", "--format", "text", "--output-dir", "in/out", "--draw", "in/out").returncode == 0
    out = tmp_path / "in/out"
    texts = {
        name: (out / f"{name}.txt").read_text("utf-8").strip() for name in ["a/1.png", "b/1.png-2", "b/1.pdf.page2"]
    }
    assert texts == {"a/1.png": SIGN_TEXT, "b/1.png-2": "HOTEL", "b/1.pdf.page2": SIGN_TEXT}
    assert taken.read_bytes() == b"mine"
    assert len(list(out.rglob("*.overlay.jpg"))) == 8  # the second run did not read the first one's overlays
    drawn = np.asarray(Image.open(out / "b/1.pdf.page2.overlay.jpg"), int)
    assert 0.5 < np.abs(drawn[:320] - SIGN.array).mean() < 15


def test_resuming_gives_what_one_run_would(signspot, write, tmp_path):
    write("in/1.png")
    write("in/2.pdf", pages("PDF", SIGN.image, OTHER.image))
    write("in/3.png")
    signspot("read", "in", "-o", "whole.jsonl")
    whole = (tmp_path / "whole.jsonl").read_bytes()
    printed = records(signspot("read", "in").stdout)
    assert [{key: record[key] for key in record if key != "file"} for record in records(whole.decode())] == printed
    rows = whole.splitlines(keepends=True)
    index = write("index.jsonl", b"".join(rows[:2]) + rows[2][:50])  # killed in the middle of the PDF
    assert signspot("read", "in", "-o", index, "--resume").returncode == 0
    assert index.read_bytes() == whole


@pytest.fixture
def long_run(write, tmp_path):
    write("a.png")
    command = [*READ, *["a.png"] * 3000, "--format", "coco"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    # A shell starts background jobs, and so perhaps these tests, with Ctrl-C ignored.
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as process:
        yield process
        process.kill()


def test_ctrl_c_ends_quietly_and_leaves_a_whole_document(long_run):
    start = long_run.stdout.readline() + long_run.stdout.readline()  # results come long before the end
    long_run.send_signal(signal.SIGINT)
    rest, errors = long_run.communicate(timeout=60)
    assert (long_run.returncode, errors) == (130, b"")
    assert 1 <= len(json.loads(start + rest)["annotations"]) < 3000


def test_a_second_ctrl_c_does_not_wait_for_a_busy_thread():
    script = """if True:
        import signal, threading, time
        from signspot.cli import main, read
        def linger():
            threading.main_thread().join()
            print(flush=True)
            time.sleep(60)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        read.run = lambda args: threading.Thread(target=linger).start() or signal.raise_signal(signal.SIGINT)
        main.main()"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, "read", "a.png"], **pipes) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (-signal.SIGINT, b"")


def test_a_closed_pipe_ends_quietly(long_run):
    long_run.stdout.readline()
    long_run.stdout.close()
    assert (long_run.wait(60), long_run.stderr.read()) == (141, b"")


def test_index_then_find_and_convert(signspot, write, tmp_path):
    write("photos/1.png")
    write("photos/2.png", SIGN.encode())
    assert signspot("read", "photos", "-o", "index.jsonl").stdout == ""
    found, missed = (signspot("find", name, "index.jsonl") for name in ("pho bo", "bun cha"))
    assert (found.returncode, found.stdout, missed.returncode, missed.stdout) == (0, "photos/2.png\tPHỞ BÒ\n", 1, "")
    misspelt = signspot("find", "opem dally", "index.jsonl")
    assert (misspelt.returncode, misspelt.stdout, missed.stderr) == (1, "", "signspot: no match\n")
    assert misspelt.stderr == "signspot: no match; the closest are:\nphotos/2.png\tOpen daily\n"
    signspot("convert", "index.jsonl", "-o", "words.csv")
    assert (tmp_path / "words.csv").read_bytes().decode() == signspot("read", "photos", "--format", "csv").stdout
