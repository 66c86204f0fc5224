"""A change of level in a series, by `maximize`, against trying every step."""

import numpy as np
import pytest
from scipy import stats

from helpers import maximize

CUT = stats.chi2.ppf(0.95, 1) / 2
KINDS = {  # the length, the two levels, their start and their upper bound
    "counts": (40, (3, 1.3), (2, 1), None),
    "rare counts": (50, (1.5, 0.15), (2, 1), None),
    "yes or no": (60, (0.7, 0.25), (0.5, 0.5), 1),
}


def series(kind, seed):
    """Data, and their log L for given means as a student would write it."""
    n, levels, _, high = KINDS[kind]
    rng = np.random.default_rng(seed)
    means = np.where(np.arange(n) < rng.uniform(0.25, 0.75) * n, *levels)
    if high:
        y = 1.0 * (rng.random(n) < means)
        return y, lambda p: np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))
    y = rng.poisson(means)
    return y, lambda mean: np.sum(y * np.log(mean) - mean)


@pytest.mark.parametrize(
    ("kind", "seed", "first", "gap", "is_bounded"),
    [
        *[("counts", seed, 1950, 1, seed % 2) for seed in range(200, 212)],
        ("counts", 212, 1.7e9, 86400, False),
        *[("rare counts", seed, 1950, 1, True) for seed in (201, 205, 229)],
        ("rare counts", 330, 1950, 1, False),
        *[("yes or no", seed, 1, 1, True) for seed in (201, 204, 213, 214, 225)],
    ],
)
def test_the_best_step_and_all_within_the_cut_are_found(kind, seed, first, gap, is_bounded):
    n, _, (a, b), high = KINDS[kind]
    t, (y, of_means) = first + gap * np.arange(n), series(kind, seed)

    def loglik(at, a, b):
        return of_means(np.where(t < at, a, b))

    def best(at):
        sides = [y[side].mean() if side.any() else 0.5 for side in (t < at, t >= at)]
        return loglik(at, *np.clip(sides, 1e-12, high and high - 1e-12))

    profile = np.array([*map(best, t)])
    within = t[profile > profile.max() - CUT]
    expected = [within[0] - gap, within[-1]]
    bounds = {"a": (0, high), "b": (0, high)}
    if is_bounded:
        bounds["at"], expected = (t[1], t[-1]), np.maximum(expected, t[1])
    if within[0] == t[0]:  # no change at all fits too
        expected = bounds.get("at", (-np.inf, np.inf))
    fit = maximize(loglik, start=[t[n // 2], a, b], bounds=bounds)
    assert fit.loglik == pytest.approx(profile.max(), abs=1e-5)
    assert fit.confint().loc["at"].tolist() == pytest.approx(expected, rel=0, abs=1e-3 * gap)


def counts(seed, size, change, levels):
    y = np.random.RandomState(seed).poisson(np.where(np.arange(size) < change, *levels))
    return y, lambda k, a, b: stats.poisson.logpmf(y, np.where(np.arange(size) < k, a, b)).sum()


@pytest.mark.parametrize(("seed", "change"), [(604, 18), (642, 18), (902, 35)])
@pytest.mark.parametrize("rounded", [int, float])
def test_the_levels_may_start_out_equal(seed, change, rounded):
    y, loglik = counts(seed, 50, change, (6, 2.5))
    fit = maximize(
        lambda k, a, b: loglik(rounded(k), a, b),
        start=[25, y.mean(), y.mean()],
        bounds={"k": (1, 49), "a": (0, None), "b": (0, None)},
    )
    best = max(loglik(k, y[:k].mean(), y[k:].mean()) for k in range(1, 50))
    assert fit.loglik == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_a_change_point_may_start_on_its_bound(seed):
    y, loglik = counts(seed, 30, 19, (5, 2.5))
    fit = maximize(loglik, start=[2, 5, 3], bounds={"k": (2, 28), "a": (0, None), "b": (0, None)})
    best = max(loglik(k, y[:k].mean(), y[k:].mean()) for k in range(2, 29))
    assert fit.loglik == pytest.approx(best, abs=1e-6)


def test_a_step_with_few_points_gives_a_level_its_furthest_end():
    y, loglik = counts(17031, 30, 0, (5, 5))
    fit = maximize(loglik, start=[15, 4, 4], bounds={"k": (2, 28), "a": (0, None), "b": (0, None)})
    lower = fit.confint().loc["a", "lower"]
    best = max(loglik(k, lower, y[k:].mean()) for k in range(2, 29))
    assert fit.loglik - best == pytest.approx(CUT, abs=1e-3)


@pytest.mark.parametrize("seed", [1005, 1006, 1007, 2022])
def test_the_levels_and_their_ratio_reach_furthest_on_other_steps(seed):
    y, loglik = counts(seed, 40, 27, (5, 2.8))
    fit = maximize(loglik, start=[20, 5, 3], bounds={"k": (2, 38), "a": (0, None), "b": (0, None)})
    k, grid = np.arange(2, 39)[:, None], np.geomspace(0.05, 50, 6000)
    before, after = y.cumsum()[k - 1], y.sum() - y.cumsum()[k - 1]

    def within(a, b):
        heights = before * np.log(a) - k * a + after * np.log(b) - (40 - k) * b
        return heights > heights.max() - CUT

    levels, pooled = within(grid, after / (40 - k)), y.sum() / (k + grid * (40 - k))
    steps, ends = k[levels.any(axis=1), 0], fit.confint()
    assert ends.loc["k"].tolist() == pytest.approx([max(steps[0] - 1, 2), steps[-1]])
    assert ends.loc["a"].tolist() == pytest.approx(grid[levels.any(axis=0)][[0, -1]], rel=3e-3)
    ratios = grid[within(pooled, grid * pooled).any(axis=0)][[0, -1]]
    assert fit.derived(r=lambda a, b: b / a).confint().loc["r"].tolist() == pytest.approx(
        ratios, 3e-3
    )
