"""`maximize` at the edges of what is possible, and on L given for log L."""

import math

import numpy as np
import pytest
from numpy import log as natural
from scipy import optimize, special, stats

from helpers import FitError, maximize

CUT = stats.chi2.ppf(0.95, 1) / 2
UNIT = np.random.default_rng(0).uniform(0, 1, 20)


@pytest.mark.parametrize("bounds", [(0, 1), (0.01, 0.99), (0.25, 0.45), (None, None), (-1, 2)])
@pytest.mark.parametrize(("k", "n"), [(3, 10), (1, 2), (1, 10)])
def test_l_is_refused_though_its_code_takes_a_logarithm(k, n, bounds):
    ways = [n + 1, k + 1, n - k + 1]
    for likelihood in (
        lambda p: np.exp(stats.binom.logpmf(k, n, p)),
        lambda p: np.exp(special.gammaln(ways) @ [1, -1, -1]) * p**k * (1 - p) ** (n - k),
        lambda p: np.exp(k * np.log(p) + (n - k) * np.log(1 - p)),
    ):
        with pytest.raises(FitError, match="L, not log L"):
            maximize(likelihood, start=[0.4], bounds={"p": bounds})


@pytest.mark.parametrize(
    "likelihood",
    [
        lambda a: stats.uniform.pdf(UNIT / 5, 0, a).prod(),
        lambda a: stats.uniform.pdf(UNIT * 1.9, 0, a).prod(),
        lambda a: np.prod(a * (2 + UNIT) ** (-a - 1)),
    ],
)
def test_l_is_named_where_it_cannot_be_climbed(likelihood):
    with pytest.raises(FitError, match="L, not log L"):
        maximize(likelihood, start=[2])


def linkage(k, n):
    """Haldane's log-likelihood ratio, which fades to 0 at great distances."""
    return lambda a: (n - k) * np.log1p(np.exp(-2 * a)) + k * np.log1p(-np.exp(-2 * a))


@pytest.mark.parametrize(
    ("loglik", "bounds", "best"),
    [
        (linkage(2, 20), (0, None), -np.log(0.8) / 2),
        (linkage(2, 200), (0, None), -np.log(0.98) / 2),
        (linkage(8, 20), (0, None), -np.log(0.2) / 2),
        (lambda a: 22 - ((a - 0.98) / 0.01) ** 2 / 2, (0.94, 1.02), 0.98),
        (lambda a: 10 * natural(100 * a) - 12 * a, (0.5, 2), 10 / 12),
        (lambda a: stats.uniform.logpdf(UNIT, 0, a).sum(), (None, None), UNIT.max()),
    ],
)
def test_a_log_l_with_a_positive_peak_is_fitted(loglik, bounds, best):
    assert maximize(loglik, start=[1], bounds={"a": bounds}).params["a"] == pytest.approx(best)


@pytest.mark.parametrize("start", [3, 10])
@pytest.mark.parametrize(
    "loglik",
    [
        lambda b: -20 * np.log(b) if b >= 7 * UNIT.max() else -1e10,
        lambda b: np.log((b >= 7 * UNIT) / b + 1e-300).sum(),
        lambda b: np.log((b >= 7 * UNIT) / b + 1e-12).sum(),
    ],
)
def test_a_finite_penalty_is_an_edge(loglik, start):
    fit, best = maximize(loglik, start=[start]), 7 * UNIT.max()
    assert fit.params["b"] == pytest.approx(best)
    assert list(fit.confint().loc["b"]) == pytest.approx([best, best * np.exp(CUT / 20)])


@pytest.mark.parametrize(("n", "penalty"), [(50, -np.inf), (200, -1e10)])
def test_a_line_with_uniform_noise_matches_linear_programs(n, penalty):
    x, ones = np.linspace(0, 10, n), np.ones(n)
    y = 1 + x / 2 + np.random.default_rng(1).uniform(-0.5, 0.5, n)
    rows = np.r_[np.c_[ones, x, -ones], np.c_[-ones, -x, -ones]]

    def least(cost, widest=None):
        bounds = [(None, None), (None, None), (0, widest)]
        return optimize.linprog(cost, rows, np.r_[y, -y], bounds=bounds).fun

    def loglik(a, b, h):
        return -n * np.log(2 * h) if np.abs(y - a - b * x).max() <= h else penalty

    widest = least([0, 0, 1]) * np.exp(CUT / n)
    ends = [[least(axis, widest), -least(-axis, widest)] for axis in np.r_[np.eye(3), [[1, 5, 0]]]]
    fit = maximize(loglik, start=[1, 0.5, 2])
    middle = fit.derived(middle=lambda a, b: a + 5 * b)
    np.testing.assert_allclose(np.r_[fit.confint(), middle.confint()], ends, atol=1e-5)


