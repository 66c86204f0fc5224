"""Classroom data: symmetric about 0, exact, or with an estimate right on a bound."""

import numpy as np
import pytest
from scipy import optimize, stats

from helpers import fit_curve, maximize

CUT = stats.chi2.ppf(0.95, 1) / 2
POSITIVE = (0, None)


@pytest.mark.parametrize("start", [0.5, -2])
@pytest.mark.parametrize(
    ("family", "y"),
    [(stats.laplace, [1, 2, 1, -4, 3, 1, -1, -2, -1, 4, -3, -1]), (stats.cauchy, [-2, -1, 1, 2])],
)
def test_a_location_keeps_both_signs_when_the_data_are_symmetric(family, y, start):
    fit = maximize(lambda m: family.logpdf(y, m).sum(), start=[start])
    end = optimize.brentq(lambda m: fit.loglik - family.logpdf(y, m).sum() - CUT, 1, 9)
    assert list(fit.confint().loc["m"]) == pytest.approx([-end, end], rel=1e-4)


def test_and_when_only_its_bounds_are():
    def peak(x, a, at):
        return a * np.exp(-((x - at) ** 2) / 2)

    x = np.arange(-10.0, 11)
    y = peak(x, 2, 6) + np.random.default_rng(0).normal(size=21)
    fit = fit_curve(peak, x, y, yerr=1, bounds={"a": POSITIVE, "at": (-10, 10)})
    assert y @ y - fit.deviance < 2 * CUT  # there may be no peak at all
    assert list(fit.confint().loc["at"]) == [-10, 10]


@pytest.mark.parametrize("bounds", [None, {"floor": (-2, 10)}])
def test_a_squared_parameter_keeps_its_own_sign(bounds):
    def total(x, floor, a):
        return np.hypot(floor, a * x)

    x = np.linspace(1, 10, 10)
    y = total(x, 1, 1) + np.random.default_rng(1).normal(0, 0.5, 10)
    fit = fit_curve(total, x, y, start=[1, 1], bounds=bounds)
    assert fit.confint().loc["floor", "lower"] == 0


def test_so_does_the_splitting_of_a_doublet():
    def doublet(x, level, a, middle, gap):
        left, right = (np.exp(-((x - middle + side * gap / 2) ** 2) / 2) for side in (1, -1))
        return level + a * left + a * right

    x = np.linspace(0, 10, 40)
    samples = doublet(x, 1, 1, 5, 0.8) + np.random.default_rng(0).normal(0, 0.1, (10, 40))
    fits = [fit_curve(doublet, x, y, start=[1, 1, 5, 0.8]) for y in samples]
    assert min(f.confint().loc["gap", "lower"] for f in fits if f.params["gap"] > 0.01) == 0


@pytest.mark.parametrize("count", [1, 5, 20])
@pytest.mark.parametrize("start", [[1, 4], [1, 1], [5, 5]])
def test_a_signal_whose_best_value_is_exactly_its_bound(count, start):
    def loglik(signal, background):
        return stats.poisson.logpmf(count, [signal + background, background]).sum()

    fit = maximize(loglik, start=start, bounds={"signal": POSITIVE, "background": POSITIVE})
    lower, upper = fit.confint().loc["signal"]
    best = optimize.minimize_scalar(lambda b: -loglik(upper, b), bounds=(0, 50))
    assert loglik(0, count) + best.fun == pytest.approx(CUT, abs=1e-4)
    assert (fit.params["signal"], lower, fit.notes) == (0, 0, ())
    assert np.isnan(fit.stderr["signal"])


@pytest.mark.parametrize("start", [[0, 0], [1, 1], [2, -1]])
def test_functions_of_a_slope_that_is_exactly_0(start):
    x, y = np.arange(-5, 6), 3 + np.array([1, -2, 0, -1, 2, 0, 2, -1, 0, -2, 1])
    fit = maximize(lambda a, b: -np.sum((y - a - b * x) ** 2) / 2, start=start)
    ends = fit.derived(cube=lambda b: b**3, root=lambda a, b: -a / b).confint()
    reach = (2 * CUT / (x @ x)) ** 1.5
    assert ends.to_numpy().ravel() == pytest.approx([-reach, reach, -np.inf, np.inf], rel=1e-4)


@pytest.mark.parametrize("n", range(6, 20))
def test_an_exact_cubic_with_missing_terms(n):
    x = np.arange(float(n))
    fit = fit_curve(lambda x, a, b, c, d: a + b * x + c * x**2 + d * x**3, x, x**3 - x)
    assert fit.estimate == pytest.approx([0, -1, 0, 1], abs=1e-9)
