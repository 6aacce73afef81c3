"""Each loss, from random weights, must learn a few pictures well enough to give their labels back."""

import numpy as np
import pytest
import torch
from torch.utils.data import default_collate

from signspot.detection import db, sast
from signspot.geometry.contours import from_box
from signspot.recognition.alphabet import Alphabet
from signspot_client import BadOptionError, Word
from signspot_export.graphs import graphs_of
from signspot_training.checkpoints import MODELS
from signspot_training.compression.pruning import prune
from signspot_training.config import Objective, load_recipe
from signspot_training.datasets import read_scenes, read_words
from signspot_training.datasets.image_files import load_pixels
from signspot_training.datasets.label_contours import contours_of
from signspot_training.detection.geometry import deformation, nearest_to_box, overlap
from signspot_training.detection.job import DetectorJob
from signspot_training.detection.targets import make_targets
from signspot_training.evaluation.metrics import Tally
from signspot_training.networks import Detector
from signspot_training.networks.init_head import InitHead
from signspot_training.recognition.crops import plain_crop, whole_word
from signspot_training.recognition.losses import LOSSES
from signspot_training.recognition.predict import read_crops
from signspot_training.validation import find_words

NARROW = [8, 16, 16, 16]


def fit(model, loss_of, steps, rate):
    optimiser = torch.optim.Adam(model.parameters(), rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.15, cycle_momentum=False)
    for _ in range(steps):
        optimiser.zero_grad()
        loss_of().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step()
        schedule.step()
    model.eval()


def detector_job(name, photos, start, *changes):
    own = ["sources={}", "validation={}", f"sources.own.path='{photos}'", "size=128", "run.compile=false", *changes]
    return DetectorJob(load_recipe(name, changes=own), start)


def batch_of(scenes):
    return default_collate(
        [
            {"images": scene.pixels(), "trust": np.float32(1)}
            | make_targets(contours_of(scene.words), np.ones(2, bool), 128)
            for scene in scenes
        ]
    )


def det_f(scenes, find):
    tally = Tally()
    for scene in scenes:
        tally.add_scene(scene.words, [Word("", 1, contour) for contour in find(scene.pixels())])
    return tally.figures()["det_f"]


def planes(image):
    return torch.from_numpy(image)[None].permute(0, 3, 1, 2) / 255


@pytest.fixture(autouse=True)
def few_contours(monkeypatch):
    """The pictures hold two words, and are learnt as they are."""
    torch.manual_seed(0)
    monkeypatch.setattr("signspot_training.detection.ctnet_losses.GUESSES", 3)
    monkeypatch.setattr("signspot_training.detection.ctnet_losses.DISTURBED", 3)
    monkeypatch.setattr("signspot_training.detection.targets.MAX_WORDS", 2)
    monkeypatch.setattr("signspot_training.detection.job.recolour", lambda images, _: images)


def test_ctnet_db_and_sast_fit(photos):
    scenes = read_scenes(photos)[:2]
    job = detector_job("stages", photos, {"detector": Detector(channels=NARROW)}, "sast=true")
    batch = batch_of(scenes)
    fit(job.model, lambda: sum(job.losses(batch).values()), 90, 4e-3)
    detector, recipe = job.model["detector"], job.recipe
    assert det_f(scenes, lambda image: find_words(detector, image, 128, recipe)) == 100

    def by_db(image):
        return db.outlines([(detector(planes(image))[3][0, 0].sigmoid() * 255).byte().numpy()]).contours

    def by_sast(image):
        return sast.outlines(job.model["sast"](detector.trunk(planes(image)))[0].numpy())[0]

    with torch.no_grad():
        assert det_f(scenes, by_db) == det_f(scenes, by_sast) == 100


def test_the_papers_configuration_fits(photos):
    scenes = read_scenes(photos)[:2]
    job = detector_job("paper", photos, {"detector": Detector(ordered=False, channels=NARROW)}, "backbone='resnet18'")
    batch, recipe = batch_of(scenes), job.recipe
    fit(job.model, lambda: sum(job.losses(batch).values()), 110, 4e-3)
    detector = job.model["detector"]
    assert det_f(scenes, lambda image: find_words(detector, image, 128, recipe)) == 100


