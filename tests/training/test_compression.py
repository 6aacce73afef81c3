import pytest
import torch
from torch import nn

from pictures import line, render
from signspot import Reader
from signspot.cli.main import main
from signspot.networks.weights import Weights
from signspot_export.weights_folder import write_weights
from signspot_training.compression.factoring import choose_ranks, factor
from signspot_training.compression.pruning import prune
from signspot_training.config import load_recipe
from signspot_training.networks import Detector
from signspot_training.running import run_recipe
from signspot_training.starting import load_networks, save_network

NARROW = [8, 16, 16, 16]  # so only the layers after the backbone are wide enough to factor


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_ranks_halve_the_work_of_wide_plain_layers_only():
    layers = [nn.Conv2d(192, 192, 3), nn.Conv2d(32, 32, 3), nn.Conv2d(96, 96, 3, stride=2), nn.Conv2d(96, 96, 1)]
    assert choose_ranks(nn.Sequential(*layers), 0.5) == {"0": 144}


def test_factoring_recovers_kernels_of_low_rank_and_leaves_the_original_alone():
    detector, pictures = Detector(channels=NARROW), list(torch.rand(3, 1, 3, 128, 128))
    for name in choose_ranks(detector, 0.5):
        kernels = detector.get_parameter(f"{name}.weight")
        down, across = torch.randn(40, kernels.shape[1], 3), torch.randn(len(kernels), 40, 3)
        kernels.data = torch.einsum("riy,orx->oiyx", down, across) / 200
    for _ in range(30):  # gives batch norm its statistics
        detector(torch.cat(pictures))
    student = factor(detector, pictures, 0.5)
    unseen = torch.rand(1, 3, 96, 160)
    features, wanted = student.trunk(unseen), detector.trunk(unseen)
    assert (features - wanted).norm() < 0.02 * (wanted - wanted.mean((2, 3), keepdim=True)).norm()
    assert "ranks" not in detector.options
    with pytest.raises(ValueError, match="prune first"):
        prune(student, NARROW)


def test_compressed_weights_train_as_a_student_export_and_rebuild(photos, tmp_path, capsys):
    save_network("detector", Detector(channels=NARROW), tmp_path / "start")
    images = [str(path) for path in sorted((photos / "images").iterdir())]
    assert main(["compress", *images, "--weights", str(tmp_path / "start"), "--out", str(tmp_path / "small")]) == 0
    assert main(["compress", *images, "--weights", str(tmp_path / "small"), "--out", str(tmp_path / "again")]) == 2
    assert "no convolution left" in capsys.readouterr().err

    own = ["sources={}", "validation={}", f"sources.own.path='{photos}'", "size=128", "batch=2", "fresh_stages=false"]
    own += [f"student='{tmp_path / 'small'}'", "sast=true", "run={steps=1, workers=0, rates={slim=1e-3}}"]
    run_recipe(load_recipe("stages", changes=own), load_networks(tmp_path / "start"), tmp_path / "run")
    before, after = load_networks(tmp_path / "small"), load_networks(tmp_path / "run" / "slim")
    assert after.keys() == {"detector", "sast"}
    key = "trunk.fuse.1.0.down.weight"
    assert not torch.equal(before["detector"].get_parameter(key), after["detector"].get_parameter(key))

    write_weights({"detector": (before["detector"], before["detector"].options)}, Weights.open(), tmp_path / "out", [])
    rebuilt = load_networks(tmp_path / "out")["detector"]
    assert Weights.open(tmp_path / "out").models["detector"]["ranks"] == rebuilt.options["ranks"]
    torch.testing.assert_close(rebuilt.state_dict(), before["detector"].state_dict())
    assert Reader(weights=tmp_path / "out").read(render(line("PHỞ", 64, 32), (128, 64)).array).width == 128
