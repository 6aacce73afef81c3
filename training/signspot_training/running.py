"""Takes a recipe to its checkpoints."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

import torch

from signspot_training.config import DetectorRecipe, RecognizerRecipe
from signspot_training.detection.job import DetectorJob
from signspot_training.loop import Job, Trainer
from signspot_training.processes import join_processes
from signspot_training.recognition.job import RecognizerJob


def run_recipe(recipe: DetectorRecipe | RecognizerRecipe, start: dict[str, Any], out: Path) -> list[dict[str, float]]:
    """Trains from the networks in `start`, or resumes the run in `out`. Returns the learning curves."""
    began = time.monotonic()
    with join_processes() as processes:
        torch.manual_seed(recipe.run.seed)  # new layers must start alike in every process
        job: Job = DetectorJob(recipe, start) if isinstance(recipe, DetectorRecipe) else RecognizerJob(recipe, start)
        return Trainer(job, recipe, out, processes).fit(time.monotonic() - began)
