"""Reads labelled photos and word crops in the layouts that data sets come in. Needs no torch."""

from signspot_training.datasets.labels import Label, Scene, WordCrop
from signspot_training.datasets.scenes import read_scenes
from signspot_training.datasets.words import holds_words, read_words

__all__ = ["Label", "Scene", "WordCrop", "holds_words", "read_scenes", "read_words"]