@pytest.mark.parametrize("rates", [(2, 1), (4, 0.7)])
@pytest.mark.parametrize("seed", range(3))
def test_a_change_of_rate_among_event_times_is_refused_as_a_sawtooth(rates, seed):
    rng = np.random.default_rng(seed)
    times = np.r_[rng.uniform(0, 40, 40 * rates[0]), rng.uniform(40, 110, int(70 * rates[1]))]

    def loglik(at, a, b):
        early = np.sum(times < at)
        return early * np.log(a) + (len(times) - early) * np.log(b) - a * at - b * (110 - at)

    with pytest.raises(FitError, match="jumps as at changes and slopes in between"):
        maximize(loglik, start=[45, *rates], bounds={"at": (5, 105)})


@pytest.mark.parametrize(
    "loglik",
    [
        lambda p: np.log10(stats.binom.pmf(3, 10, p)),
        lambda p: 3 * math.log10(p) + 7 * math.log10(1 - p),
        lambda p: np.log2(stats.bernoulli.pmf([0, 1, 0], p)).sum(),
    ],
)
def test_a_logarithm_to_another_base_is_refused(loglik):
    with pytest.raises(FitError, match="natural logarithm"):
        maximize(loglik, start=[0.5], bounds={"p": (0, 1)})
    assert np.log10(100) == math.log10(100) == 2


def test_data_may_be_on_a_scale_of_log10():
    y = np.array([12.0, 30, 8, 55])
    for loglik in (
        lambda m: -np.sum((np.log10(y) - np.log10(m)) ** 2) / 2,
        lambda m: np.log(10) * np.log10(stats.norm.pdf(np.log10(y / m))).sum(),
    ):
        assert maximize(loglik, start=[10]).estimate == pytest.approx([stats.gmean(y)], rel=1e-5)
    fit = maximize(lambda scale: stats.expon.logpdf(np.log10(y), scale=scale).sum(), start=[1])
    assert fit.estimate == pytest.approx([np.log10(y).mean()])


@pytest.mark.parametrize("unit", [1e-4, 0.01, 1, 2, 4, 10, 33, 1e5])
def test_a_gamma_with_no_bounds_does_not_leap_to_negative_shapes(unit):
    y = np.random.default_rng(1).gamma(3, unit, 15)

    def loglik(shape, scale):
        terms = (shape - 1) * np.log(y) - y / scale - shape * np.log(scale)
        return np.sum(terms - special.gammaln(shape))

    shape, _, scale = stats.gamma.fit(y, floc=0)
    fit = maximize(loglik, start={"shape": 1, "scale": 1})
    bounded = maximize(loglik, start=[shape, scale], bounds=dict.fromkeys(fit.names, (0, None)))
    assert fit.estimate == pytest.approx([shape, scale], rel=1e-5)
    assert fit.confint().to_numpy() == pytest.approx(bounded.confint().to_numpy(), rel=1e-4)


def test_a_peak_that_is_all_but_level_on_one_side_is_not_taken_for_noise():
    y, gammaln = np.array([5, 3, 7, 5, 2, 1, 6, 2]), special.gammaln

    def loglik(mean, size):
        ways = gammaln(y + size) - gammaln(size) - gammaln(y + 1)
        return np.sum(ways + size * np.log(size / (size + mean)) + y * np.log(mean / (size + mean)))

    best = optimize.minimize_scalar(lambda size: -loglik(y.mean(), size), bounds=(1, 500))
    fit = maximize(loglik, start=[1, 1], bounds={"mean": (0, None), "size": (0, None)})
    assert fit.estimate == pytest.approx([y.mean(), best.x], rel=1e-3)
    assert fit.confint().loc["size", "upper"] == np.inf


