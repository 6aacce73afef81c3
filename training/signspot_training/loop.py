"""The one training loop: schedule, mixed precision, weight averaging, several processes, resuming."""

from __future__ import annotations

import copy
import itertools
import json
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import cv2
import torch
from pydantic import ValidationError
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from signspot_training.config import Recipe, Run
from signspot_training.optimisers import Optimiser
from signspot_training.processes import Processes

STATE_FORMAT = 1
STATE_FILE = "state.pt"
CURVES_FILE = "curves.jsonl"
MAX_GRADIENT_NORM = 5.0

Batch = dict[str, Any]


class Job(Protocol):
    """What to train. A batch depends on its step alone, so that a resumed run sees what it would have seen."""

    model: nn.ModuleDict

    def batch(self, step: int, seed: str) -> Batch: ...

    def losses(self, batch: Batch) -> dict[str, Tensor]: ...

    def validate(self, model: nn.ModuleDict) -> dict[str, float]: ...

    def save(self, model: nn.ModuleDict, folder: Path) -> None: ...


def accelerated(function: Callable[..., Any], run: Run) -> Callable[..., Any]:
    return torch.compile(function, dynamic=False) if run.compile else function


def rate_factor(run: Run, step: int, progress: float) -> float:
    decayed = min(1, (1 - progress) / 0.75 + 0.005) if run.decay == "linear" else 1 if progress < 0.75 else 0.1
    return min((step + 1) / run.warmup_steps, decayed)


def _identity(recipe: Recipe) -> str:
    return recipe.model_dump_json(exclude={"run": {"workers", "compile"}})


def _describes(identity: str, recipe: Recipe) -> bool:
    """A key that the saved recipe lacks has its default."""
    try:
        return _identity(recipe.model_validate_json(identity)) == _identity(recipe)
    except ValidationError:
        return False


def _on(device: torch.device, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _on(device, part) for key, part in value.items()}
    return value.to(device, non_blocking=True) if isinstance(value, Tensor) else value


class _Batches(Dataset):
    def __init__(self, job: Job, seed: str) -> None:
        self.job, self.seed = job, seed

    def __getitem__(self, step: int) -> Batch:
        return self.job.batch(step, f"{self.seed} {step}")


class Trainer:
    def __init__(self, job: Job, recipe: Recipe, out: Path, processes: Processes) -> None:
        self.job, self.run, self.out, self.processes = job, recipe.run, out, processes
        self._recipe = recipe
        self.model = job.model.to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(self.model).eval().requires_grad_(False)
        self.optimiser = Optimiser(self.model, self.run)
        self._tracked = [[t for t in (*m.parameters(), *m.buffers()) if t.is_floating_point()] for m in self._models]
        self._parts = [list(part.parameters()) for part in self.model.children()]
        self._weights = list(self.model.parameters())
        self._mixed = self.run.precision == "mixed" and processes.has_bfloat16
        self.step, self.seconds = 0, 0.0
        self.curves: list[dict[str, float]] = []

    @property
    def _models(self) -> tuple[nn.ModuleDict, nn.ModuleDict]:
        return self.average, self.model

    def fit(self, seconds_spent: float = 0) -> list[dict[str, float]]:
        """Trains to the end of the run, from the state in the output folder if there is one. Returns the curves."""
        self.out.mkdir(parents=True, exist_ok=True)
        self._resume()
        if not self.step:
            self._report({})
        started = time.monotonic() - self.seconds - seconds_spent  # `minutes` bounds the whole command
        seed = f"{self.run.seed} {self.processes.rank}"
        loader = DataLoader(
            _Batches(self.job, seed),
            batch_size=None,
            sampler=itertools.count(self.step),
            num_workers=self.run.workers,
            pin_memory=self.processes.device.type == "cuda",
            worker_init_fn=lambda _: cv2.setNumThreads(0),
            multiprocessing_context="fork" if self.run.workers else None,  # workers share the decoded photos
        )
        batches, progress = iter(loader), self._progress()
        totals: dict[str, list[Tensor]] = defaultdict(list)
        waited = 0.0
        while progress < 1:
            asked = time.monotonic()
            batch = next(batches)
            waited += time.monotonic() - asked
            for name, loss in self._descend(batch, progress).items():
                totals[name].append(loss.detach().float())
            self.step, self.seconds = self.step + 1, time.monotonic() - started
            before, progress = progress, self._progress()
            if int(progress * self.run.reports) > int(before * self.run.reports):
                means = {f"loss/{name}": torch.stack(losses).nanmean().item() for name, losses in totals.items()}
                self._report({"seconds_waiting": waited} | means)
                totals.clear()
        return self.curves

    def _progress(self) -> float:
        by_steps = self.step / self.run.steps if self.run.steps else 0
        by_clock = self.processes.from_first(self.seconds) / 60 / self.run.minutes if self.run.minutes else 0
        return min(max(by_steps, by_clock), 1)

    def _descend(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        device = self.processes.device
        torch.manual_seed(hash((self.run.seed, self.processes.rank, self.step)))
        batch = _on(device, batch)
        with torch.autocast(device.type, torch.bfloat16, self._mixed, cache_enabled=False):
            losses = self.job.losses(batch)
        torch.stack([loss.float() for loss in losses.values()]).sum().backward()
        self.processes.average([weight.grad for weight in self._weights if weight.grad is not None])
        norms = [nn.utils.clip_grad_norm_(part, MAX_GRADIENT_NORM) for part in self._parts]
        overflowed = ~sum(norms, torch.zeros((), device=device)).isfinite()
        self.optimiser.step(rate_factor(self.run, self.step, progress), overflowed)
        with torch.no_grad():  # early on the average is short, or it would cling to the starting weights
            torch._foreach_lerp_(self._tracked[0], self._tracked[1], max(1 - self.run.averaging, 9 / (10 + self.step)))
        return losses

    def _report(self, figures: dict[str, float]) -> None:
        if self.processes.rank:
            return
        with torch.no_grad(), torch.backends.cudnn.flags(enabled=True, benchmark=False):  # shapes vary here
            figures = {"step": self.step, "seconds": self.seconds} | figures | self.job.validate(self.average)
        self.curves.append({name: round(value, 4) for name, value in figures.items()})
        print(json.dumps(self.curves[-1]), flush=True)
        if not self.step:
            return
        self.job.save(self.average, self.out)
        (self.out / CURVES_FILE).write_text("".join(json.dumps(point) + "\n" for point in self.curves))
        state = {name: part.state_dict() for name, part in self._stateful().items()}
        state |= {"format": STATE_FORMAT, "recipe": _identity(self._recipe)}
        state |= {"step": self.step, "seconds": self.seconds, "curves": self.curves}
        partial = self.out / f"{STATE_FILE}.partial"  # a kill must never leave half a state
        torch.save(state, partial)
        partial.replace(self.out / STATE_FILE)

    def _stateful(self) -> dict[str, Any]:
        return {"model": self.model, "average": self.average, **self.optimiser.parts}

    def _resume(self) -> None:
        path = self.out / STATE_FILE
        if not path.exists():
            return
        state = torch.load(path, map_location=self.processes.device)
        if state["format"] != STATE_FORMAT:
            raise ValueError(f"{path} has format {state['format']}, and this release reads {STATE_FORMAT}")
        if not _describes(state["recipe"], self._recipe):
            raise ValueError(f"{self.out} holds a run of another recipe: remove it, or choose another folder")
        for name, part in self._stateful().items():
            part.load_state_dict(state[name])
        self.step, self.seconds, self.curves = state["step"], state["seconds"], state["curves"]
