"""Values within the cut that lie far from the estimate, or behind lower ground."""

import math

import numpy as np
import pytest
from scipy import optimize, special, stats

from helpers import fit_curve, fit_distribution, maximize

CUT = stats.chi2.ppf(0.95, 1) / 2


# With 500 points, log L is as low as that of a product that all but underflows.
@pytest.mark.parametrize(("seed", "n"), [(19, 100), (1, 100), (4, 100), (10, 100), (0, 800)])
def test_a_change_point_finds_its_narrow_steps(seed, n):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0, 100, n))
    y = rng.normal(0, np.where(x < 40, 1, 2))

    def loglik(at, before, after):
        sd = np.where(x < at, before, after)
        return np.sum(-np.log(sd) - y**2 / sd**2 / 2)

    profile = np.array(
        [loglik(x[j], np.mean(y[:j] ** 2) ** 0.5, np.mean(y[j:] ** 2) ** 0.5) for j in range(1, n)]
    )
    within = np.flatnonzero(profile > profile.max() - CUT)
    fit = maximize(loglik, start=[50.5, 1, 2], bounds={"at": (x[1], x[-2])})
    assert fit.loglik == pytest.approx(profile.max(), abs=1e-6)
    assert fit.confint().loc["at"].tolist() == pytest.approx([x[within[0]], x[within[-1] + 1]])


