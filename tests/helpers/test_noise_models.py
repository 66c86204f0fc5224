"""Counts, correlated noise and errors in x, against statsmodels, iminuit and odrpack."""

import iminuit
import numpy as np
import odrpack
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, special, stats

from helpers import FitError, compare, fit_curve

CUT = stats.chi2.ppf(0.95, 1) / 2
X = np.linspace(0, 10, 40)


def line(x, a, b):
    return a + b * x


def log_linear(x, a, b):
    return np.exp(a + b * x)


def logistic(x, a, b):
    return 1 / (1 + np.exp(-a - b * x))


def spectrum(x, height, centre, width, background):
    return height * np.exp(-0.5 * ((x - centre) / width) ** 2) + background


def decay(x, a, rate):
    return a * np.exp(-rate * x)


def assert_is_glm(fit, y, family, x=X):
    glm = sm.GLM(y, sm.add_constant(x), family).fit(tol=1e-13)
    np.testing.assert_allclose((fit.params - glm.params) / glm.bse, 0, atol=1e-5)
    np.testing.assert_allclose(fit.cov, glm.cov_params(), rtol=1e-4)
    assert (fit.loglik, fit.aic, fit.deviance) == pytest.approx((glm.llf, glm.aic, glm.deviance))
    for b in fit.confint().loc["b"]:
        held = sm.GLM(y, np.ones(len(x)), family, offset=b * x).fit(tol=1e-13)
        assert glm.llf - held.llf == pytest.approx(CUT, abs=1e-5)
    return glm


@pytest.mark.parametrize("start", [None, [0, 0]])
@pytest.mark.parametrize(("level", "unit"), [(-2, 1), (1, 1e-6), (14, 1e6)])
def test_poisson_regression(level, unit, start):
    y = np.random.default_rng(0).poisson(log_linear(X, level, 0.25))
    fit = fit_curve(log_linear, X * unit, y, noise="Poisson ", start=start)
    glm = assert_is_glm(fit, y, sm.families.Poisson(), X * unit)
    assert fit.chi_squared == pytest.approx(glm.pearson_chi2, rel=1e-5)
    np.testing.assert_allclose(
        np.transpose(fit.band(X * unit)), glm.get_prediction().conf_int(), 1e-4
    )


@pytest.mark.parametrize("start", [None, [0, 0]])
@pytest.mark.parametrize("trials", [1, 12, np.arange(1, 41)], ids=["one", "equal", "unequal"])
def test_logistic_regression(trials, start):
    y = np.random.default_rng(0).binomial(trials, logistic(X, -3, 0.7))
    fit = fit_curve(logistic, X, y, noise="binomial", trials=trials, start=start)
    glm = assert_is_glm(fit, np.c_[y, trials - y], sm.families.Binomial())
    assert fit.residuals == pytest.approx(y - trials * glm.mu, abs=1e-5)


@pytest.mark.parametrize("start", [None, [0, 0]])
@pytest.mark.parametrize(
    ("x", "y"), [(X, X > 4), ([0, 0, 1, 1], [1, 0, 1, 1]), ([0, 0, 1, 1], [0, 0, 1, 0]), (X, 0 * X)]
)
def test_separation_has_no_fit(x, y, start):
    with pytest.raises(FitError, match="infinity"):
        fit_curve(logistic, x, y, noise="binomial", trials=1, start=start)


@pytest.mark.parametrize("seed", range(3))
def test_a_peak_in_sparse_counts_matches_minuit(seed):
    x, truth = np.arange(120.0), (9, 70, 4, 0.8)
    y = np.random.default_rng(seed).poisson(spectrum(x, *truth))
    fit = fit_curve(spectrum, x, y, noise="poisson")
    minuit = iminuit.Minuit(lambda p: -2 * stats.poisson.logpmf(y, spectrum(x, *p)).sum(), truth)
    minuit.tol = 1e-5
    minuit.migrad().minos(cl=0.95)
    assert fit.loglik == pytest.approx(-minuit.fval / 2, abs=1e-6)
    errors = [(error.lower, error.upper) for error in minuit.merrors.values()]
    np.testing.assert_allclose(fit.confint().sub(fit.params, axis=0), errors, rtol=0.01)