def test_the_papers_resnet50_gets_every_gradient(photos):
    job = detector_job("paper", photos, {}, "pretrained=false", "batch=2")
    sum(job.losses(job.batch(0, "seed")).values()).backward()
    with pytest.raises(BadOptionError, match="no reading order"):
        graphs_of("detector", job.model["detector"])
    assert job.model["detector"].trunk.backbone.layer4[2].conv3.out_channels == 2048
    assert all(weight.grad.isfinite().all() for weight in job.model.parameters())


@pytest.mark.parametrize("name", LOSSES)
def test_each_recognizer_fits(name, write_crops):
    texts, model = ["mì", "Huế"], MODELS[name]("mìHuế")
    pairs = [(word, load_pixels(word.image)) for word in read_words(write_crops(texts))]
    crops = [plain_crop(image, whole_word(word, image))[:, ::3].copy() for word, image in pairs]
    batch, letters = torch.cat([planes(crop) for crop in crops]), torch.tensor([[1, 2, 0, 0], [3, 4, 5, 0]])
    assert letters[1, :3].tolist() == Alphabet("mìHuế").encode("Huế")
    fit(model, lambda: LOSSES[name](model(batch), letters, [2, 3]), 45, 6e-4)
    assert [text for text, _ in read_crops(model, crops)] == texts


def test_a_pruned_student_learns_from_its_teacher(photos, shipped):
    job = detector_job("stages", photos, shipped, f"slim={NARROW}", "fresh_stages=false")
    job.model["detector"].eval().requires_grad_(False)
    batch = batch_of(read_scenes(photos)[:1])
    before = job.losses(batch)["imitation"].item()
    fit(job.model["slim"], lambda: job.losses(batch)["imitation"], 15, 3e-3)
    job.model["slim"].trunk.train()
    assert job.losses(batch)["imitation"].item() < 0.6 * before


def test_pruning_nothing_changes_nothing(shipped):
    teacher, image = shipped["detector"], torch.rand(1, 3, 64, 64)
    student = prune(teacher, teacher.trunk.backbone.feature_info.channels()).eval()
    torch.testing.assert_close(student.trunk(image), teacher.trunk(image))


def test_equation_1_takes_the_outlines_nearest_points():
    top = np.linspace([0, 40], [40, 0], 16)
    slanted = torch.from_numpy(np.concatenate([top, top[::-1] + 20])).float()
    first = nearest_to_box(slanted, InitHead(ordered=False).anchors)
    assert first[0].sum() == pytest.approx(40)  # from the box's empty corner, the whole top edge is 40 away
    assert first[16].sum() == pytest.approx(80)
    assert overlap(slanted, first) > 0.9


def test_equation_8_forgives_any_shift_only_when_asked():
    box = torch.from_numpy(from_box(0, 0, 90, 30))
    assert deformation(box.roll(5, 0), box, Objective(), "all")[0] == 0
    assert deformation(box.roll(5, 0), box, Objective(), "corners")[0] > 0.1
    assert [value.item() for value in deformation(box.roll(16, 0), box, Objective(), "corners")] == [0, True]


@pytest.mark.parametrize(("switch", "head"), [("adaptive", "move"), ("rescore", "judge")])
def test_each_switch_changes_what_its_head_learns(photos, shipped, switch, head):
    batch, gradients = batch_of(read_scenes(photos)[:1]), []
    for value in ("true", "false"):
        job = detector_job("stages", photos, shipped, "fresh_stages=false", f"objective.{switch}={value}")
        torch.manual_seed(0)
        weight = job.model["detector"].stages[0].get_parameter(f"{head}.4.weight")
        gradients.append(torch.autograd.grad(job.losses(batch)["stages"], weight)[0][0])
    assert not torch.allclose(*gradients)
    assert gradients[1].any() == (switch == "adaptive")  # disturbed labels still teach the stage to move
