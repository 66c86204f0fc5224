"""A log-likelihood as the reader wrote it: it may move in steps, and its arithmetic may fail."""

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask
from helpers.numerics.climbing.ascent import CLIFF, NoMaximum
from helpers.numerics.climbing.curvature import uneven
from helpers.numerics.climbing.tracing import is_lost
from helpers.numerics.profiling.function import Function

HALVINGS = 12  # a step is found if it is a 10,000th as wide as its neighbours, or more
SPIKE = 1.0  # a fall, over a tenth of a standard error, that is 200 times that of the peak itself
MOST_WALLS = 500  # on each side: more would be a slope, which halving never ends


class Handwritten(Function):
    """A function of which nothing is known but its values."""

    TRUSTED = 10.0
    may_solve = True

    def ladder(self, index: int, side: int) -> FloatArray:
        """A jump's scan visits each step once. Halving finds the narrow ones."""
        new = distances = super().ladder(index, side)
        if not self.jumps[index]:
            return distances
        new = np.r_[new, new[-1] * 1.5 ** np.arange(1, 20)]  # the nearest steps may be very narrow
        origin = uneven(self.surface, self.point, self.widths * ~self.jumps)
        axis, seen = side * np.eye(len(self.point))[index], {0.0: self.surface(origin)}
        for _ in range(HALVINGS):
            seen |= {distance: self.surface(origin + distance * axis) for distance in new}
            distances, heights = np.array(sorted(seen.items())).T
            walls = heights[1:] != heights[:-1]
            is_near = np.maximum(heights[1:], heights[:-1]) > self.value - 2 * CLIFF
            new = (distances[1:] + distances[:-1])[walls & is_near][:MOST_WALLS] / 2
        return np.asarray((distances[1:][walls] + distances[np.r_[walls, True]][1:]) / 2)

    def refit(self, starts: FloatArray, free: Mask, exact: bool) -> tuple[FloatArray, FloatArray]:
        """A scan passes over spikes, such as a mixture has at every observation."""
        points, values = super().refit(starts, free, exact)
        if self.smooth and not (exact or self.jumps.any()):
            beside = points[:, None, None] + np.array([self.axes.T, -self.axes.T]) / 10
            falls = values[:, None] - self.loglik(self.clip(beside)).max(axis=1)
            values[(falls > SPIKE).any(axis=1)] = -np.inf
        return points, values

    def require_computable(self, points: FloatArray) -> None:
        super().require_computable(points)
        for point in points:
            for beside in point + np.r_[self.axes.T, -self.axes.T] / 1000:
                if (beside == self.clip(beside)).all() and is_lost(self.surface.function, beside):
                    raise NoMaximum(point, "rounding")