def test_an_upper_limit_on_a_peak_that_is_not_there():
    x = np.arange(60.0)
    y = np.random.default_rng(3).poisson(3, 60) * (np.abs(x - 30) > 1)
    known = {"fixed": {"centre": 30, "width": 2}, "bounds": {"height": (0, None)}}
    fit = fit_curve(spectrum, x, y, noise="poisson", **known)
    lower, upper = fit.confint().loc["height"]
    held = optimize.minimize_scalar(
        lambda c: -stats.poisson.logpmf(y, spectrum(x, upper, 30, 2, c)).sum(), bounds=(0.1, 9)
    )
    assert fit.params["height"] == lower == 0
    assert fit.loglik + held.fun == pytest.approx(CUT, abs=1e-5)
    area = fit.derived(area=lambda height, width: np.sqrt(2 * np.pi) * height * width)
    assert list(area.confint().loc["area"]) == pytest.approx([0, np.sqrt(8 * np.pi) * upper], 1e-5)
    assert np.isnan(area.stderr["area"])


def test_a_mean_that_would_go_below_zero_is_refused_until_it_is_bounded():
    y = np.random.default_rng(0).poisson(spectrum(X, 30, 5, 0.8, 0))
    with pytest.raises(FitError, match=r"below 0.*bounds"):
        fit_curve(spectrum, X, y, noise="poisson")
    fit = fit_curve(spectrum, X, y, noise="poisson", bounds={"background": (0, None)})
    assert fit.params["background"] == 0
    assert fit.params["centre"] == pytest.approx(np.average(X, weights=y), abs=1e-4)


def test_a_count_where_the_mean_must_be_zero_is_refused():
    with pytest.raises(FitError, match="below 0"):
        fit_curve(lambda x, a: a * x, [0, 1, 2], [1, 3, 5], noise="poisson")


def test_a_stray_count_far_out_in_a_tail():
    y = np.r_[[0] * 6, 3, 40, 90, 35, 2, [0] * 14, 1, [0] * 14]
    fit = fit_curve(spectrum, X, y, noise="poisson", fixed={"background": 0})
    mean = np.average(X, weights=y)
    expected = mean, np.average((X - mean) ** 2, weights=y) ** 0.5
    assert fit.estimate[1:] == pytest.approx(expected, rel=1e-5)


def test_a_profile_follows_the_edge_where_a_mean_reaches_zero():
    y = np.random.default_rng(2).poisson(line(X, 0.4, 0.3)) * (X > 0.3)
    fit = fit_curve(line, X, y, noise="poisson")
    for b in fit.confint().loc["b"]:
        best = stats.poisson.logpmf(y, line(X, np.linspace(0, 3, 3001)[:, None], b)).sum(1).max()
        assert fit.loglik - best == pytest.approx(CUT, abs=2e-3)


YCOV = 0.04 * 0.8 ** np.abs(np.subtract.outer(np.arange(40), np.arange(40)))
CORRELATED = np.random.default_rng(0).multivariate_normal(0 * X, YCOV, method="cholesky")


def test_correlated_noise_is_generalised_least_squares():
    y = line(X, 1, 0.5) + CORRELATED
    fit = fit_curve(line, X, y, ycov=YCOV)
    gls = sm.GLS(y, sm.add_constant(X), YCOV).fit(cov_type="fixed scale")
    np.testing.assert_allclose(fit.confint(), gls.conf_int(), rtol=1e-6)
    np.testing.assert_allclose(fit.residuals, gls.resid, atol=1e-8)
    assert fit.chi_squared == pytest.approx(gls.ssr)
    assert fit.loglik == pytest.approx(stats.multivariate_normal(gls.fittedvalues, YCOV).logpdf(y))
    half = stats.norm.ppf(0.975) * gls.bse[0]
    assert np.ravel(fit.band([0])) == pytest.approx(gls.params[0] + np.array([-half, half]))


