"""Each sign is reported once, however the camera moves."""

import gc
import threading
from concurrent.futures import CancelledError
from dataclasses import replace

import cv2
import numpy as np
import pytest

from clips import HEIGHT, RATE, STREET, WIDTH, film, ground, lines_of, panned, street, wall
from pictures import Text, line, render
from signspot import BadImageError, Failure, Options, Page
from signspot.geometry.contour_fitting import contour_of
from signspot.images.frames import Video
from signspot.layout.composing import compose_page
from signspot.video import reporting
from signspot.video.reading import read_video
from signspot.video.selection import chosen_frames
from signspot.video.tracks import Scene, Track


@pytest.fixture
def read(reader):
    return lambda frames, **how: list(reader.read_all(film(frames, **how)))


def chosen_times(frames):
    return [chosen.frame.seconds for chosen in chosen_frames(Video(film(frames)).frames())]


def test_a_pan_gives_each_sign_once_where_its_frame_shows_it(read):
    pages = read(street())
    assert [(page.page, page.text) for page in pages] == list(enumerate(STREET, start=1))
    for page, x in zip(pages, (240, 700, 1160), strict=True):
        left, _, right, _ = page.lines[0].box
        assert (left + right) / 2 + 16 * RATE * page.seconds == pytest.approx(x, abs=8)


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("apart", [288, 900])
def test_two_signs_with_the_same_text_stay_two(read, plain, apart):
    frames = panned(wall([("HOTEL", 600), ("HOTEL", 600 + apart)], 1200 + apart, plain), step=24)
    assert lines_of(read(frames)) == ["HOTEL", "HOTEL"]


def test_a_sign_that_the_camera_returns_to_stays_one(read):
    assert lines_of(read(panned(wall([("HOTEL", 200)], 1100), 0, 600, 0, step=24))) == ["HOTEL"]


def test_across_a_cut_the_surroundings_tell_a_sign_from_its_twin(read):
    here, twin, other = wall([("HOTEL", 240)], 520), wall([("HOTEL", 240)], seed=1), wall([("CÀ PHÊ", 240)], seed=2)
    assert lines_of(read([here[:, :WIDTH]] * 5 + [twin] * 5)) == ["HOTEL", "HOTEL"]
    assert sorted(lines_of(read([here[:, :WIDTH]] * 5 + [other] + [here[:, 40:]] * 5))) == ["CÀ PHÊ", "HOTEL"]


@pytest.mark.parametrize("plain", [False, True])
def test_a_text_that_changes_in_place_is_another_sign(read, plain):
    texts = ["PHÒNG 105", "PHÒNG 106", "BÁNH MÌ"]
    assert lines_of(read(frame for text in texts for frame in [wall([(text, 240)], plain=plain)] * 20)) == texts


def test_a_frame_that_comes_soon_and_stays_long_is_read(read):
    texts = ["HOTEL", "TAXI", "BÁNH MÌ"]
    pages = read((wall([(text, 240)]) for text in texts), rate=30, ticks=[0, 1, 300])
    assert [(page.seconds, page.text) for page in pages] == list(zip([0, 0.033, 10], texts, strict=True))


def test_a_sign_stays_one_when_a_bus_passes_it(read):
    scene, bus = wall([("HOTEL", 240)]), np.asarray(ground((400, 198), seed=3)) // 2
    frames = []
    for left in range(0, WIDTH + 440, 20):
        frames.append(np.pad(scene, ((0, 0), (420, 420), (0, 0))))
        frames[-1][40:238, left : left + 400] = bus
    assert lines_of(read(frame[:, 420:-420] for frame in frames)) == ["HOTEL"]


def test_driving_past_near_and_far_signs_reports_each_from_close_by(read):
    far, boards = np.asarray(ground()), [("HOTEL", -0.55, 3.0), ("TAXI", 0.6, 4.2), ("HOTEL", -0.5, 5.6)]
    boards = [(render(line(text, 130, 50, 60), (260, 100), "gold").array, x, z) for text, x, z in boards]

    def frames():
        for travelled in np.arange(0, 4.8, 0.08):
            frame = far.copy()
            for board, x, z in boards[::-1]:
                if (scale := 1 / max(z - travelled, 1e-3)) < 3:
                    view = [
                        [scale, 0, WIDTH / 2 + scale * (x * 400 - 130)],
                        [0, scale, HEIGHT / 2 - scale * (50 + x * 120)],
                    ]
                    smooth = cv2.GaussianBlur(board, (0, 0), 0.4 / scale)
                    cv2.warpAffine(smooth, np.array(view), (WIDTH, HEIGHT), frame, borderMode=cv2.BORDER_TRANSPARENT)
            yield frame

    pages = read(frames())
    assert lines_of(pages) == ["HOTEL", "TAXI", "HOTEL"]
    assert all(word.box[3] - word.box[1] > 20 for page in pages for word in page.words)


