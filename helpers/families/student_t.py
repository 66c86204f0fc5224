"""Student's t, the one family whose maximum has to be climbed to."""

from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import scipy

from helpers.families.base import POSITIVE, POSITIVE_OR_INFINITE, REAL, Family, Range, Values
from helpers.messages import FitError
from helpers.numerics.arrays import CACHE, FloatArray
from helpers.numerics.climbing.ascent import NoMaximum, climb
from helpers.numerics.climbing.curvature import Surface
from helpers.numerics.special import poisson_peak


def _merge_pairs(terms: FloatArray) -> FloatArray:
    """Halve the columns but keep Σ log(1 + term), as (1 + a)(1 + b) = 1 + (a + b + ab).

    A log costs as much as twenty multiplications. `terms` is overwritten.
    """
    pairs = terms.shape[1] // 2
    kept = terms.shape[1] - pairs
    a, b = terms[:, :pairs], terms[:, kept:]
    b *= 1 + a
    a += b
    return terms[:, :kept]


class StudentT(Family):
    """(x − loc)/scale follows Student's t. An infinite df is the normal distribution.

    The climb is in (1/df, loc, scale), where the normal is an ordinary bound at 0.
    """

    name = "student_t"
    ranges: ClassVar = {"df": POSITIVE_OR_INFINITE, "loc": REAL, "scale": POSITIVE}
    has_spread = True
    limit_note = "The maximum is at an infinite df, which is the normal distribution."

    def __init__(self, data: FloatArray) -> None:
        super().__init__(data)
        self.extremes = np.array([data.min(), data.max()])

    def loglik(self, df: Any, loc: Any, scale: Any) -> Any:
        half = np.minimum(df, 1e20) / 2  # no different from infinity, and the formulas stay finite
        # log[Γ(half + ½) / (Γ(half)·√half)]
        ratio = (
            (half - 0.5) * np.log1p(0.5 / half)
            - 0.5
            + poisson_peak(half)
            - poisson_peak(half + 0.5)
        )
        tails = self._sum_of_logs(*np.broadcast_arrays(loc, 1 / (scale * np.sqrt(2 * half))))
        return self.n * (ratio - np.log(scale * np.sqrt(2 * np.pi))) - (half + 0.5) * tails

    def _sum_of_logs(self, loc: FloatArray, rate: FloatArray) -> FloatArray:
        """Σ log(1 + (rate·(x − loc))²) for each pair of loc and rate."""
        locs, rates, sums = loc.reshape(-1, 1), rate.reshape(-1, 1), np.zeros(loc.size)
        rows = max(CACHE // self.n, 1)
        # Sixteen terms are merged for each log, unless their product could overflow.
        merge = (np.abs((self.extremes - locs) * rates) < 1e9).all()
        for j in range(0, self.n, CACHE):
            for i in range(0, loc.size, rows):
                z = self.data[j : j + CACHE] - locs[i : i + rows]
                z *= rates[i : i + rows]
                z *= z
                for _ in range(4 if merge and z.size > 1000 else 0):
                    z = _merge_pairs(z)
                sums[i : i + rows] += np.log1p(z).sum(axis=1)
        return sums.reshape(loc.shape)

    @cached_property
    def _least_df(self) -> float:
        """If k of n values are equal and df < k/(n − k), log L → ∞ as a spike forms on them."""
        ties = np.unique(self.data, return_counts=True)[1].max()
        return float(1.05 * ties / max(self.n - ties, 1))

    def search_range(self, name: str) -> Range:
        return Range(self._least_df, np.inf) if name == "df" else self.ranges[name]

    def _surface(self, least_df: float) -> Surface:
        return Surface(
            lambda point: float(self.loglik(1 / point[0], point[1], point[2])),
            low=np.array([0, -np.inf, 0]),
            high=np.array([1 / least_df if least_df else np.inf, np.inf, np.inf]),
        )

    def best(self, known: Values) -> tuple[float, ...]:
        loc = known.get("loc", np.median(self.data))
        distance = np.abs(self.data - loc)
        scale = known.get("scale", 1.2 * np.median(distance) or distance.mean())
        if scale == 0 or len(known) == 3:
            return known.get("df", np.inf), loc, scale
        surface = self._surface(0 if "df" in known else self._least_df)
        free = np.array([name not in known for name in self.ranges])
        # A small sample can have one maximum with heavy tails and another with light ones.
        dfs = [known["df"]] if "df" in known else [5.0] if self.n > 200 else [4.0, 1.0, np.inf]
        mean = known.get("loc", self.data.mean())
        normal = [0, mean, known.get("scale", np.sqrt(np.mean((self.data - mean) ** 2)))]
        peaks = []
        for df in dfs:
            start = np.array(
                [min(1 / df, surface.high[0] / 2), loc, scale] if df < np.inf else normal
            )
            with suppress(NoMaximum):
                peaks.append(climb(surface, start, free))
        # A climb that was stopped by the least df was on its way to a spike.
        peaks = [peak for peak in peaks if peak.point[0] < surface.high[0]]
        if not peaks:
            raise FitError(
                "The student_t likelihood has no maximum: it rises without limit as the density "
                "becomes a spike on one value. There are too few distinct values for such heavy "
                "tails. Fix df at a larger value, as in `df=4`."
            )
        point = max(peaks, key=lambda peak: peak.value).point
        return known.get("df", 1 / point[0]), point[1], point[2]

    def frozen(self, df: float, loc: float, scale: float) -> Any:
        return scipy.stats.t(df, loc, scale)
