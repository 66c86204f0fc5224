"""Textbook formulas that lose their digits at a limit, against the same written with care."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats

from helpers import FitError, fit_curve, maximize

POSITIVE = (0, None)


@pytest.mark.parametrize("seed", [2, 3, 5, 9, 50])
def test_counts_that_rise_with_no_plateau_in_sight(seed):
    x = np.linspace(1, 10, 6)
    counts = np.random.default_rng(seed).poisson(150 * (1 - np.exp(-x / 35)))
    best = optimize.minimize(
        lambda p: -stats.poisson.logpmf(counts, -p[0] / p[1] * np.expm1(-x * p[1])).sum(),
        [4, 0.01],
        method="Nelder-Mead",
        options={"xatol": 1e-9, "fatol": 1e-11},
    )
    fit = maximize(
        lambda a, tau: stats.poisson.logpmf(counts, a * (1 - np.exp(-x / tau))).sum(), start=[50, 8]
    )
    assert fit.loglik == pytest.approx(-best.fun, abs=1e-6)
    assert 1 / fit.params["tau"] == pytest.approx(best.x[1], abs=1e-4)


@pytest.mark.parametrize("seed", [0, 2, 7, 23])
def test_a_frailty_that_may_be_0(seed):
    rng = np.random.default_rng(seed)
    t = 24 * (rng.exponential(size=150) / rng.gamma(2, 0.5, 150)) ** (1 / 1.5)
    died, t = t < 48, np.minimum(t, 48)

    def fitted(log1p):
        def loglik(k, scale, theta):
            hazard = (t / scale) ** k
            return np.sum(
                died * np.log(k * hazard / t) - (1 / theta + died) * log1p(theta * hazard)
            )

        bounds = dict.fromkeys(["k", "scale", "theta"], POSITIVE)
        return maximize(loglik, start=[1, 10, 1], bounds=bounds).to_frame().to_numpy()

    textbook, careful = fitted(lambda x: np.log(1 + x)), fitted(np.log1p)
    assert textbook == pytest.approx(careful, rel=1e-3, nan_ok=True)


@pytest.mark.parametrize("scale", [1, 100, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_lifetimes_of_which_nearly_all_are_censored(seed, scale):
    t = 5e4 * np.random.default_rng(seed).weibull(1.5, 300)
    failed, t = t < 4000, np.minimum(t, 4000)

    def loglik(k, scale):
        return np.sum(failed * (np.log(k / scale) + (k - 1) * np.log(t / scale)) - (t / scale) ** k)

    k = optimize.brentq(
        lambda k: 1 / k + np.log(t[failed]).mean() - t**k @ np.log(t) / np.sum(t**k), 0.1, 30
    )
    fit = maximize(loglik, start=[1, scale], bounds={"k": POSITIVE, "scale": POSITIVE})
    assert fit.estimate == pytest.approx([k, (np.sum(t**k) / failed.sum()) ** (1 / k)], rel=1e-4)


def test_an_exact_step_among_thousands_of_points():
    def step(x, rise, at, level):
        return np.where(x > at, rise, 0) + level

    x = np.linspace(0, 100, 6000)
    assert fit_curve(step, x, step(x, 3, 37, 2.0)).estimate == pytest.approx([3, 37, 2], abs=0.02)


@pytest.mark.parametrize("unit", [2e5, 1e6, 1e12, 1e23])
def test_corners_far_from_the_start_are_not_taken_for_rounding(unit):
    y = unit * np.random.default_rng(1).lognormal(0, 0.6, 25)
    fit = maximize(
        lambda m, b: np.sum(-np.log(2 * b) - abs(y - m) / b), start=[1, 1], bounds={"b": POSITIVE}
    )
    assert fit.estimate == pytest.approx([np.median(y), np.mean(abs(y - np.median(y)))], rel=1e-4)


def by_time(t, a, k):
    return a * (1 - np.exp(-t / k))


def by_rate(t, a, k):
    return a * (1 - np.exp(-t * k))


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (by_time, {"start": [10, 8], "bounds": {"k": POSITIVE}}),
        (by_time, {"bounds": {"k": POSITIVE}}),
        (by_rate, {"bounds": {"k": POSITIVE}}),
        (lambda t, a, k: by_time(t, a, 1e9 * k), {"bounds": {"k": POSITIVE}}),
    ],
)
def test_a_plateau_is_not_fitted_to_data_that_bend_upwards(model, options):
    for rng in map(np.random.default_rng, range(60)):
        x = np.sort(rng.uniform(0, 10, 12))
        y = x + rng.normal(0, 0.3, 12)
        if np.linalg.lstsq(np.c_[x, x * x], y)[0][1] > 0:
            with pytest.raises(FitError, match="may lie at infinity"):
                fit_curve(model, x, y, **options)


@pytest.mark.parametrize("seed", [10, 13, 23, 56])
def test_nor_to_groups_that_share_its_height(seed):
    x, groups = np.tile(np.linspace(1, 10, 8), 3), np.repeat(list("abc"), 8)
    mean = by_time(x, 50, 100)
    y = mean + 0.04 * np.ptp(mean) * np.random.default_rng(seed).normal(size=24)
    best = optimize.least_squares(  # in 1 / height and the first slopes, which pass through a line
        lambda p: y + np.expm1(-x * p[0] * np.repeat(p[1:], 8)) / p[0], [-0.01, 0.5, 0.5, 0.5]
    )
    fit = partial(fit_curve, by_time, x, y, groups=groups, separate=["k"])
    assert fit().rss == pytest.approx(2 * best.cost, rel=1e-6)
    if best.x[0] > 0:
        assert fit(bounds={"k": POSITIVE}).rss == pytest.approx(2 * best.cost, rel=1e-6)
    else:  # only negative times bend the curve upwards
        with pytest.raises(FitError, match="at infinity"):
            fit(bounds={"k": POSITIVE})


@pytest.mark.parametrize("start", [None, [50, 1]])
def test_nor_a_radius_to_a_mirror_that_bends_the_other_way(start):
    x = np.linspace(-1, 1, 12)
    for rng in map(np.random.default_rng, range(20)):
        y = 1 + x**2 / 100 + rng.normal(0, 0.05, 12)
        if np.polyfit(x**2, y, 1)[0] < 0:
            with pytest.raises(FitError):
                fit_curve(lambda x, r, c: r - np.sqrt(r * r - x * x) + c, x, y, start=start)


@pytest.mark.parametrize("seed", [4, 7, 22, 24])
def test_a_fall_with_hardly_any_drag(seed):
    def careful(t, k, g):
        return g * t * t * special.hyp1f1(1, 3, -k * t) / 2

    t = np.linspace(0.1, 1, 12)
    y = careful(t, 0.1, 9.8) + np.random.default_rng(seed).normal(0, 0.05, 12)
    expected, covariance = optimize.curve_fit(careful, t, y, [0.1, 9.8])
    fit = fit_curve(lambda t, k, g: g / k * t - g / k**2 * (1 - np.exp(-k * t)), t, y)
    assert fit.estimate == pytest.approx(expected, abs=1e-3)
    assert fit.covariance == pytest.approx(covariance, rel=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_a_steep_curve_in_extreme_units_is_not_taken_for_rounding(seed):
    def arrhenius(kelvin, a, joules):
        return a * np.exp(-joules / 1.380649e-23 / kelvin)

    kelvin, truth = np.linspace(290, 330, 6), [1e13, 1.3e-19]
    mean = arrhenius(kelvin, *truth)
    y = mean + np.random.default_rng(seed).normal(0, 0.1 * np.ptp(mean), 6)
    tame = optimize.curve_fit(lambda t, a, b: a * np.exp(b * (1 - 330 / t)), kelvin, y, [4, 28])[0]
    fit = fit_curve(arrhenius, kelvin, y, start=truth)
    assert fit.params["joules"] / 1.380649e-23 / 330 == pytest.approx(tame[1], rel=1e-3)


def test_a_dent_of_rounding_error_is_no_rival():
    x = np.linspace(0, 10, 15)
    y = by_time(x, 30, 30) + np.random.default_rng(14).normal(0, 0.3, 15)
    fit = fit_curve(by_time, x, y)
    lower, upper = fit.confint().loc["k"]
    shape = by_time(x, 1, lower)
    rss = y @ y - (shape @ y) ** 2 / (shape @ shape)
    assert rss == pytest.approx(fit.rss * (1 + stats.t.isf(0.025, 13) ** 2 / 13))
    assert (upper, fit.notes) == (np.inf, ())


@pytest.mark.parametrize("seed", [0, 1, 7, 13, 32])
@pytest.mark.parametrize("log1p", [np.log1p, lambda x: np.log(1 + x)])
def test_a_heavy_tail_whose_shape_may_pass_through_infinity(seed, log1p):
    waits = 3 * np.random.default_rng(seed).pareto(4, 40)
    fit = maximize(lambda m, k: -np.sum(np.log(m) + (k + 1) * log1p(waits / m / k)), start=[1, 4])
    shapes = np.linspace(-0.9, 2, 3000)[:, None]
    for end in fit.confint().loc["m"]:
        best = stats.genpareto.logpdf(waits, shapes, scale=end).sum(axis=1).max()
        assert fit.loglik - best == pytest.approx(1.9207, abs=2e-3)


@pytest.mark.parametrize("seed", [1, 3, 6, 8])
def test_a_cusp_beside_a_huge_amplitude_is_no_rounding_error(seed):
    def curie(x, size, tc, power):
        return 0.05 + 2e-6 * size * np.maximum(1 - x / tc, 0) ** power

    x, truth = np.linspace(300, 750, 10), [5e5, 640, 0.36]
    y = np.random.default_rng(seed).binomial(40, curie(x, *truth))
    fit = fit_curve(curie, x, y, start=truth, noise="binomial", trials=40)
    best = optimize.minimize(
        lambda u: -stats.binom.logpmf(y, 40, curie(x, *(u * truth))).sum(),
        np.ones(3),
        method="Nelder-Mead",
    )
    assert fit.loglik == pytest.approx(-best.fun, abs=0.01)


@pytest.mark.parametrize(
    ("model", "truth", "span"),
    [
        (lambda v, a, k: a * (np.exp(1.602e-19 * v / k / 300) - 1), [1e-14, 1.38e-23], (0.5, 0.65)),
        (lambda x, a, area: a * np.exp(-area * 3e28 * x), [1e4, 2e-27], (0, 0.05)),
        (lambda x, a, n: a * (1 - np.exp(-n * 1e-22 * x)), [1, 2e22], (0, 1)),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_a_model_that_holds_constants_of_nature_needs_no_start(model, truth, span, seed):
    x = np.linspace(*span, 30)
    mean = model(x, *truth) / np.ptp(model(x, *truth))
    y = np.ptp(model(x, *truth)) * (mean + np.random.default_rng(seed).normal(0, 0.02, 30))
    tame = optimize.curve_fit(
        lambda x, *u: model(x, *np.multiply(u, truth)) / y.max(), x, y / y.max(), [1, 1]
    )[0]
    assert fit_curve(model, x, y).estimate / truth == pytest.approx(tame, rel=1e-3)


def hill(x, top, half, slope):
    return top * x**slope / (half**slope + x**slope)


@pytest.mark.parametrize("seed", [12, 18, 35])
@pytest.mark.parametrize("unit", [1, 1e-9])
def test_a_hill_slope_has_no_limit_where_its_power_overflows(seed, unit):
    doses = np.array([1, 3, 10, 30, 100, 300, 1000.0])
    y = hill(doses, 100, 40, 3) + np.random.default_rng(seed).normal(0, 4, 7)
    fit = fit_curve(hill, unit * doses, y)
    as_a_step = y[:3] @ y[:3] + 3 * y[4:].var()  # through the point at 30
    assert as_a_step < fit.rss * (1 + stats.t.isf(0.025, 4) ** 2 / 4)
    assert fit.confint().loc["slope", "upper"] == np.inf


def logistic_as_a_ratio(x, top, middle, slope):
    return top * np.exp(slope * (x - middle)) / (1 + np.exp(slope * (x - middle)))


def logistic(x, top, middle, slope):
    return top / (1 + np.exp(-slope * (x - middle)))


@pytest.mark.parametrize(("seed", "is_open"), [(0, True), (1, False), (2, True)])
def test_an_overflow_at_one_late_point_does_not_pass_for_the_end_of_an_interval(seed, is_open):
    x = np.r_[0:11, 100]
    y = logistic(x, 1, 4.6, 3) + np.random.default_rng(seed).normal(0, 0.08, 12)
    ends = fit_curve(logistic, x, y, start=[1, 4.6, 3]).confint()
    assert (ends.loc["slope", "upper"] == np.inf) == is_open
    fit = fit_curve(logistic_as_a_ratio, x, y, start=[1, 4.6, 3])
    if is_open:
        with pytest.raises(FitError, match="overflows"):
            fit.confint()
    else:
        assert fit.confint().to_numpy() == pytest.approx(ends.to_numpy(), rel=1e-4)


def test_an_overflow_does_not_pass_for_a_minimum():
    x = np.linspace(300, 340, 12)
    y = hill(x, 1, 320, 90) + np.random.default_rng(0).normal(0, 0.08, 12)
    best = optimize.least_squares(lambda p: y - p[0] / (1 + (p[1] / x) ** p[2]), [1, 320, 90]).x
    assert best[2] * np.log(x.max()) > np.log(np.finfo(float).max)
    with pytest.raises(FitError, match="overflows"):
        fit_curve(hill, x, y, start=[1, 320, 90])


def lagged_weibull(x, lag, scale, shape):
    return 1 - np.exp(-(((x - lag) / scale) ** shape))


def fit_lagged_weibull(seed, **options):
    x = np.geomspace(1, 100, 16)
    y = lagged_weibull(x, 0.5, 3, 2.5) + np.random.default_rng(seed).normal(0, 0.03, 16)
    return fit_curve(lagged_weibull, x, y, start=[0.5, 3, 2.5], **options)


def test_the_edge_of_a_domain_is_no_overflow_though_a_far_tail_underflows():
    assert fit_lagged_weibull(0).confint().loc["lag", "upper"] == pytest.approx(1)


@pytest.mark.parametrize("seed", [3, 8, 13])
def test_an_estimate_on_that_edge_is_right_or_asks_for_bounds(seed):
    bounded = fit_lagged_weibull(seed, bounds={"lag": (None, 1)})
    assert bounded.params["lag"] == 1
    try:
        assert fit_lagged_weibull(seed).estimate == pytest.approx(bounded.estimate, rel=1e-3)
    except FitError as error:
        assert "`bounds`" in str(error) and "overflow" not in str(error)
