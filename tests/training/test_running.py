import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from pictures import line, render
from signspot import Options, Reader
from signspot.cli.main import main
from signspot.networks.weights import Weights
from signspot_training.config import RECIPES, Run, load_recipe
from signspot_training.datasets import Label, Scene, read_scenes, read_words
from signspot_training.detection.job import DetectorJob
from signspot_training.finetuning import labels_lines
from signspot_training.loop import STATE_FILE, Trainer
from signspot_training.networks import Sast
from signspot_training.optimisers import Optimiser
from signspot_training.processes import Processes
from signspot_training.recognition.job import RecognizerJob
from signspot_training.recognition.letters import with_letters
from signspot_training.running import run_recipe
from signspot_training.starting import load_networks, save_network


@pytest.fixture
def recipe_file(tmp_path, write_crops):
    write_crops(["PHỞ", "Lotus", "bánh", "2024"])
    (tmp_path / "recipe.toml").write_text(
        """task = "recognizers"
        batch = 2
        widths = [96, 64]
        members = { svtr = 1 }
        run = { steps = 12, reports = 3, warmup_steps = 2, precision = "float32", rates = { svtr = 1e-4 } }
        sources.own.path = "crops"
        validation.own.path = "crops"
        """
    )
    return tmp_path / "recipe.toml"


def weights_in(folder):
    return torch.load(folder / STATE_FILE)["model"]


def test_a_killed_run_resumes_exactly(recipe_file, tmp_path, shipped, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    arguments = ["train", str(recipe_file), "--data", str(tmp_path), "--out", str(tmp_path / "killed")]
    with subprocess.Popen([sys.executable, "-m", "signspot", *arguments, "--set", "run.workers=0"]) as process:
        while not (tmp_path / "killed" / STATE_FILE).exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert torch.load(tmp_path / "killed" / STATE_FILE)["step"] < 12
    assert main([*arguments, "--set", "run.workers=1"]) == 0
    curves = run_recipe(load_recipe(str(recipe_file), tmp_path), shipped, tmp_path / "whole")
    torch.testing.assert_close(
        *(load_file(tmp_path / run / "svtr.safetensors") for run in ("killed", "whole")), rtol=0, atol=0
    )
    resumed = [json.loads(row) for row in (tmp_path / "killed" / "curves.jsonl").read_text().splitlines()]
    assert [point["step"] for point in resumed] == [0, 4, 8, 12]
    assert [point.get("loss/svtr") for point in resumed] == [point.get("loss/svtr") for point in curves]
    assert resumed[0]["word_acc/own/svtr"] == 100
    state = torch.load(tmp_path / "killed" / STATE_FILE)
    saved = json.loads(state["recipe"])
    del saved["distillation"]
    torch.save(state | {"recipe": json.dumps(saved)}, tmp_path / "killed" / STATE_FILE)
    assert main(arguments) == 0  # a run that was saved before a key existed still opens
    assert main([*arguments, "--set", "batch=3"]) == 2  # another recipe must not continue this run


RANK = """
import sys, torch
from pathlib import Path
from signspot_training.config import Run, load_recipe
from signspot_training.optimisers import Optimiser
from signspot_training.running import run_recipe
from signspot_training.networks import Svtr
import os
torch.manual_seed(0)
folder, model = Path(sys.argv[1]), Svtr()
recipe = load_recipe(str(folder / "recipe.toml"), folder, ["run={steps=3,minutes=9,reports=1}"])
run_recipe(recipe, {"svtr": model}, folder / "together")
torch.save(model.state_dict(), folder / f"rank{os.environ['RANK']}.pt")
"""


def test_two_processes_train_one_model_on_different_batches(recipe_file, tmp_path):
    (tmp_path / "rank.py").write_text(RANK)
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        "--nproc-per-node=2",
    ]
    subprocess.run([*torchrun, tmp_path / "rank.py", tmp_path], check=True, timeout=200)
    first, second = (torch.load(tmp_path / f"rank{rank}.pt") for rank in range(2))
    for key in first:  # batch-norm statistics stay with each process, and show that their batches differed
        if "num_batches" not in key:
            assert torch.equal(first[key], second[key]) != ("running" in key), key
    torch.testing.assert_close(weights_in(tmp_path / "together"), {f"svtr.{key}": t for key, t in first.items()})


def test_only_parts_with_a_rate_change(photos, shipped, tmp_path):
    own = [
        "sources={}",
        "validation={}",
        f"sources.own={{path='{photos}',long_side=128}}",
        "size=128",
        "batch=1",
        "run.steps=2",
    ]
    recipe = load_recipe("stages", changes=[*own, "run.workers=0", "fresh_stages=false"])
    before = {key: tensor.clone() for key, tensor in shipped["detector"].state_dict().items()}
    Trainer(DetectorJob(recipe, shipped), recipe, tmp_path / "run", Processes(torch.device("cpu"))).fit()
    after = weights_in(tmp_path / "run")
    assert {key.split(".")[0] for key in before if not torch.equal(before[key], after[f"detector.{key}"])} == {"stages"}


