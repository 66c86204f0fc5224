"""A log-likelihood as the reader wrote it: it may move in steps, and its arithmetic may fail."""

import numpy as np

from helpers.numerics.arrays import FloatArray
from helpers.numerics.ascent import CLIFF, NoMaximum
from helpers.numerics.curvature import uneven
from helpers.numerics.objective import Function
from helpers.numerics.tracing import is_lost

HALVINGS = 12  # a step is found if it is a 10,000th as wide as its neighbours, or more
MOST_WALLS = 500  # on each side: more would be a slope, which halving never ends


class Handwritten(Function):
    """A function of which nothing is known but its values."""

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

    def require_computable(self, points: FloatArray) -> None:
        for point in points:
            for beside in point + np.r_[self.axes.T, -self.axes.T] / 1000:
                if (beside == self.clip(beside)).all() and is_lost(self.surface.function, beside):
                    raise NoMaximum(point, "rounding")
