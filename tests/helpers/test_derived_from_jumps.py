"""Profiles of functions of a jump's place, against a search of every place."""

import numpy as np
import pytest
from scipy import optimize, stats

from helpers import fit_curve

SD = 0.6


def step(x, before, after, at):
    return np.where(x < at, before, after)


def box(x, base, height, left, right):
    return base + height * ((x >= left) & (x < right))


def burst(x, height, length, onset):
    return np.where(x < onset, 0, height * np.exp(-(((x - onset) / length) ** 2)))


def fitted(model, truth, seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 10, 40))
    y = model(x, *truth) + rng.normal(0, SD, 40)
    return x, y, fit_curve(model, x, y, yerr=SD, start=truth)


def beside(x):
    return np.r_[x - 1e-9, x + 1e-9]


def assert_profile(fit, function, values, rss):
    """It must agree wherever either lies within the 99.5% interval, which a profile spans."""
    falls = fit.loglik - fit.derived(q=function).profile("q", values).loglik
    expected = (np.divide(rss, SD**2) - fit.chi_squared) / 2
    assert falls.clip(max=3.9) == pytest.approx(expected.clip(max=3.9), abs=0.02)


@pytest.mark.parametrize("seed", [0, 1])
def test_the_area_after_a_step(seed):
    x, y, fit = fitted(step, [1, 2, 5], seed)
    areas = fit.params["after"] * (10 - fit.params["at"]) + np.linspace(-4, 4, 7)
    places = np.r_[beside(x[1:]), np.linspace(x[1], x[-1], 1000)]
    rss = [
        min(((y - step(x, y[x < at].mean(), area / (10 - at), at)) ** 2).sum() for at in places)
        for area in areas
    ]
    assert_profile(fit, lambda after, at: after * (10 - at), areas, rss)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_width_of_a_box(seed):
    x, y, fit = fitted(box, [1, 1.5, 3, 6], seed)

    def least(left, width):
        inside = (x >= left) & (x < left + width)
        return sum(y[rows].var() * rows.sum() for rows in (inside, ~inside) if rows.any())

    widths = np.linspace(1.5, 4.5, 13)
    rss = [min(least(left, w) for left in beside(np.r_[x, x - w])) for w in widths]
    assert_profile(fit, lambda left, right: right - left, widths, rss)


def test_an_interval_goes_on_along_the_wall_where_an_onset_meets_a_point():
    x, y, fit = fitted(burst, [3, 3, 4], 0)

    def excess(area):
        rss = min(
            optimize.minimize_scalar(
                lambda length, onset=onset: (
                    (y - burst(x, area / length, length, onset)) ** 2
                ).sum(),
                bounds=(0.3, 30),
            ).fun
            for onset in beside(x[(x > 2) & (x < 6)])
        )
        return rss / SD**2 - fit.chi_squared - stats.chi2.ppf(0.95, 1)

    ends = fit.derived(area=lambda height, length: height * length).confint().loc["area"]
    assert list(map(excess, ends)) == pytest.approx([0, 0], abs=0.01)
