"""A CurveFit's errors, intervals and bands agree with statsmodels and with their definitions."""

import dataclasses

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from helpers import FitError, fit_curve

X = np.arange(1.0, 9)
NOISE = np.random.default_rng(0).normal(size=8)
Y = 2 * X + 1 + NOISE


def line(x, a, b):
    return a * x + b


def design(x):
    return np.vander(x, 2)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999])
def test_a_line_matches_ordinary_least_squares(level):
    fit, ols = fit_curve(line, X, Y), sm.OLS(Y, design(X)).fit()
    np.testing.assert_allclose(fit.cov, ols.cov_params(), rtol=1e-9)
    np.testing.assert_allclose(fit.residuals, ols.resid, rtol=1e-9)
    assert (fit.loglik, fit.r_squared, fit.rss) == pytest.approx((ols.llf, ols.rsquared, ols.ssr))
    assert fit.aic == pytest.approx(ols.aic + 2)  # the noise counts as a parameter
    assert (fit.dof, fit.chi_squared) == (6, None)
    for method in ("profile", "wald"):
        np.testing.assert_allclose(fit.confint(level, method), ols.conf_int(1 - level), rtol=1e-6)
    new = np.array([-5.0, 0, 4.5, 30])
    for kind in ("confidence", "prediction"):
        expected = ols.get_prediction(design(new)).conf_int(kind == "prediction", 1 - level)
        np.testing.assert_allclose(np.transpose(fit.band(new, kind, level)), expected, rtol=1e-8)


def test_error_bars_are_known_standard_deviations():
    x = np.arange(6)
    fit = fit_curve(line, x, 2 * x + 1 + 0.1 * NOISE[:6], yerr=0.5)
    assert fit.stderr["a"] == pytest.approx(0.119523, abs=1e-6)


def test_unequal_error_bars_match_weighted_least_squares():
    yerr = X / 4
    fit = fit_curve(line, X, Y, yerr=yerr)
    wls = sm.WLS(Y, design(X), weights=yerr**-2).fit(cov_type="fixed scale")
    np.testing.assert_allclose(fit.confint(), wls.conf_int(), rtol=1e-6)
    assert fit.chi_squared == pytest.approx(wls.ssr)
    assert fit.rss == pytest.approx(np.sum(wls.resid**2))
    assert fit.aic == pytest.approx(4 - 2 * stats.norm.logpdf(Y, wls.fittedvalues, yerr).sum())
    variance = np.diag(design(X) @ wls.cov_params() @ design(X).T) + yerr**2
    expected = wls.fittedvalues + stats.norm.ppf(0.975) * np.sqrt(variance)
    assert fit.band(X, "prediction")[1] == pytest.approx(expected)


def test_r_squared_can_be_negative():
    fit = fit_curve(lambda x, a: a * x, X, 20 + 0.3 * X + 0.2 * NOISE)
    assert fit.r_squared == pytest.approx(-142.54, abs=0.005)


@pytest.mark.parametrize(
    ("model", "truth", "sd"),
    [
        (lambda x, a, b: a * np.exp(-b * x), (9, 0.5), 0.4),
        (lambda x, a, b, c: a * np.exp(-b * x) + c, (9, 0.5, 1), 0.3),
        (lambda x, a, b, c: a / (1 + b * np.exp(-c * x)), (9, 1e4, 2), 0.3),
    ],
)
def test_profile_intervals_end_where_the_f_test_rejects(model, truth, sd):
    y = model(X, *truth) + sd * NOISE
    fit = fit_curve(model, X, y)
    limit = fit.rss * (1 + stats.f.ppf(0.95, 1, fit.dof) / fit.dof)
    for i, ends in enumerate(fit.confint().to_numpy()):
        for end in ends:
            refit = optimize.least_squares(
                lambda others, i=i, end=end: y - model(X, *np.insert(others, i, end)),
                np.delete(fit.estimate, i),
                x_scale="jac",
                ftol=1e-12,
            )
            assert 2 * refit.cost == pytest.approx(limit, rel=1e-4)


def test_an_interval_is_unbounded_when_the_data_set_no_limit():
    fit = fit_curve(lambda x, a, b: a * x / (b + x), X, 60 * X / (60 + X) + 0.8 * NOISE[::-1])
    line_rss = np.linalg.lstsq(X[:, None], fit.y)[1][0]
    assert line_rss < fit.rss * (1 + stats.f.ppf(0.95, 1, 6) / 6)
    assert list(fit.confint()["upper"]) == [np.inf, np.inf]


def test_an_estimate_on_a_bound_says_so():
    fit = fit_curve(line, X, Y - 1.5, bounds={"b": (0, None)}, yerr=1)
    assert fit.estimate == pytest.approx([X @ fit.y / (X @ X), 0])
    assert np.isnan(fit.stderr["b"])
    assert "b is on the boundary" in repr(fit)
    lower, upper = fit.confint().loc["b"]
    chi_squared = np.linalg.lstsq(X[:, None], fit.y - upper)[1][0]
    assert lower == 0
    assert chi_squared - fit.chi_squared == pytest.approx(stats.chi2.ppf(0.95, 1), rel=1e-5)


def test_exact_data():
    fit = fit_curve(lambda x, a, b: a * np.exp(-b * x), X, 3 * np.exp(-0.7 * X))
    assert fit.estimate == pytest.approx([3, 0.7], rel=1e-12)
    assert (list(fit.stderr), fit.loglik) == ([0, 0], np.inf)
    assert fit.confint()["upper"].tolist() == fit.params.tolist()
    assert "every point" in repr(fit)


