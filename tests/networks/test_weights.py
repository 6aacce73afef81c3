import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pictures import line, render
from signspot import BadOptionError, Options, Reader
from signspot.geometry.contours import from_box
from signspot.geometry.table import Table
from signspot.networks.weights import MANIFEST, SHIPPED, Weights
from signspot.spotting.steps import Steps


@pytest.fixture
def folder(tmp_path):
    for path in SHIPPED.glob("*.onnx"):
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / MANIFEST).write_bytes((SHIPPED / MANIFEST).read_bytes())
    return tmp_path


def edit_manifest(folder, change):
    manifest = json.loads((folder / MANIFEST).read_bytes())
    change(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest))


def test_another_folders_thresholds_apply(folder):
    picture = render(line("PHỞ BÒ", 320, 200)).array
    assert Reader(weights=folder).read(picture).text == "PHỞ BÒ"
    edit_manifest(folder, lambda manifest: manifest["thresholds"].update(word=1))
    assert Reader(weights=folder).read(picture).words == ()


def test_weights_for_whole_lines_keep_their_spaces(folder, monkeypatch):
    def one_outline(steps, pictures, chosen):
        ones = np.ones(1)
        columns = {
            "score": ones,
            "kernel": ones,
            "scale": ones,
            "votes": ones,
            "upside_down": 0 * ones,
            "cut": ones < 0,
            "promising": ones > 0,
        }
        return Table(picture=chosen, contour=from_box(205, 168, 435, 228)[None], detector=chosen, **columns)

    monkeypatch.setattr(Steps, "outline", one_outline)
    picture = render(line("PHỞ BÒ", 320, 200)).array
    assert [word.text for word in Reader(weights=folder).read(picture).words] == ["PHỞ", "BÒ"]
    edit_manifest(folder, lambda manifest: manifest.update(whole_lines=True))
    assert [word.text for word in Reader(weights=folder).read(picture).words] == ["PHỞ BÒ"]


def test_a_folder_of_format_1_opens_with_its_own_numbers(folder):
    old = json.loads(Path(__file__).with_name("manifest-1.json").read_bytes())
    edit_manifest(
        folder, lambda manifest: manifest.update(old, alphabet=manifest["alphabet"]) or manifest.pop("members")
    )
    weights = Weights.open(folder)
    assert (weights.detectors, weights.recognizers) == (("ctnet", "db", "sast"), ("svtr", "abinet", "spin"))
    assert old["thresholds"].items() <= vars(weights.thresholds).items()
    assert old["judges"].items() <= weights.judges.items()
    assert Reader(weights=folder).read(render(line("PHỞ BÒ", 320, 200)).array).text == "PHỞ BÒ"


def test_a_member_is_an_entry_of_the_manifest_whatever_its_name(folder):
    def rename(manifest):
        manifest["members"] |= {"blobs": manifest["members"].pop("db"), "quick": manifest["members"].pop("svtr")}

    edit_manifest(folder, rename)
    reader = Reader(Options(detectors=("blobs",), recognizers=("quick",)), weights=folder)
    assert reader.read(render(line("PHỞ BÒ", 320, 200)).array).text == "PHỞ BÒ"


def test_a_device_that_is_not_there_is_refused(monkeypatch):
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    for device, message in (("cuda", "needs onnxruntime-gpu"), ("tpu", "choose from cpu, cuda")):
        with pytest.raises(BadOptionError, match=message):
            Reader(device=device)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / MANIFEST).unlink(), "not a weights folder"),
        (lambda folder: (folder / MANIFEST).write_text("{"), "not a weights folder"),
        (lambda folder: (folder / "svtr.onnx").unlink(), "lacks the graphs svtr"),
        (lambda folder: edit_manifest(folder, lambda manifest: manifest.update(format_version=99)), "format 99"),
    ],
)
def test_a_broken_folder_names_its_fault(folder, damage, message):
    damage(folder)
    with pytest.raises(BadOptionError, match=message):
        Reader(weights=folder)


def test_a_damaged_graph_is_named(folder):
    (folder / "trunk.onnx").unlink()
    (folder / "trunk.onnx").write_bytes((SHIPPED / "trunk.onnx").read_bytes()[:1000])
    with pytest.raises(BadOptionError, match=r"trunk\.onnx"):
        Reader(weights=folder).read(render([]).array)


def test_the_graphs_hold_no_local_paths():
    assert not [path for path in SHIPPED.iterdir() if b"site-packages" in path.read_bytes()]


def test_reading_loads_no_torch_and_leaves_no_telemetry(tmp_path):
    """With its telemetry on, ONNX Runtime writes a device identifier under the home folder."""
    script = "import sys, numpy, signspot; signspot.Reader().read(numpy.zeros((64, 64, 3), 'uint8'))"
    script += "; print('torch' in sys.modules)"
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "False\n"
    assert list(tmp_path.iterdir()) == []
