"""A box has two jumps. However they are written, the fit and its intervals match a full search."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from helpers import fit_curve, maximize


def by_centre(x, a, b, centre, width):
    return a + b * (abs(x - centre) < width / 2)


def by_edges(x, a, b, left, right):
    return a + b * ((x > left) & (x < right))


def box_data(seed, sd, n=30):
    rng = np.random.default_rng(seed)
    x = np.arange(n) * 10 / n if seed % 2 else np.sort(rng.uniform(0, 10, n))
    return x, by_edges(x, 1, 2, 3.1, 6.9) + rng.normal(0, sd, n)


def every_box(x, y, highest):
    """The least RSS, and each quantity's span over the boxes with RSS below `highest(least)`."""
    gaps, boxes = np.r_[-np.inf, x, np.inf], []
    for i, j in combinations(range(len(x) + 1), 2):
        inside, outside = y[i:j], np.r_[y[:i], y[j:]]
        if len(outside):
            rss = inside.var() * len(inside) + outside.var() * len(outside)
            variance = 1 / len(inside) + 1 / len(outside)
            boxes.append(
                [rss, inside.mean() - outside.mean(), variance, *gaps[[i, i + 1, j, j + 1]]]
            )
    least = min(box[0] for box in boxes)
    rss, b, variance, l0, l1, r0, r1 = np.array([box for box in boxes if box[0] < highest(least)]).T
    half = np.sqrt((highest(least) - rss) * variance)
    spans = {
        "b": (b - half, b + half),
        "left": (l0, l1),
        "right": (r0, r1),
        "centre": ((l0 + r0) / 2, (l1 + r1) / 2),
        "width": (r0 - l1, r1 - l0),
    }
    return least, {name: [low.min(), high.max()] for name, (low, high) in spans.items()}


def assert_spans(intervals, spans):
    for name in set(intervals.index) - {"a"}:
        assert list(intervals.loc[name]) == pytest.approx(spans[name], abs=0.01), name


def within_95(n):
    return lambda least: least * (1 + stats.t.ppf(0.975, n - 4) ** 2 / (n - 4))


@pytest.mark.parametrize("seed", range(8))
def test_a_box_by_its_centre_and_width(seed):
    x, y = box_data(seed, 0.7)
    fit, (least, spans) = fit_curve(by_centre, x, y), every_box(x, y, within_95(len(x)))
    assert fit.rss == pytest.approx(least)
    assert_spans(fit.confint(), spans)


@pytest.mark.parametrize("seed", range(2))
def test_the_time_between_two_changes(seed):
    x, y = box_data(seed, 0.7)
    width = fit_curve(by_edges, x, y).derived(width=lambda left, right: right - left)
    assert_spans(width.confint(), every_box(x, y, within_95(len(x)))[1])


@pytest.mark.parametrize("seed", range(3))
def test_an_area_takes_its_edges_and_its_height_to_their_limits_together(seed):
    x, y = box_data(seed, 0.6)
    fit, areas = fit_curve(by_edges, x, y, yerr=0.6), []
    for i, j in combinations(range(1, len(x)), 2):
        inside, outside = y[i:j], np.r_[y[:i], y[j:]]
        misfit = (len(inside) * inside.var() + len(outside) * outside.var()) / 0.6**2
        if (room := fit.deviance + stats.chi2.ppf(0.95, 1) - misfit) > 0:
            half = 0.6 * np.sqrt(room * (1 / len(inside) + 1 / len(outside)))
            height = inside.mean() - outside.mean()
            areas += [(x[j - 1] - x[i]) * (height - half), (x[j] - x[i - 1]) * (height + half)]
    area = fit.derived(area=lambda b, left, right: b * (right - left)).confint().loc["area"]
    assert list(area) == pytest.approx([min(areas), max(areas)], rel=5e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_in_the_gap_of_a_step_may_be_at_either_level(seed):
    def step(x, at, low, high):
        return np.where(x < at, low, high)

    x = np.arange(30.0)
    y = step(x, 14.5, 1, 4) + np.random.default_rng(seed).normal(0, 0.3, 30)
    fit, levels = fit_curve(step, x, y, yerr=0.3), np.array([y[:15].mean(), y[15:].mean()])
    z = stats.norm.ppf([0.025, 0.975])
    value = fit.derived(y=lambda at, low, high: step(14.3, at, low, high))
    assert list(value.confint().loc["y"]) == pytest.approx(levels + z * 0.3 / 15**0.5, abs=1e-3)
    for kind, share in ("confidence", 1 / 15), ("prediction", 16 / 15):
        edges = np.ravel(fit.band([14.3], kind))
        assert edges == pytest.approx(levels + z * 0.3 * share**0.5, abs=1e-3)


def test_a_box_that_may_run_off_the_data_has_no_greatest_width():
    x = np.arange(20.0)
    y = by_edges(x, 1, 2, 9.5, 18.5) + np.random.default_rng(0).normal(0, 0.8, 20)
    y[-1] = 1.7  # nearer to the level outside the box, but not by much
    spans = every_box(x, y, within_95(20))[1]
    assert spans["width"][1] == np.inf
    assert_spans(fit_curve(by_centre, x, y).confint(), spans)


@pytest.mark.parametrize("seed", range(3))
def test_maximize_finds_the_best_box_from_a_rough_start(seed):
    x, y = box_data(seed, 0.7)

    def loglik(a, b, centre, width):
        return -np.sum((y - by_centre(x, a, b, centre, width)) ** 2) / (2 * 0.7**2)

    fit = maximize(loglik, start=[1, 2, 4, 3])
    least, spans = every_box(x, y, lambda least: least + stats.chi2.ppf(0.95, 1) * 0.7**2)
    assert fit.loglik == pytest.approx(-least / (2 * 0.7**2))
    assert_spans(fit.confint(), spans)


def test_a_clear_box_in_a_large_sample():
    rng, x = np.random.default_rng(0), np.linspace(0, 100, 10_000)
    inside = np.abs(x - rng.uniform(30, 70)) < 10
    y = 5 - 3 * inside + rng.normal(0, 0.3, len(x))
    fit = fit_curve(lambda x, c, depth, at, width: c - depth * (abs(x - at) < width / 2), x, y)
    assert fit.predict(x) == pytest.approx(np.where(inside, y[inside].mean(), y[~inside].mean()))
