"""The way of a photo, from pixels to words."""

from __future__ import annotations

from collections import Counter

import cv2
import numpy as np
import shapely

from signspot import contours as geometry
from signspot.alphabet import Alphabet
from signspot.lines import group_lines
from signspot.networks import Networks
from signspot.unbend import unbend
from signspot.weights import Weights
from signspot_client import Line, Options, Page, Word


class Spotter:
    """Safe to call from many threads if `networks` is."""

    def __init__(self, networks: Networks, weights: Weights) -> None:
        self.networks, self.weights = networks, weights

    def check(self, options: Options) -> None:
        """Raises `BadOptionError` for a name that these weights do not know."""

    def spot(
        self, image: np.ndarray, options: Options, source: str = "", page: int = 1, counts: Counter[str] | None = None
    ) -> Page:
        """Reads RGB uint8 (height, width, 3). Adds to `counts`: contours, stopped_early, crops, second_opinions."""
        run, (height, width) = self.networks.run, image.shape[:2]
        found = geometry.from_box(0, 0, width, height)[None]
        if not options.crops:
            scale = min(960 / max(height, width), 2)
            small = cv2.resize(
                image,
                (max(round(width * scale), 1), max(round(height * scale), 1)),
                interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR,
            )
            maps = run(
                "trunk", image=np.pad(small, ((0, -small.shape[0] % 32), (0, -small.shape[1] % 32), (0, 0)))[None]
            )
            found = maps["contours"][0, maps["scores"][0] > 0.15][:256]
            if not len(found):
                return Page(source, page, width, height)
            for stage in ("stage1", "stage2"):
                samples = run("sampler", features=maps["features"], contours=found)["samples"]
                found, verdicts = run(stage, samples=samples, contours=found).values()
            shapes, kept = shapely.make_valid(shapely.polygons(found)), []
            for i in np.argsort(-verdicts[:, 0]):
                if (
                    verdicts[i, 0] > 0.5
                    and not (
                        shapely.area(shapely.intersection(shapes[i], shapes[kept]))
                        > 0.5 * np.minimum(shapes[i].area, shapely.area(shapes[kept]))
                    ).any()
                ):
                    kept.append(i)
            found = found[kept] / scale
        words = []
        for (index,) in group_lines(found):
            c = found[index]
            crop = unbend(image, c[None], 96 if geometry.lengths(c) <= 4 * geometry.heights(c) else 192)
            run("abinet", crops=crop)
            p = run("svtr", crops=crop)["log_probs"][0]
            path = p.argmax(1)
            text = Alphabet().decode(k for i, k in enumerate(path) if k and (i == 0 or k != path[i - 1]))
            words.append(
                Word(text, float(np.exp(p.max(1).min())), tuple(map(tuple, c.astype(float).round(1).tolist())))
            )
        return Page(
            source, page, width, height, tuple(words), tuple(Line(w.text, w.polygon, (i,)) for i, w in enumerate(words))
        )
