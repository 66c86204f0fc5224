"""Profiles on which another parameter runs off to infinity, against closed forms."""

import itertools

import numpy as np
import pytest
from scipy import stats

from helpers import fit_curve, maximize

CHI2 = stats.chi2.ppf(0.95, 1)
X = np.linspace(0.5, 7, 12)


def power_law(x, a, power):
    return a * x**power


def amplitude_span(shapes, y, sd):
    """The lowest and the highest amplitude within the cut, over every row of `shapes`."""
    squares = np.sum(shapes**2, axis=1)
    best = shapes @ y / squares
    chi2 = np.sum((y - best[:, None] * shapes) ** 2, axis=1) / sd**2
    room = chi2.min() + CHI2 - chi2
    half = sd * np.sqrt(room[room > 0] / squares[room > 0])
    return [min(best[room > 0] - half), max(best[room > 0] + half)]


@pytest.mark.parametrize("seed", [4, 6, 7, 21, 23, 46])
def test_an_intercept_by_maximize_while_a_scale_passes_through_infinity(seed):
    x, y = np.linspace(0.5, 5, 8), 0.4 + np.random.default_rng(seed).normal(0, 0.5, 8)
    (slope, intercept), covariance = np.polyfit(x, y, 1, cov=True)
    half = np.sqrt(6 * covariance[1, 1] * np.expm1(CHI2 / 8))
    fit = maximize(
        lambda a, b: -4 * np.log(np.sum((y - a * (1 + x / b)) ** 2)),
        start=[1.1 * intercept, intercept / slope],
    )
    assert fit.confint().loc["a"].tolist() == pytest.approx(
        [intercept - half, intercept + half], abs=2e-3
    )


@pytest.mark.parametrize("seed", [5, 8, 10])
def test_the_amplitude_of_a_decay_that_may_be_growth(seed):
    def decay(x, a, tau):
        return a * np.exp(-x / tau)

    y = decay(X, 5, 25) + np.random.default_rng(seed).normal(0, 0.6, 12)
    expected = amplitude_span(np.exp(-np.outer(np.linspace(-0.3, 0.3, 6001), X)), y, 0.6)
    curve = fit_curve(decay, X, y, yerr=0.6)
    own = maximize(
        lambda a, tau: stats.norm.logpdf(y, decay(X, a, tau), 0.6).sum(), start=1.02 * curve.params
    )
    for fit in (curve, own):
        assert fit.confint().loc["a"].tolist() == pytest.approx(expected, abs=2e-3)
        falls = fit.loglik - fit.profile("a", expected).loglik
        assert falls == pytest.approx([CHI2 / 2] * 2, abs=0.01)


@pytest.mark.parametrize(
    ("seed", "lowest"),
    [*itertools.product([1, 5, 7, 9, 10, 12], [None, 0]), (14, None), (42, None), (55, None)],
)
def test_the_initial_slope_of_a_rise_with_no_plateau_in_sight(seed, lowest):
    def rise(x, a, tau):
        return a * (1 - np.exp(-x / tau))  # mere rounding error at a huge tau

    y = rise(X, 10, 14) + np.random.default_rng(seed).normal(0, 0.3, 12)
    rates = np.linspace(-0.5 if lowest is None else 1e-9, 1, 30000)[:, None]
    fit = fit_curve(rise, X, y, yerr=0.3, bounds={"tau": (lowest, None)})
    assert fit.derived(slope=lambda a, tau: a / tau).confint().values[0] == pytest.approx(
        amplitude_span(-np.expm1(-rates * X) / rates, y, 0.3), abs=2e-3
    )


def test_the_width_of_a_peak_that_may_be_a_parabola_has_no_limit():
    def peak(x, a, centre, width, c):
        return a * np.exp(-((x - centre) ** 2) / 2 / width**2) + c

    y = peak(X, 3, 4, 1.8, 1) + np.random.default_rng(4).normal(0, 0.4, 12)
    fit = fit_curve(peak, X, y, yerr=0.4)
    assert np.polyfit(X, y, 2, full=True)[1][0] / 0.4**2 < fit.deviance + CHI2
    assert fit.confint().loc["width", "upper"] == np.inf


