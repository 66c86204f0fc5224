"""Errors in x that reach past a corner, a flank or a jump, against the nearest place on a grid."""

import numpy as np
import pytest
from scipy import optimize, stats

from helpers import FitError, fit_curve

CUT = stats.chi2.ppf(0.95, 1)


def chi_squared(model, x, y, xerr, yerr, params):
    shifts = np.linspace(-6, 6, 6001)[:, None]
    return (shifts**2 + ((model(x + shifts * xerr, *params) - y) / yerr) ** 2).min(axis=0).sum()


def plateau(x, a, b, at):
    return a + b * np.minimum(x, at)


def peak(x, a, at, width):
    return a * np.exp(-(((x - at) / width) ** 2) / 2)


@pytest.mark.parametrize(("seed", "xerr"), [(11, 0.8), (2, 0.8), (4, 0.4)])
def test_a_point_may_lie_on_the_far_side_of_a_corner(seed, xerr):
    rng, true = np.random.default_rng(seed), np.linspace(0, 14, 15)
    x, y = rng.normal(true, xerr), rng.normal(plateau(true, 1, 1, 7.3), 0.3)

    def least(params, start):
        def cost(free):
            return chi_squared(plateau, x, y, xerr, 0.3, [*free, *params])

        return optimize.minimize(cost, start, method="Nelder-Mead").fun

    fit = fit_curve(plateau, x, y, xerr=xerr, yerr=0.3)
    assert fit.chi_squared == pytest.approx(least([], [1, 1, 7]), abs=0.01)
    for end in fit.confint().loc["at"]:
        assert least([end], [1, 1]) - fit.chi_squared == pytest.approx(CUT, abs=0.02)


@pytest.mark.parametrize("seed", [8, 5, 23])
def test_a_point_in_a_peaks_tail_may_belong_on_its_flank(seed):
    rng, true = np.random.default_rng(seed), np.linspace(0.5, 10, 30)
    xerr, yerr = np.exp(rng.normal(size=(2, 30)) * (seed % 2)) * [[1 if seed < 20 else 0.4], [0.4]]
    x, y = rng.normal(true, xerr), rng.normal(peak(true, 10, 5, 1.2), yerr)
    best = optimize.minimize(
        lambda p: chi_squared(peak, x, y, xerr, yerr, p), [10, 5, 1.2], method="Nelder-Mead"
    )
    fit = fit_curve(peak, x, y, xerr=xerr, yerr=yerr)
    assert fit.chi_squared < best.fun + 0.01
    assert chi_squared(peak, x, y, xerr, yerr, fit.estimate) == pytest.approx(fit.chi_squared, 0.01)


@pytest.mark.parametrize("seed", range(4))
def test_a_jump_is_refused(seed):
    def step(x, low, high, at):
        return np.where(x < at, low, high)

    rng, true = np.random.default_rng(seed), np.linspace(4, 10, 41)
    x, y = rng.normal(true, 0.3), rng.normal(step(true, 1, 10, 7.2), 0.2)
    with pytest.raises(FitError, match="xerr needs a curve with no jump"):
        fit_curve(step, x, y, xerr=0.3, yerr=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_a_jump_at_a_known_place_is_fitted(seed):
    def step(x, low, high):
        return np.where(x < 7.2, low, high)

    rng, true = np.random.default_rng(seed), np.linspace(4, 10, 41)
    x, y = rng.normal(true, 0.3), rng.normal(step(true, 1, 10), 0.2)
    assert ((x < 7.2) != (true < 7.2)).any()
    fit = fit_curve(step, x, y, xerr=0.3, yerr=0.2)
    assert fit.estimate == pytest.approx([y[y < 5].mean(), y[y > 5].mean()], abs=1e-3)
    halves = 0.2 * np.sqrt(CUT / np.bincount(y > 5))
    assert (fit.confint()["upper"] - fit.params).tolist() == pytest.approx(halves, rel=0.01)


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_a_fast_wave_that_passes_beside_any_points_is_no_better_fit(seed):
    def wave(x, a, rate, phase):
        return a * np.sin(rate * x + phase)

    rng, true = np.random.default_rng(seed), np.linspace(0.5, 10, 20)
    x, y = rng.normal(true, 0.5), rng.normal(wave(true, 5, 1.3, 0.4), 0.4)
    lower, upper = fit_curve(wave, x, y, xerr=0.5, yerr=0.4).confint().loc["rate"]
    assert 1 < lower < 1.3 < upper < 1.7


@pytest.mark.parametrize("seed", [3, 4, 16, 22])
def test_a_few_points_with_very_unequal_errors_give_the_lowest_minimum(seed):
    rng, size = np.random.default_rng(seed), [6, 10][seed % 3]
    true, (xerr, yerr) = rng.normal(size=size), 0.7 * np.exp(1.5 * rng.normal(size=(2, size)))
    x, y = rng.normal(true, xerr), rng.normal(true, yerr)
    slopes = np.tan(np.linspace(-1.57, 1.57, 4001))[:, None]
    weights, misses = 1 / (yerr**2 + (slopes * xerr) ** 2), y - slopes * x
    misses -= np.average(misses, axis=1, weights=weights)[:, None]
    fit = fit_curve(lambda x, a, b: a + b * x, x, y, xerr=xerr, yerr=yerr)
    assert fit.chi_squared <= np.sum(weights * misses**2, axis=1).min() + 1e-6


@pytest.mark.parametrize("seed", [0, 1, 4])
def test_a_square_root_onset_is_no_jump(seed):
    def onset(x, a, at):
        return a * np.sqrt(np.maximum(x - at, 0))

    rng, true = np.random.default_rng(seed), np.linspace(0, 10, 41)
    y, x = rng.normal(onset(true, 2, 4), 0.1), rng.normal(true, 0.2)
    fit = fit_curve(onset, x, y, xerr=0.2, yerr=0.1, start=[2.06, 4.12])
    assert abs(fit.params["at"] - 4) < 3 * fit.stderr["at"] < 0.4


def test_nor_is_a_parameter_under_a_root_on_its_bound():
    x, y = np.linspace(1, 10, 12), 1 - 0.01 * np.arange(12) + 0.03 * np.cos(np.arange(12) ** 2)
    for options in ({}, {"xerr": 0.1}):
        fit = fit_curve(
            lambda x, w, d: w + np.sqrt(2 * d * x),
            x,
            y,
            yerr=0.1,
            bounds={"d": (0, None)},
            **options,
        )
        assert fit.estimate == pytest.approx([y.mean(), 0])
        assert np.isnan(fit.stderr["d"])


@pytest.mark.parametrize("seed", range(4))
def test_groups_that_share_a_frequency_are_not_handed_to_a_fast_wave(seed):
    def wave(x, a, frequency, phase):
        return a * np.sin(frequency * x + phase)

    rng, groups = np.random.default_rng(seed), np.repeat(range(3), 20)
    x = np.tile(np.linspace(0, 10, 20), 3)
    y = wave(x, 2, 1, rng.uniform(-3, 3, 3)[groups]) + rng.normal(0, 0.2, 60)
    x += rng.normal(0, 0.1, 60)
    fit = fit_curve(wave, x, y, groups=groups, separate=["phase"], xerr=0.1, yerr=0.2)
    assert fit.params["frequency"] == pytest.approx(1, abs=0.03)