@pytest.mark.parametrize(("seed", "n"), [(5, 30), (6, 30), (8, 30), (9, 30), (10, 30), (6, 60)])
def test_a_change_point_is_followed_past_a_probability_estimated_at_0_or_1(seed, n):
    x = np.arange(n)
    y = 1.0 * (np.random.default_rng(seed).random(n) < np.where(x < n // 3, 0.2, 0.7))

    def loglik(k, a, b):
        p = np.where(x < k, a, b)
        return np.sum(special.xlogy(y, p) + special.xlogy(1 - y, 1 - p))

    profile = np.array([loglik(k, y[:k].mean(), y[k:].mean()) for k in range(1, n)])
    within = np.flatnonzero(profile > profile.max() - CUT)
    bounds = {"k": (0, n - 1), "a": (0, 1), "b": (0, 1)}
    fit = maximize(loglik, start=[n / 2, 0.4, 0.6], bounds=bounds)
    assert fit.confint().loc["k"].tolist() == pytest.approx([within[0], within[-1] + 1], abs=1e-6)


def test_a_weak_bump_may_lie_anywhere_along_level_ground():
    rng = np.random.default_rng(9)
    x = np.r_[rng.uniform(100, 150, 100), rng.normal(125, 1.5, 11)]

    def terms(share, at):
        return np.log(share * np.exp(-((x - at) ** 2) / 4.5) / 3.76 + (1 - share) / 50)

    places, shares = np.linspace(100, 150, 501), np.linspace(0, 0.3, 151)[:, None]
    profile = np.array([terms(shares, at).sum(axis=1).max() for at in places])
    within = places[profile > profile.max() - CUT]
    bounds = {"share": (0, 1), "at": (100, 150)}
    fit = maximize(lambda share, at: terms(share, at).sum(), start=[0.1, 126], bounds=bounds)
    assert np.diff(within).max() > 5
    assert fit.confint().loc["at"].tolist() == pytest.approx(within[[0, -1]], abs=0.1)


@pytest.mark.parametrize(("seed", "n", "age"), [(7, 5, 2), (2, 5, 2.5), (6, 10, 2.5), (7, 5, 3)])
def test_a_tiny_probability_has_an_upper_end_many_decades_higher(seed, n, age):
    def survival(shape, scale):
        return np.exp(-((age / scale) ** shape))

    lives = np.random.default_rng(seed).weibull(2, n)
    k, scale = np.meshgrid(np.geomspace(0.2, 20, 900), np.geomspace(0.2, 4, 900))
    loglik = sum(np.log(k / t) + k * np.log(t / scale) - (t / scale) ** k for t in lives)
    cut = n / 2 * np.log1p(stats.t.ppf(0.975, n - 1) ** 2 / (n - 1))
    expected = survival(k, scale)[loglik > loglik.max() - cut].max()
    lower, upper = fit_distribution("weibull", lives).derived(p=survival).confint().loc["p"]
    assert (lower, upper) == pytest.approx((0, expected), rel=0.02)


def test_a_straight_ridge_is_followed_to_infinity():
    def decays(t, fast, short, slow, long, background):
        return fast * np.exp(-t / short) + slow * np.exp(-t / long) + background

    def limit(t, fast, short, level, slope):
        return fast * np.exp(-t / short) + level - slope * t

    t, truth = np.arange(5, 600, 10.0), [400, 35, 90, 205, 5]
    y = np.random.default_rng(5).poisson(decays(t, *truth))
    fit = fit_curve(decays, t, y, noise="poisson", start=truth)
    assert fit_curve(limit, t, y, noise="poisson").loglik > fit.loglik - CUT
    assert fit.confint().loc["slow", "upper"] == np.inf == -fit.confint().loc["background", "lower"]


@pytest.mark.parametrize("seed", [1, 4, 7, 8, 16])
def test_with_errors_in_x_no_fast_wave_wins_by_passing_beside_every_point(seed):
    def wave(x, size, period, phase, level):
        return size * np.cos(2 * np.pi * x / period + phase) + level

    rng, x, truth = np.random.default_rng(seed), np.linspace(0, 30, 20), [3, 11, 0.5, 7]
    x, y = rng.normal(x, 0.4), rng.normal(wave(x, *truth), 0.3)
    expected = optimize.least_squares(
        lambda q: np.r_[(wave(q[4:], *q[:4]) - y) / 0.3, (q[4:] - x) / 0.4], np.r_[truth, x]
    ).x[:4]
    assert fit_curve(wave, x, y, xerr=0.4, yerr=0.3).estimate == pytest.approx(expected, rel=1e-3)


def test_rounding_error_far_along_a_ridge_is_not_taken_for_a_better_fit():
    y = [3, 6, 5, 1, 3, 1, 1, 3, 4, 0, 3, 3, 7, 4, 6]

    def log_beta(a, b):
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)

    def loglik(a, b):
        return sum(log_beta(k + a, 10 - k + b) - log_beta(a, b) for k in y)

    fit = maximize(loglik, start=[1, 1], bounds={"a": (0, None), "b": (0, None)})
    assert stats.bernoulli.logpmf(np.arange(150) < sum(y), sum(y) / 150).sum() > fit.loglik - CUT
    assert fit.confint()["upper"].tolist() == [np.inf, np.inf]


def test_a_sigmoids_mirror_image_is_no_part_of_its_intervals():
    def hill(x, bottom, top, half, n):
        return bottom + (top - bottom) * x**n / (half**n + x**n)

    x = np.geomspace(1, 300, 20)
    y = np.random.default_rng(0).normal(hill(x, 10, 85, 22, 1.7), 9)
    rising = fit_curve(hill, x, y, bounds={"n": (0, None)}).confint().to_numpy()
    assert fit_curve(hill, x, y).confint().to_numpy() == pytest.approx(rising, rel=1e-3)


@pytest.mark.parametrize("seed", [2, 4, 6])
def test_a_time_of_maximum_is_put_among_the_years_and_no_bound_at_0_cuts_it(seed):
    def cycle(year, size, period, when, level):
        return level + size * np.cos(2 * np.pi * (year - when) / period)

    year = np.arange(1980, 2021.0)
    y = np.random.default_rng(seed).normal(cycle(year, 50, 11, 1990, 80), 7)
    expected = fit_curve(cycle, year, y, start=[50, 11, 2001, 80]).to_frame().to_numpy()
    fit = fit_curve(cycle, year, y, bounds={"when": (0, None), "period": (0, None)})
    assert fit.to_frame().to_numpy() == pytest.approx(expected, rel=1e-4)


def test_no_group_suggests_a_phase_too_large_to_be_rounded():
    def cycle(year, size, period, phase, level):
        return level + size * np.cos(2 * np.pi * (year - 2000) / period + phase)

    year, sizes = np.tile(np.arange(1980, 2021.0), 3), np.repeat([15, 12, 9], 41)
    y = np.random.default_rng(52).poisson(cycle(year, sizes, 11, 1, 27))
    fit = fit_curve(cycle, year, y, noise="poisson", groups=sizes, separate="size")
    assert fit.params["phase"] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("seed", [3, 6, 13])
def test_a_mixtures_spikes_are_no_branches(seed):
    rng = np.random.default_rng(seed)
    y = np.r_[rng.normal(55, 6, 40), rng.normal(75, 6, 60)]

    def loglik(share, a, b, s, t):
        first, second = np.exp(-((y - a) ** 2) / 2 / s**2), np.exp(-((y - b) ** 2) / 2 / t**2)
        return np.log(share * first / s + (1 - share) * second / t).sum()

    bounds = {"share": (0, 1), "s": (0, None), "t": (0, None)}
    fit = maximize(loglik, start=[0.5, 50, 80, 10, 10], bounds=bounds)
    for end in fit.confint().loc["t"]:
        refit = optimize.minimize(
            lambda p, t=end: -loglik(*p, t), fit.estimate[:4], method="Nelder-Mead"
        )
        assert fit.loglik + refit.fun == pytest.approx(CUT, abs=1e-3)


def test_a_threshold_is_tried_where_the_slope_is_infinite():
    x = np.arange(1.0, 8)
    right = np.random.default_rng(7).binomial(20, 0.5 + 0.48 * special.expit((x - 4) / 0.8))

    def loglik(threshold, width, lapse):
        p = 0.5 + (0.5 - lapse) / (1 + np.exp(-(x - threshold) / width))
        return np.sum(right * np.log(p) + (20 - right) * np.log(1 - p))

    fit = maximize(loglik, start=[4, 1, 0.02], bounds={"width": (0, None), "lapse": (0, 0.1)})
    assert loglik(3.01, 0.003, 0.1) > fit.loglik - CUT
    assert fit.confint().loc["threshold", "lower"] == pytest.approx(3, abs=0.01)


def linear_extent(y, columns, allowance):
    """The range of a line's intercept on any of the `columns`, for RSS ≤ allowance · least."""
    centred = columns - columns.mean(axis=1, keepdims=True)
    squares = (centred**2).sum(axis=1)
    slopes = centred @ y / squares
    rss = len(y) * y.var() - slopes**2 * squares
    room = allowance * rss.min() - rss
    half = np.sqrt(np.abs(room) * (1 / len(y) + columns.mean(axis=1) ** 2 / squares))
    middle = y.mean() - slopes * columns.mean(axis=1)
    return [(middle - half)[room > 0].min(), (middle + half)[room > 0].max()]


@pytest.mark.parametrize(("origin", "seed"), [(1990, 21), (1, 19)])
def test_a_point_of_a_curve_whose_parameters_run_to_infinity(origin, seed):
    def curve(x, a, zero, c):
        return a * np.log(x - zero) + c

    x, at = origin + np.arange(0, 31.0, 2), origin + 11
    y = curve(x, 10, origin - 5, 5) + np.random.default_rng(seed).normal(0, 2.5, 16)
    zeros = origin - np.geomspace(1e-3, 1e6, 3000)[:, None]
    allowance = 1 + stats.t.ppf(0.975, 13) ** 2 / 13
    expected = linear_extent(y, np.log((x - zeros) / (at - zeros)), allowance)

    value = fit_curve(curve, x, y).derived(value=lambda a, zero, c: curve(at, a, zero, c))
    assert value.confint().loc["value"].tolist() == pytest.approx(expected, abs=0.02)


def test_functions_of_two_parameters_that_run_to_infinity_together():
    rng = np.random.default_rng(9)
    x = rng.uniform(0, 5, 12)
    y = 10 * x / (8 + x) + rng.normal(0, 0.5, 12)
    shapes = x / (1 + np.r_[0, np.geomspace(1e-5, 100, 5000)][:, None] * x)
    squares = (shapes**2).sum(axis=1)
    slopes = shapes @ y / squares
    rss = y @ y - slopes**2 * squares
    room = rss.min() * np.exp(2 * CUT / 12) - rss
    ends = slopes[room > 0] + [[-1], [1]] * np.sqrt((room / squares)[room > 0])

    fit = maximize(
        lambda v, k, sd: np.sum(-(((y - v * x / (k + x)) / sd) ** 2) / 2 - np.log(sd)),
        start=[5, 2, 1],
        bounds=dict.fromkeys(["v", "k", "sd"], (0, None)),
    )
    found = fit.derived(slope=lambda v, k: v / k, total=lambda v, k: v + k).confint()
    assert found.loc["slope"].tolist() == pytest.approx([ends.min(), ends.max()], rel=1e-3)
    assert found.loc["total", "upper"] == np.inf


def test_two_exponentials_do_not_trade_names():
    rng = np.random.default_rng(3)
    y = rng.exponential(np.where(rng.random(100) < 0.5, 1, 8))

    def loglik(w, a, b):
        return np.sum(np.log(w / a * np.exp(-y / a) + (1 - w) / b * np.exp(-y / b)))

    bounds = {"w": (0, 1), "a": (0, None), "b": (0, None)}
    ends = maximize(loglik, start=[0.5, 0.5, 5], bounds=bounds).confint()
    assert ends.loc["a", "upper"] < ends.loc["b", "lower"]


@pytest.mark.parametrize("seed", [2, 3])
def test_an_upper_limit_on_an_absent_signal_of_unknown_length(seed):
    x, y = np.linspace(0, 10, 40), 1 + np.random.default_rng(seed).normal(0, 0.5, 40)
    shapes = np.exp(-x / np.linspace(1, 5, 401)[:, None])
    shapes -= shapes.mean(axis=1, keepdims=True)
    squares = (shapes**2).sum(axis=1)
    sizes = shapes @ y / squares
    assert sizes.max() < 0

    fit = maximize(
        lambda c, size, tau: stats.norm.logpdf(y, c + size * np.exp(-x / tau), 0.5).sum(),
        start=[1, 1, 2],
        bounds={"size": (0, None), "tau": (1, 5)},
    )
    limit = (sizes + np.sqrt(sizes**2 + 2 * CUT * 0.25 / squares)).max()
    assert fit.confint().to_numpy()[1:].ravel() == pytest.approx([0, limit, 1, 5], rel=1e-3)


def test_a_rate_beyond_the_data_when_saturation_is_not_seen():
    x = np.linspace(0.5, 5, 10)
    y = 10 * x / (10 + x) + np.random.default_rng(405).normal(0, 0.4, 10)
    fit = fit_curve(lambda x, v, k: v * x / (k + x), x, y, bounds={"k": (0, None)})
    found = fit.derived(rate=lambda v, k: v * 100 / (k + 100), log=lambda k: np.log10(k)).confint()
    # The highest rate is that of the steepest straight line within the cut.
    slope, allowed = x @ y / (x @ x), fit.rss * (1 + stats.t.ppf(0.975, 8) ** 2 / 8)
    slope += np.sqrt((allowed - np.sum((y - slope * x) ** 2)) / (x @ x))
    assert found["upper"].tolist() == pytest.approx([100 * slope, np.inf], rel=1e-3)


@pytest.mark.parametrize("bounds", [None, {"k": (0, None)}])
@pytest.mark.parametrize(("seed", "at"), [(0, 2.2), (0, 30), (9, 8), (12, 30)])
def test_a_prediction_from_a_decay_so_slow_that_it_may_be_straight(seed, at, bounds):
    def decay(x, a, k, c):
        return a * np.exp(-k * x) + c

    x = np.linspace(0, 5, 12)
    y = decay(x, 10, 0.12, 2) + np.random.default_rng(seed).normal(0, 0.25, 12)
    k = np.linspace(1e-6 if bounds else -1, 1, 20_000)[:, None]
    allowance = 1 + stats.t.ppf(0.975, 9) ** 2 / 9
    expected = linear_extent(y, np.exp(-k * x) - np.exp(-k * at), allowance)

    value = fit_curve(decay, x, y, bounds=bounds).derived(value=lambda a, k, c: decay(at, a, k, c))
    assert value.confint().loc["value"].tolist() == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("seed", [105, 109, 115])
def test_a_ratio_whose_denominator_may_be_zero_has_no_limit(seed):
    def peak(x, a, m, w, c):
        return a * np.exp(-(((x - m) / w) ** 2) / 2) + c

    x = np.linspace(0, 14, 15)
    fit = fit_curve(
        peak, x, peak(x, 6, 7, 1.5, 0.5) + np.random.default_rng(seed).normal(0, 0.9, 15)
    )
    assert np.prod(fit.confint().loc["c"]) < 0
    assert fit.derived(ratio=lambda a, c: a / c).confint().loc["ratio"].tolist() == [
        -np.inf,
        np.inf,
    ]


@pytest.mark.parametrize("seed", [112, 116])
def test_a_rate_that_may_be_on_its_bound_of_zero_has_no_longest_half_life(seed):
    x = np.linspace(0, 14, 15)
    y = 6 * np.exp(-0.02 * x) + np.random.default_rng(seed).normal(0, 0.9, 15)
    fit = fit_curve(lambda x, a, k: a * np.exp(-k * x), x, y, bounds={"k": (0, None)})
    lowest, highest = fit.confint().loc["k"]
    ends = fit.derived(half=lambda k: np.log(2) / k, log=lambda k: np.log(k)).confint().to_numpy()
    assert lowest == 0
    assert ends.ravel() == pytest.approx(
        [np.log(2) / highest, np.inf, -np.inf, np.log(highest)], 1e-4
    )


def parabola(x, a, b, c):
    return a + b * x + c * x * x


def summit(a, b, c):
    return a - b * b / (4 * c)


def lowest_rss_for_summit(x, y, height):
    """For each place of the summit, the curvature has a closed form."""
    squares = (x - np.tan(np.linspace(-1.5707, 1.5707, 200_001))[:, None]) ** 2
    return np.min(np.sum((y - height) ** 2) - (squares @ (y - height)) ** 2 / (squares**2).sum(1))


@pytest.mark.parametrize("seed", [26, 38, 65])
def test_the_summit_of_a_parabola_may_lie_far_away_and_much_higher(seed):
    x = np.linspace(0, 10, 9)
    y = parabola(x, 1, 2, -0.13) + np.random.default_rng(seed).normal(0, 1.5, 9)
    fit = fit_curve(parabola, x, y)
    upper = fit.derived(height=summit).confint().loc["height", "upper"]
    allowed = fit.rss * (1 + stats.t.ppf(0.975, 6) ** 2 / 6)
    assert lowest_rss_for_summit(x, y, upper) == pytest.approx(allowed, rel=1e-3)
    assert all(lowest_rss_for_summit(x, y, upper * f) > allowed for f in (1.05, 1.2, 1.5, 3))


def test_the_summit_of_a_parabola_that_may_be_a_line_has_no_limit_and_a_level_profile():
    x, y = np.linspace(0, 10, 9), np.array([3.74, -1.32, 6.62, 6.78, 9.73, 9, 11.43, 8.59, 7.23])
    fit, heights = fit_curve(parabola, x, y), [-130, 9, 12.37, 20, 200]
    height = fit.derived(height=summit)
    expected = [4.5 * np.log(lowest_rss_for_summit(x, y, h) / fit.rss) for h in heights]
    assert height.confint().loc["height"].tolist() == [-np.inf, np.inf]
    assert fit.loglik - height.profile("height", heights).loglik == pytest.approx(
        expected, abs=0.01
    )


def test_the_profile_of_a_ratio_where_it_is_far_less_steep_than_at_the_estimate():
    x, y, ratios = np.arange(1.0, 5), np.array([2, 5, 6, 8.5]), np.array([0.5, 1, 3.9, 20])
    shapes = ratios[:, None] * x + 1
    rss = y @ y - (shapes @ y) ** 2 / (shapes**2).sum(axis=1)
    fit = fit_curve(lambda x, a, b: a * x + b, x, y)
    falls = fit.loglik - fit.derived(ratio=lambda a, b: a / b).profile("ratio", ratios).loglik
    assert falls == pytest.approx(2 * np.log(rss / fit.rss), abs=0.01)
    constant = fit.derived(one=lambda a: 0 * a + 1).profile("one", [1, 2]).loglik
    assert constant.tolist() == [fit.loglik, -np.inf]


def test_a_quantity_that_is_read_off_a_grid_has_a_standard_error():
    def pulse(t, a, k):
        return a * t * np.exp(-k * t)

    t, grid = np.linspace(0.5, 12, 16), np.linspace(0, 12, 1201)
    fit = fit_curve(pulse, t, pulse(t, 5, 0.5) + np.random.default_rng(0).normal(0, 0.3, 16))
    peak = fit.derived(read=lambda a, k: grid[pulse(grid, a, k).argmax()], exact=lambda k: 1 / k)
    assert peak.stderr["read"] == pytest.approx(peak.stderr["exact"], rel=0.1)


@pytest.mark.parametrize("seed", [1, 11, 27, 29, 30])
def test_an_intercept_is_not_held_back_by_a_scale_that_passes_through_infinity(seed):
    x, y = np.linspace(0.5, 5, 8), 0.4 + np.random.default_rng(seed).normal(0, 0.5, 8)
    line = stats.linregress(x, y)
    expected = line.intercept + np.array(stats.t.interval(0.95, 6)) * line.intercept_stderr
    fit = fit_curve(lambda x, a, scale: a * (1 + x / scale), x, y)
    assert fit.confint().loc["a"].tolist() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("seed", "name"), [(0, "left"), (10, "right")])
def test_a_slope_that_reaches_furthest_from_another_corner(seed, name):
    def terms(at):
        return np.c_[np.ones(20), np.maximum(at - x, 0), np.maximum(x - at, 0)]

    x = np.arange(0, 30, 1.5)
    y = terms(15) @ [20, 0.8, 0.4] + np.random.default_rng(seed).normal(0, 2, 20)
    fit = maximize(
        lambda at, level, left, right: -np.sum((y - terms(at) @ [level, left, right]) ** 2) / 8,
        start=[15.2, 20, 1, 1],
        bounds={"at": (1.5, 27)},
    )
    j, ends = ["level", "left", "right"].index(name), []
    for design in map(terms, np.linspace(1.5, 27, 511)):
        best, rss, *_ = np.linalg.lstsq(design, y)
        if (room := 8 * (CUT - fit.loglik) - rss[0]) > 0:
            ends.append(best[j] + (room * np.linalg.inv(design.T @ design)[j, j]) ** 0.5)
    assert fit.confint().loc[name, "upper"] == pytest.approx(max(ends), abs=2e-3)