@pytest.mark.parametrize("seed", [1, 3])
def test_the_height_of_a_stretched_decay_that_may_be_a_power_law_has_no_limit(seed):
    def stretched(x, a, tau, power):
        return a * np.exp(-((x / tau) ** power))

    x = np.linspace(0.5, 10, 12)
    y = stretched(x, 10, 3, 0.4) + np.random.default_rng([seed, 3]).normal(0, 0.4, 12)
    fit, limit = fit_curve(stretched, x, y, start=[10, 3, 0.4]), fit_curve(power_law, x, y)
    assert limit.rss < fit.rss * (1 + stats.t.ppf(0.975, 9) ** 2 / 9)
    assert fit.confint().loc["a", "upper"] == np.inf


def test_an_amplitude_at_the_year_0_has_a_limit_though_it_lies_decades_away():
    year = np.linspace(1990, 2020, 8)
    y = 5 * np.exp(-0.03 * (year - 1990)) + np.random.default_rng(4).normal(0, 0.424, 8)
    upper = fit_curve(lambda x, a, k: a * np.exp(-k * x), year, y).confint().loc["a", "upper"]
    in_logs = fit_curve(lambda x, log_a, k: np.exp(log_a - k * x), year, y, start=[61.3, 0.03])
    assert np.log(upper) == pytest.approx(in_logs.confint().loc["log_a", "upper"], abs=0.01)


@pytest.mark.parametrize("seed", [1, 19, 24])
def test_a_gompertz_plateau_is_not_reached_from_beyond_a_seam(seed):
    def gompertz(x, top, b, k):
        return top * np.exp(-b * np.exp(-k * x))

    x = np.linspace(0, 10, 8)
    y = gompertz(x, 10, 4, 0.18) + 0.4 * np.random.default_rng(seed).normal(size=8)
    positive = fit_curve(gompertz, x, y, bounds=dict.fromkeys(["top", "b", "k"], (0, None)))
    lowest = fit_curve(gompertz, x, y).confint().loc["top", "lower"]
    assert lowest == pytest.approx(positive.confint().loc["top", "lower"], rel=1e-3)


def test_a_dose_response_does_not_slip_to_its_mirror_image():
    def response(x, low, high, half, hill):
        return low + (high - low) / (1 + (half / x) ** hill)

    x = np.linspace(0.5, 10, 12)
    y = response(x, 1, 10, 6, 2) + 0.5 * np.random.default_rng(15).normal(size=12)
    rising = fit_curve(response, x, y, bounds={"hill": (0, None)}).confint().to_numpy()
    assert fit_curve(response, x, y).confint().to_numpy() == pytest.approx(rising, rel=1e-2)


def test_a_prediction_from_a_decay_that_may_bend_the_other_way():
    def decay(x, a, tau, c):
        return a * np.exp(-x / tau) + c

    x, rates = np.linspace(0, 5, 12), np.linspace(-0.5, 0.5, 4000)[:, None]
    y = decay(x, 10, 8, 2) + np.random.default_rng(76).normal(0, 0.25, 12)
    fit = fit_curve(decay, x, y)
    shapes = np.exp(-rates * np.r_[x, 8])
    shapes -= shapes[:, :-1].mean(axis=1, keepdims=True)
    inside, there, squares = shapes[:, :-1], shapes[:, -1], np.sum(shapes[:, :-1] ** 2, axis=1)
    sizes = inside @ y / squares
    room = fit.rss * (1 + stats.t.ppf(0.975, 9) ** 2 / 9) - (12 * y.var() - sizes**2 * squares)
    half = np.sqrt(np.where(room > 0, room, np.nan) * (1 / 12 + there**2 / squares))
    centre = y.mean() + sizes * there
    later = fit.derived(later=lambda a, tau, c: decay(8, a, tau, c)).confint().values[0]
    assert later == pytest.approx([np.nanmin(centre - half), np.nanmax(centre + half)], abs=5e-3)
