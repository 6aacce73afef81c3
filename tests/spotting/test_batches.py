"""Batches share their calls to the networks, and nothing else."""

import multiprocessing
import threading
import time
from collections import Counter
from concurrent.futures import CancelledError

import cv2
import numpy as np
import pytest

from pictures import Text, arc, line, render
from signspot import Options, Reader
from signspot.geometry.pictures import HostPictures
from signspot.images import Decoder
from signspot.networks.onnx_networks import OnnxNetworks
from signspot.networks.weights import Weights
from signspot.spotting.batching import MAX_PICTURES, MAX_PIXELS, read_batch
from signspot.spotting.spotter import Spotter
from signspot.spotting.workers import in_batches

WEIGHTS = Weights.open()
SIGNS = [
    render([*line("PHỞ BÒ GIA TRUYỀN", 320, 100, 48), *line("mở cửa từ 6:30 - 22:00", 320, 250, 11)]).array,
    render([]).array,
    np.ascontiguousarray(np.rot90(render(line("CÀ PHÊ SỮA ĐÁ", 320, 200)).array)),
    render([*arc("BÁNH MÌ SÀI GÒN", 320, 400, 260), Text("Lotus", 320, 400, 30, 180)], background="gold").array,
    cv2.blur(render(line("Quán Trường Nghĩa", 250, 90, 24), (500, 180)).array, (6, 6)),
]


class Counting(OnnxNetworks):
    def __init__(self):
        super().__init__(WEIGHTS)
        self.calls = Counter()

    def run_all(self, name, feeds):
        self.calls[name] += len(feeds)
        return super().run_all(name, feeds)


@pytest.mark.parametrize("options", [Options(), Options(crops=True), Options(fusion="paper")], ids=str)
def test_a_picture_gets_exactly_the_page_that_it_gets_alone(options):
    spotter = Spotter(OnnxNetworks(WEIGHTS), WEIGHTS)
    alone = [spotter.spot(HostPictures([sign]), options)[0] for sign in SIGNS]
    assert spotter.spot(HostPictures(SIGNS), options) == alone
    assert spotter.spot(HostPictures(SIGNS[::-1]), options) == alone[::-1]
    assert any(page.words for page in alone)


def test_more_pictures_of_a_kind_take_no_more_calls():
    one, four = Counting(), Counting()
    Spotter(one, WEIGHTS).spot(HostPictures(SIGNS[:1]), Options())
    Spotter(four, WEIGHTS).spot(HostPictures(SIGNS[:1] * 4), Options())
    assert four.calls == one.calls
    assert one.calls["trunk"] > 1


def test_a_page_that_runs_out_of_memory_costs_no_other_its_result():
    class Frugal(Spotter):
        def spot(self, pictures, *rest):
            if [500, 180] in pictures.sizes.tolist():
                raise MemoryError
            return super().spot(pictures, *rest)

    pages = [Decoder.of(SIGNS[index]) for index in (2, 4)]
    read, failed = read_batch(Frugal(OnnxNetworks(WEIGHTS), WEIGHTS), pages, Options(), Counter())
    assert (read.text, failed.error) == ("CÀ PHÊ SỮA ĐÁ", "not enough memory to read it")


@pytest.mark.parametrize(("pixels", "most"), [(1, MAX_PICTURES), (MAX_PIXELS // 3, 3), (MAX_PIXELS * 9, 1)])
def test_batches_are_bounded_by_pixels_and_keep_their_order(pixels, most):
    sizes = []

    def work(batch, alone):
        time.sleep(0.01)
        sizes.append(len(batch))
        return batch

    assert list(in_batches(work, ((number, pixels) for number in range(120)), 2)) == list(range(120))
    assert max(sizes) == most


def test_a_lone_job_waits_for_no_other():
    started = threading.Event()

    def jobs():
        yield "first", 1
        assert started.wait(60)
        yield "second", 1

    assert list(in_batches(lambda batch, alone: started.set() or batch, jobs(), 2)) == ["first", "second"]


def test_results_are_given_before_the_callers_own_error(reader):
    def frames():
        yield from [SIGNS[2]] * 6
        raise OSError("the camera is gone")

    texts = []
    with pytest.raises(OSError, match="camera"):
        for page in reader.read_all(frames()):
            texts.append(page.text)
    assert texts == ["CÀ PHÊ SỮA ĐÁ"] * 6


def test_work_stops_at_the_next_network_once_the_caller_has_left(monkeypatch):
    plain, started, left, outcomes = OnnxNetworks.run, threading.Event(), threading.Event(), []

    def held_up(networks, name, **inputs):
        started.set()
        left.wait(60)
        try:
            return plain(networks, name, **inputs)
        except CancelledError:
            outcomes.append("cancelled")
            raise

    def frames():
        yield np.full((64, 64, 3), 200, np.uint8)
        started.wait(60)
        raise KeyboardInterrupt

    monkeypatch.setattr(OnnxNetworks, "run", held_up)
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        list(Reader(threads=1).read_all(frames()))
    left.set()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
    assert outcomes == ["cancelled"]


def test_reading_changes_no_setting_of_opencv(reader):
    before = cv2.getNumThreads()
    assert [cv2.getNumThreads() for _ in reader.read_all(SIGNS[1:3])] == [before] * 2


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_worker_reads_with_its_parents_reader_or_a_new_one():
    reader, fork = Reader(threads=2), multiprocessing.get_context("fork")
    wanted, answers = reader.read(SIGNS[0]), fork.Queue()

    def read():
        answers.put([*reader.read_all(SIGNS[:1] * 2), reader.read(SIGNS[0]), *Reader().read_all(SIGNS[:1] * 2)])

    worker = fork.Process(target=read, daemon=True)
    worker.start()
    assert answers.get(timeout=120) == [wanted] * 5
    worker.join(60)
    assert worker.exitcode == 0


def test_another_thread_can_stop_a_reading(reader):
    stop = threading.Event()
    stop.set()
    with pytest.raises(CancelledError):
        list(reader.read_all(SIGNS[:1], stop))
