"""The real tritonserver gives the embedded reader's answers."""

import dataclasses
import json

import numpy as np
import pytest
from PIL import Image
from tritonclient.grpc import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

from pictures import Text, encode, line, render
from signspot.reader import Reader
from signspot_client import BadImageError, BadOptionError, Client, Failure, Options, protocol
from street import MARKET, exif_of

OTHER_VALUES = {
    "crops": True,
    "detectors": ("db",),
    "recognizers": ("abinet",),
    "fusion": "paper",
    "early_stop": False,
    "preset": "fast",
    "vocabulary": ("Lotus", "phở"),
    "region": (100, 40, 560, 170),
    "letters": "Lotus",
}


def test_answers_equal_the_embedded_ones(client, photos, pages):
    assert list(client.read_all(photos)) == pages
    assert "PHỞ" in [word.text for word in pages[0].words]
    assert pages[0].location == MARKET


@pytest.mark.parametrize("name", [field.name for field in dataclasses.fields(Options)])
def test_each_option_travels_with_the_request(server, photos, name):
    options = Options(**{name: OTHER_VALUES[name]})
    assert protocol.decode_options(protocol.encode(options)) == options != Options()
    with Client(server.endpoint, options) as client:
        assert client.read(photos[0]) == Reader(options).read(photos[0])


def test_bad_inputs_are_named_and_cost_no_other_result(client, reader, photos, tmp_path):
    good = tmp_path / "phở.jpg"
    good.write_bytes(photos[0])
    blank = [encode(Image.new("RGB", size, "white")) for size in ((1, 1), (300, 200))]
    sources = [b"", good, b"not a picture", photos[0][:900], tmp_path / "missing.png", *blank, str(good)]
    results = list(client.read_all(sources))
    assert results == list(reader.read_all(sources))
    assert [index for index, result in enumerate(results) if isinstance(result, Failure)] == [0, 2, 3, 4]
    assert results[1].source == str(good)
    assert results[5].words == results[6].words == ()
    with pytest.raises(BadImageError, match="not an image"):
        client.read(b"not a picture")


def test_every_page_of_a_document_comes_back(client, reader):
    first, second = (render([Text(word, 100, 50)], size=(200, 100)).image for word in ("ONE", "TWO"))
    second.encoderinfo = {"exif": Image.Exif()}  # Pillow would write the first page's offsets again
    document = encode(first, "TIFF", save_all=True, append_images=[second], exif=exif_of())
    results = list(client.read_all(document))
    assert results == list(reader.read_all([document]))
    assert [(result.page, result.text) for result in results] == [(1, "ONE"), (2, "TWO")]
    assert [result.location for result in results] == [MARKET, None]
    with pytest.raises(BadImageError, match="has 2 pages"):
        client.read(document)


def test_an_image_past_grpcs_usual_4_mb(client, reader):
    photo = render(line("CHỢ LỚN", 800, 500, size=160), size=(1600, 1000)).encode("BMP")
    assert len(photo) > 4 * 2**20
    page = client.read(photo)
    assert page.words
    assert page == reader.read(photo)


def test_an_unknown_member_is_the_callers_error(server, photos):
    options = Options(recognizers=("nonesuch",))
    with Client(server.endpoint, options) as client, pytest.raises(BadOptionError, match="nonesuch"):
        list(client.read_all(photos))


@pytest.mark.parametrize("options", ["{", "[]", 7, '{"colour": 1}', '{"crops": "yes"}', '{"vocabulary": "phở"}'])
def test_malformed_options_are_refused(server, options):
    image = InferInput(protocol.INPUT, [1], "UINT8").set_data_from_numpy(np.zeros(1, np.uint8))
    with InferenceServerClient(server.endpoint) as plain, pytest.raises(InferenceServerException) as refusal:
        plain.infer(protocol.MODEL, [image], parameters={protocol.OPTIONS_PARAMETER: options})
    assert refusal.value.status() == "StatusCode.INVALID_ARGUMENT"


def test_each_network_is_a_model_of_its_own(server, photos):
    with Client(server.endpoint, Options(early_stop=False, recognizers=("abinet", "svtr"))) as client:
        client.read(photos[0])
    with Client(server.endpoint) as client:
        client.read(photos[0])
    metrics = server.metrics()
    for name in ("trunk", "stage1", "stage2", "svtr", "abinet"):
        assert metrics[f'nv_inference_request_success{{model={json.dumps(name)},version="1"}}'] > 0, server.log


def test_metrics_count_what_the_pipeline_did(server, client, photos):
    (reader := Reader()).read(photos[0])
    counts = reader.counts
    before = server.settled_metrics()
    list(client.read_all([photos[0], b"junk"]))
    added = server.settled_metrics() - before
    assert counts["contours"] > 0
    for key in ("contours", "stopped_early", "crops", "second_opinions"):
        assert added[f"signspot_{key}_total"] == counts[key]
    assert added["signspot_pages_total"] == added["signspot_bad_images_total"] == 1