@pytest.mark.parametrize("unit", [1, 1e-9])
def test_a_curve_with_correlated_noise_matches_scipy(unit):
    y = decay(X, 5, 0.4) + CORRELATED
    expected, cov = optimize.curve_fit(decay, X, y, [5, 0.4], YCOV, True, ftol=1e-14)
    fit = fit_curve(decay, X, y * unit, ycov=YCOV * unit**2)
    np.testing.assert_allclose(fit.params / [unit, 1], expected, rtol=1e-6)
    np.testing.assert_allclose(fit.stderr / [unit, 1], np.sqrt(np.diag(cov)), rtol=1e-5)


def test_a_labelled_covariance_follows_the_rows():
    table = pd.DataFrame({"x": X, "y": line(X, 1, 0.5) + CORRELATED})
    mixed = table.iloc[np.random.default_rng(0).permutation(40)]
    fit = fit_curve(line, mixed["x"], mixed["y"], ycov=pd.DataFrame(YCOV))
    assert fit.estimate == pytest.approx(fit_curve(line, X, table["y"], ycov=YCOV).estimate)


def with_errors_in_both(model, truth):
    rng = np.random.default_rng(1)
    xerr, yerr = rng.uniform(0.05, 0.3, 40), rng.uniform(0.05, 0.2, 40)
    return rng.normal(X, xerr), rng.normal(model(X, *truth), yerr), xerr, yerr


def odr(model, x, y, xerr, yerr, start, **options):
    weights = {"weight_x": xerr**-2, "weight_y": yerr**-2, "sstol": 1e-14, "partol": 1e-14}
    options |= {"diff_scheme": "central", "maxit": 500}
    return odrpack.odr_fit(
        lambda x, p: model(x, *p), x, y, np.array(start, float), **weights, **options
    )


@pytest.mark.parametrize("unit", [1, 1e7])
@pytest.mark.parametrize(
    ("model", "truth", "powers"),
    [(line, (1, 2), (0, -1)), (decay, (9, 0.4), (0, -1)), (spectrum, (5, 5, 1.5, 1), (0, 1, 1, 0))],
)
def test_errors_in_x_match_odrpack(model, truth, powers, unit):
    x, y, xerr, yerr = with_errors_in_both(model, truth)
    fit, units = (
        fit_curve(model, x * unit, y, xerr=xerr * unit, yerr=yerr),
        unit ** np.array(powers, float),
    )
    expected = odr(model, x, y, xerr, yerr, truth)
    np.testing.assert_allclose(fit.params / units, expected.beta, rtol=1e-5)
    np.testing.assert_allclose(fit.stderr / units, np.sqrt(np.diag(expected.cov_beta)), rtol=1e-3)
    assert fit.chi_squared == pytest.approx(expected.sum_square)
    for end in fit.confint().iloc[1] / units[1]:
        start, held = np.where(np.arange(len(truth)) == 1, end, truth), np.arange(len(truth)) == 1
        refit = odr(model, x, y, xerr, yerr, start, fix_beta=held)
        assert refit.sum_square - fit.chi_squared == pytest.approx(2 * CUT, abs=1e-4)


def test_a_line_with_errors_in_both_does_not_depend_on_which_is_called_x():
    x, y, xerr, yerr = with_errors_in_both(line, (1, 0.1))
    forward = fit_curve(line, x, y, xerr=xerr, yerr=yerr)
    backward = fit_curve(line, y, x, xerr=yerr, yerr=xerr)
    np.testing.assert_allclose(
        forward.confint().loc["b"], 1 / backward.confint().loc["b"][::-1], 1e-5
    )


def test_long_unequal_errors_in_x_give_the_lowest_of_several_minima():
    slopes = np.tan(np.linspace(-1.57, 1.57, 4001))[:, None]
    for seed in range(25):
        rng = np.random.default_rng(seed)
        true, (xerr, yerr) = rng.normal(size=20), 0.7 * np.exp(1.5 * rng.normal(size=(2, 20)))
        x, y = rng.normal(true, xerr), rng.normal(true, yerr)
        weights, misses = 1 / (yerr**2 + (slopes * xerr) ** 2), y - slopes * x
        misses -= np.average(misses, axis=1, weights=weights)[:, None]
        least = np.sum(weights * misses**2, axis=1).min()
        assert fit_curve(line, x, y, xerr=xerr, yerr=yerr).chi_squared <= least + 1e-6


