"""Models that break off at some x, wherever that lies, against brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from helpers import FitError, fit_curve, maximize


def step(x, at, low, high):
    return np.where(x < at, low, high)


def span_by_brute_force(x, y):
    n = len(x)
    rss = np.array([y[:i].var() * i + y[i:].var() * (n - i) for i in range(1, n)])
    within = np.flatnonzero(rss <= rss.min() * (1 + stats.t.isf(0.025, n - 3) ** 2 / (n - 3)))
    return [x[within[0]], x[within[-1] + 1]]


@pytest.mark.parametrize(
    "x", [np.linspace(-5, 5, 20), np.linspace(-4.9, 5.1, 20), np.arange(-10.0, 11)]
)
@pytest.mark.parametrize("seed", [0, 20, 48, 125])
@pytest.mark.parametrize("start", [None, [0, 1, 2], [1, 1, 2]])
def test_zero_is_no_special_place_for_a_step(x, seed, start):
    y = step(x, -0.001, 1, 3) + np.random.default_rng(seed).normal(0, 0.6, len(x))
    interval = fit_curve(step, x, y, start=start).confint().loc["at"]
    assert list(interval) == pytest.approx(span_by_brute_force(x, y), abs=1e-3)


def test_nor_is_it_in_a_log_likelihood():
    x = np.linspace(-5, 5, 20)
    y = step(x, 0, 1, 3) + np.random.default_rng(0).normal(0, 0.2, 20)
    fit = maximize(
        lambda at, low, high: stats.norm.logpdf(y, step(x, at, low, high), 0.2).sum(),
        start=[1, 1, 2],
    )
    assert list(fit.confint().loc["at"]) == pytest.approx(x[9:11], abs=1e-3)


@pytest.mark.parametrize("start", [None, [1, 0.4, 0]])
def test_nor_for_a_corner(start):
    for seed in range(20):
        x = np.arange(-3.0 - seed % 5, 4 + seed % 5)
        y = abs(x) - (x == 0) + np.random.default_rng(seed).normal(0, 0.15, len(x))
        fit = fit_curve(lambda x, a, m, c: a * np.abs(x - m) + c, x, y, start=start)
        sums = [np.polyfit(abs(x - m), y, 1, full=True)[1] for m in np.linspace(-0.1, 0.1, 201)]
        assert fit.rss == pytest.approx(np.min(sums), rel=1e-5)


@pytest.mark.parametrize("origin", [0, 7])
@pytest.mark.parametrize(
    ("model", "others", "seed", "noise"),
    [
        (lambda x, at, a, w: a * np.exp(-abs(x - at) / w), [3, 2], 2, 0.5),
        (lambda x, at, a, w: a * np.exp(-abs(x - at) / w), [3, 2], 16, 0.2),
        (lambda x, at, a, b: a * np.sqrt(abs(x - at)) + b, [2, 1], 7, 0.3),
        (lambda x, at, a, b: a * np.sqrt(abs(x - at)) + b, [2, 1], 25, 0.3),
        (lambda x, at, a: a * np.sqrt(np.maximum(x - at, 0)), [1.5], 18, 0.5),
        (lambda x, at, a: a * np.sqrt(np.maximum(x - at, 0)), [1.5], 24, 0.2),
    ],
)
def test_a_cusp_that_is_best_on_a_point(model, others, seed, noise, origin):
    x = np.arange(-10.0, 11) + origin
    y = model(x, origin, *others) + np.random.default_rng(seed).normal(0, noise, 21)
    fit = fit_curve(model, x, y)

    def least(at):
        return 2 * optimize.least_squares(lambda p: model(x, at, *p) - y, others).cost

    assert fit.rss == pytest.approx(min(map(least, origin + np.linspace(-1, 1, 21))))
    limit = fit.rss * (1 + stats.t.isf(0.025, fit.dof) ** 2 / fit.dof)
    assert [*map(least, fit.confint().loc["at"])] == pytest.approx([limit, limit], rel=1e-3)


@pytest.mark.parametrize("unit", [1, 1e-12])
def test_a_ceiling_that_is_never_reached_is_refused_in_any_unit(unit):
    x = np.arange(1.0, 11)
    y = unit * (x + np.random.default_rng(0).normal(0, 0.1, 10))
    with pytest.raises(FitError, match="do not determine top"):
        fit_curve(lambda x, a, top: np.minimum(a * x, top), x, y, start=[unit, 20 * unit])


@pytest.mark.parametrize("seed", [0, 4, 8])
def test_a_box_has_the_same_interval_if_its_width_has_no_sign(seed):
    def box(x, a, middle, width, b):
        return b - a * (abs(x - middle) < width / 2)

    x = np.linspace(0, 100, 25)
    y = box(x, 1, 50, 20, 3) + np.random.default_rng(seed).normal(0, 0.4, 25)
    unsigned = fit_curve(lambda x, a, middle, width, b: box(x, a, middle, abs(width), b), x, y)
    expected = fit_curve(box, x, y).confint().loc["width"]
    assert list(unsigned.confint().loc["width"]) == pytest.approx(list(expected), abs=0.05)


def test_a_corner_among_timestamps_is_no_jump():
    def tent(x, a, at, w):
        return a * np.maximum(1 - abs(x - at) / w, 0)

    x = 1.7e9 + np.linspace(0, 100, 21)
    truth = [1, x[10], 20]
    for y in tent(x, *truth) + np.random.default_rng(0).normal(0, 0.1, (20, 21)):
        assert 0.3 < fit_curve(tent, x, y, start=truth).stderr["at"] < 3


def test_single_precision_is_not_taken_for_a_step():
    values = pd.Series(np.random.default_rng(0).normal(100, 3, 20), dtype="float32")
    with pytest.raises(FitError, match="float64"):
        maximize(lambda m, s: -20 * np.log(s) - ((values - m) ** 2).sum() / 2 / s**2, start=[90, 2])


@pytest.mark.parametrize("start", [None, [5, 1]])
def test_a_logistic_that_becomes_a_step_is_told_so(start):
    def logistic(x, m, w):
        return 1 / (1 + np.exp(-(x - m) / w))

    x = np.arange(1.0, 11)
    with pytest.raises(FitError, match=r"near m = 5\..*may lie at infinity"):
        fit_curve(logistic, x, 1 * (x > 5), noise="binomial", trials=1, start=start)


@pytest.mark.parametrize("n", [12, 200])
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("model", "others"),
    [(lambda x, at, a, b: a / (x - at) + b, [5, 1]), (lambda x, at: x * at / (x - at), [])],
)
def test_a_pole_among_the_points_is_found(model, others, n, seed):
    rng, x = np.random.default_rng(seed), np.linspace(1, 100, n)
    truth = [rng.uniform(20, 80), *others]
    mean = model(x, *truth)
    y = mean + rng.normal(0, 0.05 * stats.iqr(mean, rng=(10, 90)), n)
    expected = optimize.curve_fit(model, x, y, truth)[0]
    assert fit_curve(model, x, y).estimate == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("seed", [0, 3, 6, 19])
@pytest.mark.parametrize("way", [1, -1])
def test_a_step_whose_best_place_is_a_bound_that_lies_on_a_point(seed, way):
    years = np.arange(2000, 2020.0)
    y = step(years, 2002.5, 5, 7) + np.random.default_rng(seed).normal(0, 1, 20)
    rss = np.array([y[:i].var() * i + y[i:].var() * (20 - i) for i in range(3, 17)])
    within = 2003 + np.flatnonzero(rss <= rss.min() * (1 + stats.t.isf(0.025, 17) ** 2 / 17))
    fit = fit_curve(
        lambda x, at, low, high: step(way * x, way * at, low, high),
        way * years,
        y,
        bounds={"at": sorted([way * 2003, way * 2016])},
    )
    assert (fit.rss, fit.stderr["at"]) == (pytest.approx(rss.min()), np.inf)
    assert sorted(way * fit.confint().loc["at"]) == pytest.approx(within[[0, -1]], abs=1e-3)


@pytest.mark.parametrize("at", [8.6, 12])
def test_correlated_noise_gives_a_step_no_slope(at):
    x = np.arange(20.0)
    ycov = 0.5 * 0.6 ** abs(x[:, None] - x)
    root = np.linalg.cholesky(ycov)
    for rng in map(np.random.default_rng, range(15)):
        y = step(x, 8.6, 0, 2) + root @ rng.normal(size=20)
        tables = (np.linalg.solve(root, np.c_[x < k, x >= k, y]) for k in range(1, 20))
        least = min(np.linalg.lstsq(table[:, :2], table[:, 2])[1][0] for table in tables)
        assert fit_curve(step, x, y, ycov=ycov, start=[at, 0, 2]).deviance == pytest.approx(least)


@pytest.mark.parametrize("seed", [2, 4, 5])
def test_a_levels_profile_meets_the_cut_at_the_ends_of_its_interval(seed):
    x = np.linspace(0.3, 10, 14)
    y = step(x, 5, 1, 2.5) + np.random.default_rng(seed).normal(0, 0.7, 14)
    fit = fit_curve(step, x, y, yerr=0.7)
    ends = fit.confint().loc["high"].to_numpy()
    assert fit.loglik - fit.profile("high", ends).loglik == pytest.approx([1.9207] * 2, abs=1e-3)