def test_a_logo_over_a_moving_picture_is_reported_once(read):
    logo = render(line("NEWS", 70, 25, 32), (140, 50)).array
    frames = [frame.copy() for frame in street()]
    for frame in frames:
        frame[10:60, 10:150] = logo
    assert sorted(lines_of(read(frames))) == sorted([*STREET, "NEWS"])


def test_a_line_wider_than_the_frame_loses_no_word(read):
    text = "CÔNG TY THƯƠNG MẠI DỊCH VỤ SÀI GÒN"
    assert sorted(" ".join(lines_of(read(panned(wall([(text, 600)], 1200))))).split()) == sorted(text.split())


def test_sightings_vote_and_a_missed_word_joins_its_sign(reader):
    """No frame is read right: each misreads one word and misses another, and one sees a word that is not there."""
    picture = render(line("BÁNH MÌ THỊT NGON", 278, 130, 32), background=ground((700, HEIGHT)))
    clip = film(panned(picture.array, 0, 76, step=1))
    ghost = render([Text("xo", 200, 30, 30)])

    def carelessly(pictures):
        for number, page in enumerate(reader.read_all(pictures)):
            words = list(page.words)
            words[number % 4] = replace(words[number % 4], text="MỈ", confidence=0.7)
            del words[(number + 1) % 4]
            words += [replace(ghost.words[0], confidence=0.6)] * (number == 1)
            yield compose_page((WIDTH, HEIGHT), np.array([contour_of(np.array(w.polygon)) for w in words]), words)

    (page,) = read_video(clip, carelessly, (0, 0, WIDTH, HEIGHT), 1)
    assert page.text == "BÁNH MÌ THỊT NGON"
    lefts = [word.box[0] + RATE * page.seconds for word in page.words]
    assert lefts == pytest.approx([word.box[0] for word in picture.words], abs=8)


def test_frames_that_show_nothing_new_are_skipped():
    scene, noise = wall([("HOTEL", 240)], 500), np.random.default_rng(0)
    shaken = (scene[:, number % 3 :][:, :WIDTH] * (1 - number / 900) for number in range(60))
    assert chosen_times(
        (frame + noise.normal(0, 3, frame.shape)).clip(0, 255).astype(np.uint8) for frame in shaken
    ) == [0]
    assert len(chosen_times(street())) <= len(list(street())) / 6


def test_a_blurred_frame_is_passed_over():
    frames = [frame if number % 4 == 0 else cv2.blur(frame, (9, 1)) for number, frame in enumerate(street())]
    numbers = [round(seconds * RATE) for seconds in chosen_times(frames)[:-1]]
    assert len(numbers) > 3
    assert all(number % 4 == 0 for number in numbers)


def test_a_video_without_text_has_one_empty_page(read):
    assert read([np.zeros((2, 2, 3), np.uint8)] * 3) == [Page("", 1, 2, 2, seconds=0)]


def test_memory_does_not_grow_with_the_video(monkeypatch):
    monkeypatch.setattr(reporting, "WAITING", 8)
    pictures = [render(line(f"SIGN {n}", 120, 60, 30), background=ground((240, 126), n)) for n in range(120)]
    clip = film((picture.array for picture in pictures), rate=1)

    def truthfully(frames):

        for _, picture in zip(frames, pictures, strict=True):
            yield compose_page((240, 126), picture.contours, picture.words)

    held, texts = [], []
    for page in read_video(clip, truthfully, (), 1):
        texts.append(page.text)
        if page.page in (30, 100):
            held.append(sum(type(each) in (Track, Scene) for each in gc.get_objects()))
    assert texts == [f"SIGN {n}" for n in range(120)]
    assert 0 < min(held) <= max(held) < 45  # of 360 in all


def test_videos_and_images_mix_and_a_cut_one_ends_with_its_error(reader):
    clip, image = film(street(), "matroska"), wall([("TAXI", 240)])
    results = list(reader.read_all([image, clip[: len(clip) * 3 // 5], image]))
    assert [getattr(result, "text", None) for result in results] == ["TAXI", *STREET[:2], None, "TAXI"]
    assert results[3].error.startswith("the video is cut short")
    with pytest.raises(BadImageError, match="use read_all"):
        reader.read(clip)


def test_a_frame_that_cannot_be_read_ends_the_video_and_loses_no_sign(reader):
    def failing(pictures):
        yield reader.read(next(pictures))
        next(pictures)
        yield Failure("", "the server failed")

    page, failure = read_video(film(street()), failing, (), 1)
    assert (page.text, failure.error.partition(": ")[2]) == (STREET[0], "the server failed")


def test_a_region_cuts_no_word_of_a_passing_sign(reader):
    within = reader.with_options(Options(region=(0, 60, 400, 200)))
    frames = panned(wall([("HOTEL", 600), ("TAXI", 600, 235)], 1100))
    assert lines_of(within.read_all(film(frames))) == ["HOTEL"]


def test_stopping_raises(reader):
    (stop := threading.Event()).set()
    with pytest.raises(CancelledError):
        list(reader.read_all(film(street()), stop))