def test_errors_of_zero_in_x_change_nothing():
    x, y, _, yerr = with_errors_in_both(decay, (9, 0.4))
    table = compare(
        a=fit_curve(decay, x, y, xerr=0, yerr=yerr), b=fit_curve(decay, x, y, yerr=yerr)
    )
    assert table["delta_aic"].max() < 1e-8


def test_fits_with_and_without_errors_in_x_cannot_be_compared():
    x, y, xerr, yerr = with_errors_in_both(line, (1, 2))
    with pytest.raises(FitError, match="different observations"):
        compare(a=fit_curve(line, x, y, xerr=xerr, yerr=yerr), b=fit_curve(line, x, y, yerr=yerr))


def test_a_prediction_band_for_counts_holds_their_quantiles():
    y = np.random.default_rng(0).poisson(np.full(4000, 6.0))
    fit = fit_curve(lambda x, c: c + 0 * x, np.arange(4000), y, noise="poisson")
    assert np.ravel(fit.band([1], "prediction")) == pytest.approx(
        stats.poisson.interval(0.95, 6), abs=0.01
    )
    fit = fit_curve(lambda x, c: special.expit(c), np.arange(4000), y, noise="binomial", trials=30)
    expected = np.divide(stats.binom.interval(0.95, 30, 0.2), 30)
    assert np.ravel(fit.band([1], "prediction")) == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, -1, 2], {"noise": "poisson"}, "value -1.*whole numbers"),
        ([1, 0.5, 2], {"noise": "poisson"}, "value 0.5.*not rates"),
        ([1, 2, 2], {"noise": "poison"}, "Did you mean 'poisson'"),
        ([1, 2, 2], {"noise": "poisson", "yerr": 1}, "yerr has no meaning"),
        ([1, 2, 2], {"noise": "poisson", "xerr": 1}, "xerr has no meaning"),
        ([1, 2, 2], {"trials": 5}, "trials has no meaning"),
        ([1, 2, 2], {"noise": "binomial"}, "needs `trials`"),
        ([1, 6, 2], {"noise": "binomial", "trials": 5}, "more successes than trials in row 1"),
        ([1, 2, 2], {"noise": "binomial", "trials": 2.5}, "trials has the value 2.5"),
        ([1, 2, 2], {"ycov": np.eye(2)}, r"shape \(2, 2\)"),
        ([1, 2, 2], {"ycov": [1, 1, 1]}, "yerr"),
        ([1, 2, 2], {"ycov": np.ones((3, 3))}, "no covariance.*diagonal"),
        ([1, 2, 2], {"ycov": 2 - np.eye(3)}, "no covariance.*0 or less"),
        ([1, 2, 2], {"ycov": np.tri(3)}, "not symmetric"),
        ([1, 2, 2], {"ycov": -np.eye(3)}, "not positive"),
        ([1, 2, 2], {"ycov": np.eye(3) * np.nan}, "ycov has missing"),
        ([1, 2, 2], {"ycov": np.eye(3), "yerr": 1}, "cannot be combined"),
        ([1, 2, 2], {"xerr": 1}, "needs.*yerr"),
        ([1, 2, 2], {"xerr": -1, "yerr": 1}, "cannot be negative"),
    ],
)
def test_bad_noise_names_its_cause(y, options, message):
    with pytest.raises(FitError, match=message):
        fit_curve(line, [1, 2, 3], y, **options)


def test_errors_in_x_need_a_curve_on_both_sides_of_each_x():
    with pytest.raises(FitError, match="both sides of x = 0"):
        fit_curve(lambda x, a: a * np.sqrt(x), X, np.sqrt(X) + CORRELATED, xerr=0.1, yerr=0.2)


def test_errors_in_x_need_a_model_that_takes_each_x_alone():
    with pytest.raises(FitError, match="depends on that x alone"):
        fit_curve(lambda x, a, b: a + b * (x - x.mean()), X, X + CORRELATED, xerr=0.1, yerr=0.1)


