"""The networks. Each takes RGB in 0..1, as (batch, 3, height, width).

A network's `options` are the arguments that construct it again.
"""

from signspot_training.networks.abinet import Abinet
from signspot_training.networks.detector import Detector
from signspot_training.networks.line import LineReader
from signspot_training.networks.sast import Sast
from signspot_training.networks.spin import Spin
from signspot_training.networks.svtr import Svtr

__all__ = ["Abinet", "Detector", "LineReader", "Sast", "Spin", "Svtr"]
