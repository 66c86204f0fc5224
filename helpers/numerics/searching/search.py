"""Search for the lowest minimum of a sum of squares, when start values are missing."""

import numpy as np

from helpers.numerics.arrays import FloatArray, distinct
from helpers.numerics.searching.handicaps import handicaps
from helpers.numerics.searching.projection import Projection
from helpers.numerics.searching.starts import dimensions, draw_starts
from helpers.numerics.squares.problem import Problem

# For each unknown parameter: the starts screened at first and in each later round, and those kept.
FIRST_DRAW, LATER_DRAW, KEPT = 400, 150, 5
SHORT, LONG = 6, 18  # iterations that tell a promising start, and that bring it near its minimum
ROUNDS, LEADERS, RIVALS = 16, 6, 24
FAINT_PATTERN, STRONG_PATTERN = 1.5, 4.0  # of the residuals, in standard errors
PATIENCE = 5  # further rounds with no gain that a pattern in the residuals is worth
CLOSE = 15.0  # in −2 log L: a minimum that is further above the lowest lies in no usual interval


class Search:
    """Screen random starts, descend from the best, then vary the leaders until none improves.

    The `projection` may be on a sample of the `data`. A parameter with a `start` begins there.
    """

    def __init__(
        self, projection: Projection, data: Problem, start: FloatArray, rng: np.random.Generator
    ) -> None:
        self.projection, self.data, self.start, self.rng = projection, data, start, rng
        self.unknown = [j for j in projection.nonlinear if np.isnan(start[j])]
        self.found, self.scores = np.empty((0, len(start))), np.empty(0)
        self.powers = dimensions(data)

    def leaders(self) -> FloatArray:
        """The best minima, in order."""
        if not self.unknown:
            return np.nan_to_num(self.start)[None]
        data, count, powers = self.data, len(self.unknown), self.powers
        trials = first = draw_starts(data, powers, data.y, FIRST_DRAW * count, self.rng)
        stale = 0
        for _ in range(ROUNDS):
            stale = 0 if self.explore(trials) else stale + 1
            leaders = self.found[distinct(self.scores, 1e-3)[:LEADERS]]
            missed = np.nan_to_num(data.weigh(leaders[0]).residuals)
            suspicion = pattern(missed, data.x)
            patience = max(2, count - 1) + PATIENCE * (suspicion > FAINT_PATTERN)
            if stale >= patience and self.scores.min() < np.inf:
                break
            # Fresh values look where the best fit so far misses the data.
            size = LATER_DRAW * count * (1 + stale * (suspicion > STRONG_PATTERN))
            fresh = draw_starts(data, powers, missed / data.weights, size, self.rng)
            trials = varied(leaders, fresh, self.unknown, self.rng) if stale % 3 < 2 else fresh
        remote = np.full(len(self.start), np.inf)  # beyond the scales of the data
        remote[self.unknown] = 1e3 * np.median(abs(first), axis=0)[self.unknown]
        rivals = self.rivals(remote)
        leaders = self.found[distinct(self.scores, 1e-3)[:LEADERS]]
        # A phase of 1e13 is so coarsely rounded that it would pass for a minimum of its own.
        others = leaders[1:][(abs(leaders[1:]) < 1e6 * remote).all(axis=1)]
        return np.vstack([self.nearest_twin(leaders[0], first, remote), others, rivals])

    def rivals(self, remote: FloatArray) -> FloatArray:
        """Minima nearly as low as the lowest. Where there is one, there are often more.

        They may be evenly spaced, as for a wave seen in two distant runs. So each round steps
        from one by the distance between two others, and also draws afresh.
        """

        def close(slack: float = 1) -> FloatArray:
            limit = closeness(self.projection.problem) ** slack * self.scores.min()
            scores = np.where((abs(self.found) > remote).any(axis=1), np.inf, self.scores)
            order = distinct(scores)[:RIVALS]
            return np.asarray(self.found[order[scores[order] < limit]])

        known = len(close())
        for _ in range(ROUNDS if len(near := close(2)) > 1 else 0):
            origin, first, second = self.rng.choice(near, (3, 12 * len(near)))
            steps = np.sign(origin) * (abs(first) - abs(second))
            self.keep(*self.descend(origin + steps, LONG))
            count = FIRST_DRAW * len(self.unknown)
            self.explore(draw_starts(self.data, self.powers, self.data.y, count, self.rng))
            if known >= (known := len(close())) or len(near := close(2)) < 2:
                break
        return close()

    def keep(self, trials: FloatArray, scores: FloatArray) -> None:
        self.found, self.scores = np.r_[self.found, trials], np.r_[self.scores, scores]

    def explore(self, trials: FloatArray) -> bool:
        """Descend from the most promising trials. Says whether that found a new best."""
        kept, best = KEPT * len(self.unknown), self.scores.min(initial=np.inf)
        trials = np.where(np.isnan(self.start), trials, self.start)
        order = distinct(self.projection.reduced().deviances(trials))
        # A poor start can lie in the best basin, so chance picks half of them.
        picks = np.r_[order[:kept], self.rng.choice(order[: len(order) // 2 + 1], kept)]
        trials, scores = self.descend(trials[picks], SHORT)
        # Those heading for a minimum that is already known can teach nothing.
        scores[(np.abs(scores[:, None] / self.scores - 1) < 0.03).any(axis=1)] *= 1e3
        trials, scores = self.descend(trials[distinct(scores)[: kept // 2 + 1]], LONG)
        self.keep(trials, scores)
        return bool(scores.min() < 0.999 * best)

    def nearest_twin(self, best: FloatArray, draws: FloatArray, remote: FloatArray) -> FloatArray:
        """Of minima as low as `best`, one that is not `remote`, as most of the `draws` are not."""
        if (far := abs(best) > remote).any() and (
            usual := (abs(draws) <= remote).all(axis=1)
        ).any():
            found, scores = self.found, self.scores
            self.found, self.scores = found[:0], scores[:0]  # here a known minimum is welcome
            self.explore(np.where(far, draws[usual], best))
            self.found, self.scores = np.r_[found, self.found], np.r_[scores, self.scores]
        ties = self.found[self.scores <= (1 + 1e-5) * self.scores.min()]
        return np.asarray(min(ties, key=lambda tie: (sum(abs(tie) > remote), sum(tie < 0))))

    def descend(self, trials: FloatArray, iterations: int) -> tuple[FloatArray, FloatArray]:
        """Where the trials lead, and their scores."""
        trials, rss = self.projection.descend(trials, iterations)
        return trials, rss * handicaps(self.projection.problem, trials, self.data)


def closeness(problem: Problem) -> float:
    """The ratio of sums of squares within which one minimum is a rival to another."""
    return float(np.exp(CLOSE / len(problem.y)))


def varied(
    leaders: FloatArray, fresh: FloatArray, unknown: list[int], rng: np.random.Generator
) -> FloatArray:
    """The leaders, with some values replaced: by fresh ones, or by multiples of their own.

    A multiple finds the fundamental from a harmonic, or a second peak's width from the first's.
    Some then add a new value to another parameter, as a beat shifts the frequency that it rides on.
    """
    rows = np.arange(len(fresh))
    parents = leaders[rng.integers(len(leaders), size=len(fresh)) // 2]
    count, size = fresh.shape
    shifted = (np.arange(size) + rng.integers(1, size + 1, (count, 1))) % size
    jitter = np.exp(rng.normal(size=fresh.shape) * rng.choice([0.1, 0.3, 0.7], (count, 1)))
    factors = rng.choice([1 / 3, 0.5, 2, 3, -1], fresh.shape)
    kind = np.where(rng.random(fresh.shape) < 0.7, rng.integers(5, size=(count, 1)), 0)
    siblings = parents[rows[:, None], shifted]
    new = np.choose(kind, [fresh, fresh, parents * factors, parents * jitter, siblings * jitter])
    shift = rng.choice([-1, 0, 0, 0, 1], count)
    replaced = rng.random(fresh.shape) < (rng.random(count) * (shift == 0))[:, None]
    one, other = rng.choice(unknown, (2, count))
    replaced[rows, one] = True
    children = np.where(replaced, new, parents)
    children[rows, other] += shift * children[rows, one]
    return children


def pattern(residuals: FloatArray, x: FloatArray) -> float:
    """The correlation of neighbouring residuals, in standard errors. Noise gives about 0 ± 1."""
    ordered = residuals[np.argsort(np.atleast_2d(x))]
    correlation = (ordered[:, 1:] * ordered[:, :-1]).sum(axis=1) / (residuals @ residuals)
    return float(np.nan_to_num(correlation.max()) * len(residuals) ** 0.5)