@pytest.mark.parametrize("path", sorted(RECIPES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_built_in_recipe_lacks_nothing_but_its_data(path, tmp_path):
    with pytest.raises(ValueError, match="does not exist") as error:
        load_recipe(path.stem, tmp_path)
    assert all("does not exist" in problem for problem in str(error.value).split("; "))


@pytest.mark.parametrize(
    ("change", "message"),
    [("run.stepz=3", "run.stepz"), ("batch=-1", "batch"), ("batch=", "batch="), ("run.rates={}", "names no part")],
)
def test_a_bad_recipe_is_explained(recipe_file, tmp_path, capsys, change, message):
    assert (
        main(
            [
                "train",
                str(recipe_file),
                "--data",
                str(tmp_path),
                "--out",
                str(tmp_path / "out"),
                "--from-scratch",
                "--set",
                change,
            ]
        )
        == 2
    )
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("name", ["svtr", "abinet"])
def test_new_letters_leave_the_old_ones_as_they_were(shipped, name):
    crops, letters = torch.rand(1, 3, 48, 96), shipped[name].options["letters"]
    old, new = (model.eval()(crops) for model in (shipped[name], with_letters(shipped[name], letters + "šЖ")))
    old, new = (old, new) if name == "svtr" else (old.vision, new.vision)
    assert new.shape[-1] == old.shape[-1] + 2
    torch.testing.assert_close(new[..., :-2], old, atol=1e-4, rtol=0)


def test_distillation_teaches_svtr_what_abinet_reads_and_not_the_label(recipe_file, tmp_path, shipped):
    changes = ["members.abinet=1", "distillation=1", "batch=4"]
    recipe = load_recipe(str(recipe_file), tmp_path, changes)
    torch.manual_seed(0)
    job = RecognizerJob(recipe, shipped)
    batch = job.batch(0, "seed")
    batch["words"]["letters"].clamp_(max=1)  # every label is now wrong
    agreeing = job.losses(batch)
    torch.nn.init.zeros_(job.model["svtr"].get_parameter("letters.parts.weight"))
    assert agreeing["svtr"] == 0
    assert agreeing["distillation"] < 1 < job.losses(batch)["distillation"]


def test_fine_tuning_teaches_a_new_letter(write_crops, tmp_path):
    """The pictures show `&`, which the labels call `§`."""
    start, out = tmp_path / "start", tmp_path / "tuned"
    texts = ["A&B", "&12", "R&D", "7&", "M&M", "&", "H&N", "5&6"]
    crops = write_crops(texts)
    (crops / "labels.tsv").write_text((crops / "labels.tsv").read_text().replace("&", "§"), "utf-8")
    svtr_only(start)
    assert main(["finetune", str(crops), "--weights", str(start), "--out", str(out), "--steps", "40", "--float"]) == 0
    held_out = read_words(crops)[0]
    assert Reader(Options(crops=True, recognizers=("svtr",)), weights=out).read(held_out.image).text == "A§B"


@pytest.mark.parametrize(
    ("texts", "length", "lines"),
    [
        (["PHỞ", "BÒ", "HÀ NỘI"], 200, False),
        (["PHỞ BÒ", "24", "HÀ NỘI"], 60, True),
        ([""], 200, True),
        ([""], 60, False),
    ],
)
def test_fine_tuning_tells_lines_from_words(texts, length, lines):
    corners = np.float32([[0, 0], [length, 0], [length, 30], [0, 30]])
    assert labels_lines([Scene(Path("a.jpg"), [Label(corners, text) for text in texts])]) == lines


def test_fine_tuning_on_lines_gives_weights_that_keep_them_whole(tmp_path, capsys):
    data, out = tmp_path / "data", tmp_path / "tuned"
    for name in "ab":
        render(line("PHỞ BÒ", 80, 50, size=34), size=(160, 96)).save(data / f"{name}.png")
        (data / f"{name}.txt").write_text("10,28,150,28,150,72,10,72,PHỞ BÒ", "utf-8")
    assert main(["finetune", str(data), "--out", str(out), "--only", "detector", "--steps", "1", "--float"]) == 0
    assert Weights.open(out).whole_lines
    assert "det_f/own/reader" in capsys.readouterr().err


def svtr_only(folder):
    """The shipped weights with one recognizer, since exporting each takes seconds."""
    weights = Weights.open()
    shutil.copytree(weights.folder, folder)
    kept = {
        part: {name: getattr(weights, part)[name] for name in ("detector", "svtr")} for part in ("models", "graphs")
    }
    replace(weights, folder=folder, **kept).save_manifest()


def test_labelling_keeps_confirmed_words(tmp_path):
    render(line("PHỞ BÒ", 80, 50, size=34), size=(160, 96)).save(tmp_path / "new" / "sign.png")
    assert main(["label", str(tmp_path / "new"), "--out", str(tmp_path / "labelled")]) == 0
    (scene,) = read_scenes(tmp_path / "labelled")
    assert sorted(label.text for label in scene.words if not label.ignored) == ["BÒ", "PHỞ"]


def test_averaging_takes_the_mean(tmp_path):
    for name, value in (("a", 1), ("b", 4)):
        head = Sast()
        torch.nn.init.constant_(head.near[0].weight, value)
        save_network("sast", head, tmp_path / name)
    assert main(["average", str(tmp_path / "a"), str(tmp_path / "b"), "--out", str(tmp_path / "mean")]) == 0
    assert (load_networks(tmp_path / "mean")["sast"].near[0].weight == 2.5).all()


@pytest.mark.parametrize("overflowed", [False, True])
def test_muon_moves_the_convolutions_unless_the_gradients_overflowed(overflowed):
    model = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3), torch.nn.Conv2d(4, 4, 1)).to(
        memory_format=torch.channels_last
    )
    optimiser = Optimiser(model, Run(steps=1, rates={"0": 0.1, "1": 0.1}, optimiser="muon", weight_decay=0))
    before = [weight.clone() for weight in model.parameters()]
    (model(torch.ones(1, 3, 4, 4)).sum() * (torch.inf if overflowed else 1)).backward()
    optimiser.step(1, torch.tensor(overflowed))
    assert [torch.equal(*pair) for pair in zip(before, model.parameters(), strict=True)] == [overflowed] * 4
    assert all(weight.grad is None for weight in model.parameters())