@pytest.mark.parametrize("bounds", [None, {"background": (0, None)}])
def test_a_signal_may_pass_0_though_it_cannot_while_the_background_is_0(bounds):
    def loglik(signal, background):
        if background < 0:
            return -np.inf
        return stats.poisson.logpmf([3, 0], [signal + background, background / 2]).sum()

    ends = maximize(loglik, start=[1, 1], bounds=bounds).confint()
    assert ends.loc["signal", "lower"] == pytest.approx(2 * (3 * np.log(1.5) - CUT), rel=1e-3)
    assert ends.loc["background", "upper"] == pytest.approx(2 * CUT, rel=1e-3)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_ridge_may_pass_through_the_pole_of_a_ratio(seed):
    x = np.linspace(0, 10, 12)
    y = 0.3 - 0.8 * x + np.random.default_rng(seed).normal(0, 1, 12)
    (_, intercept), covariance = np.polyfit(x, y, 1, cov="unscaled")
    half = np.sqrt(2 * CUT * covariance[1, 1])
    fit = maximize(lambda a, zero: stats.norm.logpdf(y, a * (1 - x / zero)).sum(), start=[1, 1])
    assert fit.confint().loc["a"].tolist() == pytest.approx(
        intercept + np.array([-half, half]), 1e-3
    )


def test_level_ground_beyond_a_plunge_is_no_reason_for_a_bound():
    x = np.linspace(0.5, 5, 8)
    y = np.array([0.879, -0.447, 0.287, 1.404, 0.199, 0.092, -0.263, 0.54])
    fit = maximize(lambda a, b: -4 * np.log(np.sum((y - a * (1 + x / b)) ** 2)), start=[1, -20])
    assert fit.confint().loc["b"].tolist() == [-np.inf, np.inf]


def test_a_complex_log_likelihood_is_told_so():
    with pytest.raises(FitError, match="returns complex numbers"):
        maximize(lambda a: -((a - 1j) * np.conj(a - 1j)), start=[1])


@pytest.mark.parametrize(("seed", "size", "shape"), [(4, 3, 1), (8, 3, 4), (10, 10, 1)])
def test_a_gamma_with_no_bounds_keeps_to_positive_shapes(seed, size, shape):
    y = np.random.default_rng(seed).gamma(shape, 2, size)

    def loglik(a, scale):
        return np.sum((a - 1) * np.log(y) - y / scale - special.gammaln(a) - a * np.log(scale))

    fit = maximize(loglik, start=[1, 1])
    for end in fit.confint().loc["a"]:
        assert fit.loglik - loglik(end, y.mean() / end) == pytest.approx(1.9207, abs=1e-3)


def test_a_parameter_that_ran_off_early_is_brought_back():
    def bump(x, a, at, width):
        return 1 + a * np.exp(-0.5 * ((x - at) / width) ** 2)

    rng, x = np.random.default_rng(9), np.linspace(0.3, 10, 20)
    y = rng.normal(bump(x, 10, 4, 2), 0.5)
    fit = maximize(
        lambda a, at, width: -2 * np.sum((y - bump(x, a, at, width)) ** 2),
        start=[0.7, 9.0, 0.2],
        bounds=dict.fromkeys(["a", "at", "width"], (0, None)),
    )
    assert fit.estimate == pytest.approx(optimize.curve_fit(bump, x, y, [10, 4, 2])[0], rel=1e-4)


def test_a_signal_that_starts_at_nothing_is_sought_at_other_lengths():
    x, y = np.linspace(0, 10, 30), np.random.default_rng(14).normal(1, 0.5, 30)
    fit = maximize(
        lambda a, tau, c: -2 * np.sum((y - c - a * np.exp(-x / tau)) ** 2),
        start=[0, 5, 1],
        bounds={"a": (0, None), "tau": (0.2, 9)},
    )
    designs = (np.c_[np.exp(-x / tau), np.ones(30)] for tau in np.linspace(0.2, 9, 45))
    assert fit.loglik == pytest.approx(-2 * min(optimize.nnls(d, y)[1] for d in designs) ** 2)
