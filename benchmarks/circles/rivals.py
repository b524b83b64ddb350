"""The two methods without learning: OpenCV's Hough transform, and exhaustive matched filtering."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np

from toolsight.stream.circles.geometry import Circle
from toolsight.training.circles.evaluation import evaluate_circles
from toolsight.training.circles.generator import generate_circles, thin_outline
from toolsight.training.circles.settings import CircleRecipe

TUNING_SEED = 77
TUNING_COUNT = 30


@dataclass(frozen=True)
class Hough:
    radii: range
    method: int
    blur: float
    cell: float
    edge_threshold: float
    vote_threshold: float

    def detect(self, picture):
        smooth = cv2.GaussianBlur(picture, (0, 0), self.blur)
        found = cv2.HoughCircles(
            cv2.normalize(smooth, None, 0, 255, cv2.NORM_MINMAX),
            self.method,
            self.cell,
            minDist=2 * len(picture),
            param1=self.edge_threshold,
            param2=self.vote_threshold,
            minRadius=self.radii.start - 1,
            maxRadius=self.radii.stop,
        )
        if found is None:
            return None
        col, row, radius = found[0, 0].tolist()
        return Circle(row, col, radius)


def tuned_hough(recipe: CircleRecipe) -> Hough:
    """The best of a grid over both of OpenCV's methods, on pictures of another seed."""
    samples = list(generate_circles(recipe, TUNING_COUNT, TUNING_SEED))
    methods = ((cv2.HOUGH_GRADIENT, 5), (cv2.HOUGH_GRADIENT, 12), (cv2.HOUGH_GRADIENT_ALT, 0.3))
    grid = (
        Hough(recipe.radii, method, blur, cell, edge, votes)
        for (method, votes), blur, cell, edge in itertools.product(
            methods, (0.8, 1.2, 1.7, 2.4), (1, 1.5, 2), (100, 200, 300, 400, 550)
        )
    )
    return max(grid, key=lambda hough: evaluate_circles(hough.detect, samples).mean_iou)


class MatchedFilter:
    """Tries every circle that the generator can draw, and takes the likeliest.

    It is told the exact drawing, that it is light, and that centres and radii are whole numbers.
    """

    def __init__(self, recipe: CircleRecipe):
        self.radii, self.size = recipe.radii, recipe.img_size
        self.side = cv2.getOptimalDFTSize(self.size + self.radii.stop + 1)
        offsets = np.fft.fftfreq(self.side, 1 / self.side).astype(np.float32)
        rings = [thin_outline(offsets[:, None], offsets, radius) for radius in self.radii]
        self.spectra = [cv2.dft(ring) for ring in rings]
        frame = self._spectrum(np.ones((self.size, self.size)))
        # The norm of each ring's visible part, about its mean, for every centre.
        self.norms = [
            np.sqrt(
                self._correlated(frame, cv2.dft(ring**2))
                - self._correlated(frame, spectrum) ** 2 / self.size**2
            )
            for ring, spectrum in zip(rings, self.spectra, strict=True)
        ]

    def detect(self, picture):
        spectrum = self._spectrum(picture - picture.mean())
        scores = np.array([self._correlated(spectrum, ring) for ring in self.spectra]) / self.norms
        index, row, col = np.unravel_index(scores.argmax(), scores.shape)
        return Circle(int(row), int(col), self.radii[index])

    def _spectrum(self, picture):
        return cv2.dft(np.pad(picture.astype(np.float32), (0, self.side - self.size)))

    def _correlated(self, first, second):
        product = cv2.mulSpectrums(first, second, 0)
        return cv2.idft(product, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)[
            : self.size, : self.size
        ]
