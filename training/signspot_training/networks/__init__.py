"""The networks. Each takes RGB in 0..1, as (batch, 3, height, width)."""

from signspot_training.networks.abinet import Abinet
from signspot_training.networks.detector import Detector
from signspot_training.networks.svtr import Svtr

__all__ = ["Abinet", "Detector", "Svtr"]
