"""Decoding videos."""

import os
import random
from contextlib import suppress

import av
import numpy as np
import pytest

from clips import film
from sign_files import variant
from signspot import BadImageError, find_images
from signspot.images import open_pages
from signspot.images.containers import recorded_at
from signspot.images.frames import Video
from signspot.images.sources import is_video_source
from signspot_client import Location

COUNT = 48
KINDS = [
    ("mp4", "libx264", {}),
    ("mp4", "libx264", {"flags": "frag_keyframe+empty_moov"}),
    ("mp4", "libx264", {"x264-params": "open-gop=1"}),
    ("mov", "libx265", {"x265-params": "log-level=none"}),
    ("matroska", "libx264", {}),
    ("webm", "libvpx-vp9", {"deadline": "realtime"}),
    ("avi", "libx264", {}),
    ("avi", "mpeg4", {"bf": "2"}),
]


def numbered():
    """The top of each frame is five times as bright as its number; the noise below gives each some weight."""
    frames = np.random.default_rng(0).integers(0, 256, (COUNT, 64, 96, 3), np.uint8)
    frames[:, :32] = 5 * np.arange(COUNT).reshape(-1, 1, 1, 1)
    return frames


def number_of(frame):
    return round(frame.pixels()[:16].mean() / 5)


@pytest.fixture(scope="module", params=KINDS, ids=str)
def clip(request):
    kind, codec, options = request.param
    return film(numbered(), kind, codec, rate=12, **options)


def test_frames_come_in_order_with_their_times_and_are_found_again(clip):
    frames = [(frame.seconds, number_of(frame)) for frame in Video(clip).frames()]
    assert frames == [(pytest.approx(number / 12, abs=0.002), number) for number in range(COUNT)]
    video = Video(clip)
    for seconds, number in [*random.Random(0).sample(frames, COUNT), *frames[::-1]]:
        assert number_of(video.frame_at(seconds)) == number
    with pytest.raises(BadImageError, match="no frame at 60"):
        video.frame_at(60)


def test_a_cut_file_gives_its_frames_and_then_says_so(clip):
    numbers = []
    with pytest.raises(BadImageError, match="cut short"):
        numbers.extend(map(number_of, Video(clip[: len(clip) * 3 // 5]).frames()))
    assert numbers[:15] == list(range(15))


def test_any_damage_is_a_plain_error(clip):
    chance = random.Random(0)
    for _ in range(8):
        damaged = bytearray(clip[: chance.choice([40, 700, None, None, None])])
        for _ in range(12):
            damaged[chance.randrange(12, min(len(damaged), chance.choice([1500, len(clip)])))] = chance.randrange(256)
        with suppress(BadImageError):
            times = [frame.seconds for frame in Video(damaged).frames() if frame.thumbnail(1000).size]
            assert times == sorted(times)


def test_frames_after_a_damaged_stretch_are_kept():
    clip, numbers = bytearray(film(numbered())), []
    clip[len(clip) // 3 : len(clip) // 2] = bytes(len(clip) // 2 - len(clip) // 3)
    with pytest.raises(BadImageError, match="damaged"):
        numbers.extend(map(number_of, Video(clip).frames()))
    assert (numbers[0], numbers[-1]) == (0, COUNT - 1)


def test_an_mp4_that_lost_its_index_says_so_and_a_trailer_is_no_fault():
    clip = film(numbered(), flags="")
    with pytest.raises(BadImageError, match="cut short, and its index of frames is missing"):
        Video(clip[: len(clip) // 2])
    assert len(list(Video(clip + b"a phone's own notes").frames())) == COUNT


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotation_is_applied(quarters, mirrored):
    stored = np.kron(np.arange(6, dtype=np.uint8).reshape(2, 3, 1) * 50, np.ones((32, 32, 3), np.uint8))
    clip = film([stored], "mov", prepare=lambda stream: stream.set_display_rotation(90 * quarters, hflip=mirrored))
    shown = np.rot90(stored, quarters)[:, :: -1 if mirrored else 1]
    (frame,) = Video(clip).frames()
    assert frame.size == shown.shape[1::-1]
    assert abs(frame.pixels().astype(int) - shown).mean() < 3
    assert abs(frame.thumbnail(10**6).astype(int) - shown[..., 0]).mean() < 3


def test_wide_pixels_are_made_square():
    clip = film(numbered()[:1], prepare=lambda stream: setattr(stream.cctx, "sample_aspect_ratio", 2))
    assert next(Video(clip).frames()).pixels().shape == (64, 192, 3)


def test_position_and_time_come_from_the_tags():
    tags = {"location": "+10.7769+106.7009/", "creation_time": "2026-03-01T02:00:00Z"}
    place = Location(10.7769, 106.7009)
    location, taken, _ = Video(film(numbered()[:1], tags=tags)).capture_at(1.5)
    assert (location.latitude, location.longitude) == pytest.approx((place.latitude, place.longitude), abs=2e-4)
    assert taken == "2026-03-01T02:00:01.500+00:00"
    tags["com.apple.quicktime.creationdate"] = "2026-03-01T09:00:00+0700"
    tags["com.apple.quicktime.location.ISO6709"] = "-33.8688+151.2093+012.345/"
    iphone = Video(film(numbered()[:1], "mov", tags=tags, flags="use_metadata_tags"))
    assert iphone.capture_at(0) == (Location(-33.8688, 151.2093), "2026-03-01T09:00:00.000+07:00", 0)
    for place, time in ("+00.0000+000.0000/", "1970-01-01T00:00:00Z"), ("+95.0+010.0/", "soon"), ("+1046.6+10642/", ""):
        assert recorded_at({"location": place, "creation_time": time}) == (None, None)


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "song.m4a"), "w") as file:
        stream = file.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 1024), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        file.mux([*stream.encode(silence), *stream.encode()])
    with pytest.raises(BadImageError, match="no picture"):
        Video(tmp_path / "song.m4a")
    assert list(find_images(tmp_path, videos=True)) == []


def test_videos_are_told_from_other_files(write):
    clip = write("clips/a.MOV", film(numbered()[:1]))
    write("clips/list.mp4", f"ffconcat version 1.0\nfile {clip.name}\n")
    os.mkfifo("pipe")
    assert is_video_source(clip)
    assert not any(map(is_video_source, ["clips/list.mp4", "pipe", "clips", "gone", variant("HEIC"), variant("AVIF")]))
    with pytest.raises(BadImageError, match="not a video"):
        Video("clips/list.mp4")
    assert (list(find_images("clips")), len(list(find_images("clips", videos=True)))) == ([], 2)
    with pytest.raises(BadImageError, match="a video"):
        open_pages(clip.read_bytes())