def test_all_zero_data():
    assert list(fit_curve(line, X, 0 * X).params) == [0, 0]


def test_as_many_parameters_as_points():
    fit = fit_curve(line, [0, 1], [1, 3])
    assert fit.estimate == pytest.approx([2, 1])
    assert list(fit.confint().loc["a"]) == [-np.inf, np.inf]
    assert "cannot be estimated" in fit.notes[0]
    assert fit_curve(line, [0, 1], [1, 3], yerr=1).stderr["a"] == pytest.approx(2**0.5)


def test_a_band_is_blank_only_where_the_curve_is():
    lower, upper = fit_curve(lambda x, a: a * np.sqrt(x), X, Y).band([-1, 4])
    assert np.isnan(lower[0])
    assert lower[1] < upper[1]


@pytest.mark.parametrize(
    ("options", "message"), [({"kind": "predict"}, "'prediction'"), ({"level": 95}, "0.95")]
)
def test_bad_band_options(options, message):
    with pytest.raises(FitError, match=message):
        fit_curve(line, X, Y).band(X, **options)


def test_a_fit_cannot_be_changed():
    x = X.copy()
    fit = fit_curve(line, x, Y)
    x[0] = fit.residuals[0] = 99
    assert fit.x[0] == 1
    assert fit.residuals[0] != 99
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.y = x


@pytest.mark.parametrize("start", [None, {"edge": 4.5}, {"edge": 5}])
def test_a_jump_has_an_interval_but_no_standard_error(start):
    y = (X > 4) + 0.05 * NOISE
    fit = fit_curve(lambda x, a, b, edge: np.where(x < edge, a, b), X, y, start=start)
    assert fit.estimate[:2] == pytest.approx([fit.y[:4].mean(), fit.y[4:].mean()])
    assert fit.stderr["edge"] == np.inf
    assert list(fit.confint().loc["edge"]) == pytest.approx([4, 5])
    assert "jumps as edge" in fit.notes[0]


def rss_limit(fit):
    return fit.rss * (1 + stats.t.ppf(0.975, fit.dof) ** 2 / fit.dof)


def test_a_first_step_across_a_pole_does_not_collapse_the_interval():
    x, y = np.array([0.02, 0.02, 0.06, 0.06]), np.array([76, 47, 97, 107])
    fit = fit_curve(lambda x, top, half: top * x / (half + x), x, y)
    lower, upper = fit.confint().loc["top"]
    halves = np.linspace(-0.019, 0.1, 200_001)[:, None]
    least = np.sum((y - lower * x / (halves + x)) ** 2, axis=1).min()
    assert least == pytest.approx(rss_limit(fit), rel=1e-5)
    assert upper == np.inf


@pytest.mark.parametrize("seed", [0, 2, 5, 8, 12, 20, 21])
def test_a_rise_that_may_never_level_off_has_no_upper_limit(seed):
    """A logistic whose midpoint recedes becomes an exponential, so that is the profile's limit."""

    def logistic(x, top, middle, rate):
        return top / (1 + np.exp(-rate * (x - middle)))

    random = np.random.RandomState(seed)
    x = np.linspace(0, 5, 5 + seed % 4)
    y = logistic(x, 10, 3, 1.5) + random.normal(0, 0.6, len(x))
    fit = fit_curve(logistic, x, y, start=[10, 3, 1.5])
    shapes = np.exp(np.linspace(0, 3, 3001)[:, None] * x)
    limit = np.min(y @ y - (shapes @ y) ** 2 / np.sum(shapes**2, axis=1))
    unlimited = np.isinf(fit.confint().loc[["top", "middle"], "upper"])
    assert list(unlimited) == [limit < rss_limit(fit)] * 2


def test_a_band_covers_the_curve_beside_a_corner():
    def plateau(x, corner, a, b):
        return a + b * np.minimum(x, corner)

    x, truth, hits = np.arange(0, 241, 20.0), [130, 4, 0.03], 0
    for rng in map(np.random.default_rng, range(200)):
        fit = fit_curve(plateau, x, plateau(x, *truth) + rng.normal(0, 0.4, 13), start=truth)
        lower, upper = fit.band([120])
        hits += lower[0] <= plateau(120, *truth) <= upper[0]
    assert hits >= 184


def test_the_band_of_a_corner_that_may_be_anywhere_stays_by_the_data():
    def stick(x, a, b, c, corner):
        return np.where(x < corner, a + b * x, a + b * corner + c * (x - corner))

    x = np.linspace(0, 10, 21)
    y = stick(x, 1, 0.2, 0.8, 5) + np.random.default_rng(128).normal(0, 0.7, 21)
    assert np.abs(np.array(fit_curve(stick, x, y).band(x)) - y).max() < 4 * 0.7


def test_exact_data_have_no_profile_until_they_have_error_bars():
    x = np.arange(6.0)
    with pytest.raises(FitError, match="yerr"):
        fit_curve(lambda x, a, b: a + b * x, x, 1 + 2 * x).profile("a")
    fit = fit_curve(lambda x, a: a + 2 * x, x, 1 + 2 * x, yerr=1)
    assert fit.profile("a", [0, 2]).loglik == pytest.approx([fit.loglik - 3] * 2)