@pytest.mark.parametrize("seed", [7, 13, 88])
def test_errors_in_x_when_a_point_is_nearest_to_a_corner(seed):
    def stick(x, a, b, c, k):
        return a + b * x + c * np.maximum(x - k, 0)

    def chi_squared(params):
        """Each point's distance to the nearer of the two half-lines, in closed form."""
        (_, b, c, k), corner = params, stick(params[3], *params)
        dx, dy, slopes = (x - k) / 0.25, (y - corner) / 0.4, np.array([[b], [b + c]]) * 0.25 / 0.4
        feet = np.clip((dx + slopes * dy) / (1 + slopes**2), [[-np.inf], [0]], [[0], [np.inf]])
        return ((dx - feet) ** 2 + (dy - slopes * feet) ** 2).min(axis=0).sum()

    rng, true_x = np.random.default_rng(seed), np.linspace(0, 14, 20)
    y = stick(true_x, 1, 0.2, 1, 7.3) + rng.normal(0, 0.4, 20)
    x = true_x + rng.normal(0, 0.25, 20)
    best = optimize.minimize(chi_squared, [1, 0.2, 1, 7], method="Nelder-Mead", tol=1e-8)

    fit = fit_curve(stick, x, y, xerr=0.25, yerr=0.4)
    assert fit.chi_squared == pytest.approx(best.fun, abs=2e-3)
    assert chi_squared(fit.estimate) == pytest.approx(best.fun, abs=2e-3)


@pytest.mark.parametrize(
    "y",
    [
        [0, 0, 0, 2, 5, 5, 1, 0, 0, 5, 4, 5, 0, 0, 3, 5, 5, 5],
        [0, 1, 2, 3, 5, 4, 0, 0, 0, 5, 5, 5, 0, 0, 5, 5, 5, 5],
    ],
)
def test_a_group_that_is_separated_alone_borrows_the_shared_slope(y):
    x, groups, y = np.tile(np.linspace(-2, 2, 6), 3), np.repeat(range(3), 6), np.array(y)
    fit = fit_curve(logistic, x, y, noise="binomial", trials=5, groups=groups, separate="a")
    glm = sm.GLM(np.c_[y, 5 - y], np.c_[np.eye(3)[groups], x], sm.families.Binomial()).fit()
    assert fit.estimate == pytest.approx(glm.params, abs=1e-4)


@pytest.mark.parametrize(
    "first",
    [
        [0, 4, 3, 6, 10],
        [1, 1, 5, 7, 9],
        [0, 1, 4, 9, 8],
        *(
            np.random.default_rng(seed).binomial(10, special.expit(1.3 * np.arange(-2, 3)))
            for seed in range(22, 27)
        ),
    ],
)
def test_but_has_no_slope_of_its_own(first):
    with pytest.raises(FitError, match="infinity"):
        fit_curve(
            lambda x, m, b: special.expit(b * (x - m)),
            np.tile(np.arange(1.0, 6), 2),
            [*first, 0, 0, 10, 10, 10],
            noise="binomial",
            trials=10,
            groups=np.repeat(["a", "b"], 5),
            separate="b",
        )


def test_a_weak_group_in_correlated_noise_is_not_left_on_a_plateau():
    def curves(_, first, second, rate):
        return np.exp(np.repeat([first, second], 12) - rate * x)

    x, rows = np.tile(np.linspace(0, 10, 12), 2), np.arange(24)
    ycov = 0.8 ** abs(rows[:, None] - rows)
    y = curves(x, 3, 0, 0.5) + np.linalg.cholesky(ycov) @ np.random.default_rng(27).normal(size=24)
    fit = fit_curve(log_linear, x, y, ycov=ycov, groups=rows // 12, separate="a")
    expected = optimize.curve_fit(curves, x, y, [3, 0, 0.5], sigma=ycov)[0] * [1, 1, -1]
    assert (fit.estimate, fit.notes) == (pytest.approx(expected, abs=1e-2), ())
