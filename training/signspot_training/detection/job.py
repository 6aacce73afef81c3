"""Trains CT-Net and DB++ on one trunk, and with them a cheaper student and a SAST head if the recipe asks."""

from __future__ import annotations

from pathlib import Path
from random import Random
from typing import Any

import torch
from torch import Tensor, nn

from signspot_training.augmentation.camera import recolour
from signspot_training.compression.pruning import prune
from signspot_training.config import DetectorRecipe
from signspot_training.detection import ctnet_losses as ctnet
from signspot_training.detection.batches import SceneBatches
from signspot_training.detection.geometry import first_contours
from signspot_training.detection.map_losses import db_loss, imitation_loss, sast_loss
from signspot_training.loop import Batch, accelerated
from signspot_training.networks import Detector, Sast
from signspot_training.networks.contour_stage import ContourStage
from signspot_training.starting import load_networks, save_network
from signspot_training.validation import PhotoSplit


def _assemble(recipe: DetectorRecipe, start: dict[str, Any]) -> nn.ModuleDict:
    ordered = recipe.objective.first_contour == "ordered"
    detector = start.get("detector") or Detector(recipe.backbone, ordered, pretrained=recipe.pretrained)
    if detector.options["ordered"] != ordered:
        raise ValueError("objective.first_contour is not what the starting weights learnt: pass --from-scratch")
    if "backbone" in recipe.model_fields_set and recipe.backbone != detector.options["backbone"]:
        raise ValueError(f"the starting weights are not a {recipe.backbone}: pass --from-scratch")
    if recipe.fresh_stages:
        detector.stages = nn.ModuleList(ContourStage() for _ in detector.stages)
    model = nn.ModuleDict({"detector": detector})
    if recipe.student:
        if (student := load_networks(recipe.student).get("detector")) is None:
            raise ValueError(f"student: {recipe.student} holds no detector")
        model["slim"] = student
    elif recipe.slim and list(recipe.slim) != detector.options.get("channels"):  # else it is the student already
        model["slim"] = prune(detector, recipe.slim)
    if "slim" in model:
        model["slim"].stages = detector.stages  # one pair of stages, like SAST, learns to serve both trunks
    if recipe.sast:
        model["sast"] = start.get("sast") or Sast()
    return model


class DetectorJob:
    def __init__(self, recipe: DetectorRecipe, start: dict[str, nn.Module]) -> None:
        self.recipe, self.model = recipe, _assemble(recipe, start)
        self._batches = SceneBatches(recipe)
        self._validation = {name: PhotoSplit(split) for name, split in recipe.validation.items()}
        self._dense = {name: accelerated(network, recipe.run) for name, network in self._detectors(self.model).items()}
        steps = (ctnet.centre_targets, ctnet.init_loss, ctnet.stage_loss, db_loss, imitation_loss)
        self._centres, self._init, self._stage, self._db, self._imitation = (accelerated(f, recipe.run) for f in steps)

    @staticmethod
    def _detectors(model: nn.ModuleDict) -> dict[str, Detector]:
        return {name: network for name, network in model.items() if isinstance(network, Detector)}

    def batch(self, step: int, seed: str) -> Batch:
        return self._batches.draw(Random(seed))

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        objective, maps, trust = self.recipe.objective, batch["maps"], batch["trust"]
        images = recolour(batch["images"].permute(0, 3, 1, 2) / 255, 0.04).contiguous(memory_format=torch.channels_last)
        truth = ctnet.Truth(batch["truth"], batch["valid"], (1 - batch["unsure"].float()) * trust[:, None, None])
        losses, outputs, guessed, centres = {}, {}, [], None
        for name, detector in self._detectors(self.model).items():
            _, enhanced, logits, db = outputs[name] = self._dense[name](images)
            if detector.init_head.training or logits.requires_grad:  # frozen parts need no loss
                centres = centres or self._centres(truth)
                losses[f"{name} init"] = self._init(detector.init_head, enhanced, logits, truth, centres, objective)
            if db.requires_grad:
                losses[f"{name} db"] = objective.db_weight * self._db(db, maps, trust)
            guessed.append(ctnet.guess(detector.init_head, enhanced, logits, objective))
        if "slim" in outputs:
            losses["imitation"] = self._imitation(outputs["slim"], outputs["detector"])

        def shared(parts: Any) -> Tensor:  # each trunk gives the later heads its share of the pictures
            return torch.cat([part.tensor_split(len(outputs))[index] for index, part in enumerate(parts)])

        features = shared(dense[0] for dense in outputs.values())
        losses["stages"] = self._refinement(features, ctnet.Guesses(*map(shared, zip(*guessed, strict=True))), truth)
        if "sast" in self.model:
            losses["sast"] = sast_loss(self.model["sast"](features.detach()), maps, trust, truth)
        return losses

    def _refinement(self, features: Tensor, guesses: ctnet.Guesses, truth: ctnet.Truth) -> Tensor:
        detector, objective = self._detectors(self.model)["detector"], self.recipe.objective
        starts, losses = first_contours(truth.contours, detector.init_head.anchors, objective), []
        for index, stage in enumerate(detector.stages):
            contours, present = ctnet.stage_inputs(guesses, starts, truth.valid, index, objective)
            loss, moved = self._stage(stage, features, contours, present, truth, objective)
            guesses = guesses._replace(contours=moved)
            losses.append(loss)
        return torch.stack(losses).sum()

    def validate(self, model: nn.ModuleDict) -> dict[str, float]:
        return {
            f"det_f/{split}/{name}": photos.det_f(detector, self.recipe)
            for name, detector in self._detectors(model).items()
            for split, photos in self._validation.items()
        }

    def save(self, model: nn.ModuleDict, folder: Path) -> None:
        for name in model.keys() - {"slim"}:
            save_network(name, model[name], folder)
        if "slim" in model:
            save_network("detector", model["slim"], folder / "slim")
            if "sast" in model:  # it reads the trunk's features, so the two are exported together
                save_network("sast", model["sast"], folder / "slim")
