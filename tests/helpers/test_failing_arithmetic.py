"""Functions whose own rounding, tolerance or steps would spoil a fit: right, or refused."""

import math
from math import log

import numpy as np
import pytest
from scipy import integrate, interpolate, optimize, special, stats

from helpers import FitError, fit_curve, likelihood_grid, maximize


def noise(size, sd, seed=0):
    return np.random.default_rng(seed).normal(0, sd, size)


@pytest.mark.parametrize("seed", [0, 3])
def test_a_probability_that_rounds_to_1_is_named_and_the_advice_works(seed):
    rng = np.random.default_rng(seed)
    dose = rng.choice([0.1, 0.3, 1, 3, 10, 30], 60)
    y = 1.0 * (rng.random(60) < special.expit(dose - 2))

    def textbook(a, b):
        p = special.expit(a + b * dose)
        return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))

    with pytest.raises(FitError, match="0·log 0"):
        maximize(textbook, start=[0, 0]).confint()
    with pytest.raises(FitError, match="0·log 0"):
        maximize(textbook, start=[0, 0]).derived(odds=lambda b: np.exp(b)).confint()

    fit = maximize(
        lambda a, b: stats.bernoulli.logpmf(y, special.expit(a + b * dose)).sum(), start=[0, 0]
    )
    for end in fit.confint().loc["b"]:
        held = optimize.minimize_scalar(
            lambda a, b: np.logaddexp(0, (1 - 2 * y) * (a + b * dose)).sum(), args=(end,)
        )
        assert fit.loglik + held.fun == pytest.approx(1.9207, abs=1e-3)


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_the_math_module_cannot_hide_a_probability_that_rounds_to_1(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(0, 2, 25)
    y = rng.random(25) < special.expit(2.5 * x)

    def textbook(a, b):
        ps = [1 / (1 + math.exp(-a - b * value)) for value in x]
        return sum(k * math.log(p) + (1 - k) * log(1 - p) for k, p in zip(y, ps, strict=True))

    with pytest.raises(FitError, match="0·log 0"):
        maximize(textbook, start=[0, 1]).confint()
    assert log is math.log and log.__module__ == math.exp.__module__ == "math"


def test_the_math_module_still_marks_a_real_edge():
    x, counts = np.arange(1.0, 9), [0, 2, 2, 3, 2, 5, 3, 4]

    def by_hand(a, b):
        return sum(k * math.log(mean) - mean for k, mean in zip(counts, a + b * x, strict=True))

    fit = maximize(by_hand, start=[1, 0.5])
    same = maximize(lambda a, b: stats.poisson.logpmf(counts, a + b * x).sum(), start=[1, 0.5])
    assert fit.confint().to_numpy() == pytest.approx(same.confint().to_numpy(), abs=1e-3)


def test_a_real_edge_that_gives_nan_still_ends_an_interval():
    y = noise(12, 1.25, seed=3)
    fit = maximize(lambda v: stats.norm.logpdf(y, 0, np.hypot(1, np.sqrt(v))).sum(), start=[1])
    bounded = maximize(
        lambda v: stats.norm.logpdf(y, 0, (1 + v) ** 0.5).sum(), start=[1], bounds={"v": (0, None)}
    )
    assert fit.confint().to_numpy() == pytest.approx(bounded.confint().to_numpy(), abs=1e-6)


@pytest.mark.parametrize("least", [1e-15, 1e-9, 1e-4])
@pytest.mark.parametrize("seed", [2, 13])
def test_a_clip_does_not_hide_a_separation(least, seed):
    x, y = np.sort(np.random.default_rng(seed).uniform(0, 10, 12)), np.arange(12) > 5

    def clipped(a, b):
        return stats.bernoulli.logpmf(y, special.expit(a + b * x).clip(least, 1 - least)).sum()

    def padded(a, b):
        p = special.expit(a + b * x)
        return np.log(np.where(y, p, 1 - p) + least).sum()

    for loglik in (clipped, padded):
        with pytest.raises(FitError, match="separates"):
            maximize(loglik, start=[0, 0])


def test_a_positive_log_likelihood_may_call_a_solver():
    t = np.linspace(0, 24, 13)

    def exact(r, top):
        return top / (1 + (top / 0.02 - 1) * np.exp(-r * t))

    def solved(r, top):
        return integrate.odeint(lambda n, _: r * n * (1 - n / top), 0.02, t)[:, 0]

    y = exact(0.5, 1.2) + noise(13, 0.03)
    first, second = (
        maximize(lambda r, top, f=f: stats.norm.logpdf(y, f(r, top), 0.03).sum(), start=[0.5, 1])
        for f in (exact, solved)
    )
    assert first.loglik > 0
    assert second.estimate == pytest.approx(first.estimate, rel=1e-5)


def pendulum(_, state, stiffness, drag):
    return state[1], -stiffness * np.sin(state[0]) - drag * state[1]


def binding(_, free, on, off):
    return -on * free**2 + off * (1e-6 - free)


@pytest.mark.parametrize("solver", ["solve_ivp", "odeint"])
@pytest.mark.parametrize(
    ("slopes", "first", "truth", "end", "sd"),
    [(pendulum, [1, 0], [9.8, 0.2], 10, 0.03), (binding, [1e-6], [2e5, 0.01], 60, 1e-8)],
)
def test_a_solver_is_refused_if_its_smooth_error_moves_the_estimate(
    solver, slopes, first, truth, end, sd
):
    def model(t, a, b, **options):
        if solver == "odeint":
            return integrate.odeint(slopes, first, t, (a, b), tfirst=True, **options)[:, 0]
        return integrate.solve_ivp(slopes, (0, end), first, t_eval=t, args=(a, b), **options).y[0]

    def tight(t, a, b):
        return model(t, a, b, rtol=1e-9, atol=1e-16)

    t = np.linspace(0, end, 60)
    y = tight(t, *truth) + noise(60, sd)
    right = fit_curve(tight, t, y, start=truth)
    if (solver, slopes) == ("odeint", pendulum):
        assert fit_curve(model, t, y, start=truth).estimate == pytest.approx(right.estimate, 1e-5)
    else:
        with pytest.raises(FitError, match="Tighten"):
            fit_curve(model, t, y, start=truth)


def by_steps(t, a, b, rtol):
    solver = integrate.RK45(lambda t, z: pendulum(t, z, a, b), 0, [1, 0], t[-1], rtol=rtol)
    times, pieces = [0], []
    while solver.status == "running":
        solver.step()
        times.append(solver.t)
        pieces.append(solver.dense_output())
    return integrate.OdeSolution(times, pieces)(t)[0]


def by_ode(t, a, b, rtol):
    solver = integrate.ode(lambda t, z: pendulum(t, z, a, b)).set_integrator("vode", rtol=rtol)
    solver.set_initial_value([1, 0])
    return np.array([solver.integrate(time)[0] for time in t])


@pytest.mark.parametrize("model", [by_steps, by_ode])
def test_scipys_other_solvers_are_judged_alike(model):
    t = np.linspace(0.2, 10, 50)
    exact = integrate.odeint(pendulum, [1, 0], [0, *t], (9.8, 0.2), tfirst=True)[1:, 0]
    y = exact + noise(50, 0.01)
    with pytest.raises(FitError, match="Tighten"):
        fit_curve(lambda t, a, b: model(t, a, b, 1e-2), t, y, start=[9.8, 0.2])
    fit = fit_curve(lambda t, a, b: model(t, a, b, 1e-8), t, y, start=[9.8, 0.2])
    assert (np.abs(fit.estimate - [9.8, 0.2]) < 3 * np.diag(fit.covariance) ** 0.5).all()


def test_a_precise_solver_fits_far_from_the_origin():
    def pulse(t, size, when):
        def slope(y, t):
            return size * np.exp(-((t - when) ** 2) / 8) - 0.1 * y

        return integrate.odeint(slope, 0, t, rtol=1e-11, atol=1e-12)[:, 0]

    t = np.arange(41.0)
    y = pulse(t, 5, 20) + noise(41, 0.3)
    near, far = (fit_curve(pulse, t + zero, y, start=[5, 20 + zero]) for zero in (0, 1990))
    assert far.estimate - [0, 1990] == pytest.approx(near.estimate, rel=1e-6)
    assert far.covariance == pytest.approx(near.covariance, rel=1e-3)


def test_a_sum_of_trapezoids_is_searched_like_any_other_model():
    def model(x, a, w, c):
        return c + integrate.cumulative_trapezoid(a * np.cos(w * x), x, initial=0)

    x = np.linspace(0, 10, 100)
    y = model(x, -5, 4, 20) + noise(100, 0.1)
    expected = optimize.curve_fit(model, x, y, [-5, 4, 20])[0]
    assert fit_curve(model, x, y).estimate == pytest.approx(expected, rel=1e-5)


def test_a_root_that_is_not_bracketed_marks_the_parameters_as_impossible():
    def substrate(t, v, k):
        return optimize.brentq(lambda s: 10 - s + k * np.log(10 / s) - v * t, 1e-12, 10.001)

    def exact(t, v, k):
        return k * special.lambertw(10 / k * np.exp((10 - v * t) / k)).real

    t = np.linspace(0, 10, 12)
    y = exact(t, 1.5, 3) + noise(12, 0.05)
    expected = optimize.curve_fit(exact, t, y, [1.5, 3])[0]
    assert fit_curve(substrate, t, y).estimate == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda curve: curve.round(2), "small steps"),
        (lambda curve: (curve + 1000).astype("f4").astype(float) - 1000, "small steps"),
        (lambda curve, rng=np.random.default_rng(0): rng.normal(curve, 0.01), "random numbers"),  # noqa: B008
    ],
)
def test_a_model_with_no_slope_is_refused_for_that_reason(spoil, cause):
    x = np.linspace(0, 10, 30)
    y = 5 * np.exp(-0.4 * x) + noise(30, 0.05)
    with pytest.raises(FitError, match=cause):
        fit_curve(lambda x, a, k: spoil(a * np.exp(-k * x)), x, y, start=[5.5, 0.45])


def test_a_true_staircase_is_fitted():
    year = 2000 + np.arange(0.05, 12, 0.1)
    y = 2 * np.floor(year - 2000.4) + noise(120, 0.2)
    fit = fit_curve(lambda x, h, at: h * np.floor(x - at), year, y, start=[2, 2000.3])
    assert fit.confint().loc["at"].tolist() == pytest.approx([2000.35, 2000.45])


@pytest.mark.parametrize("seed", [0, 10, 11])
def test_a_default_solver_that_is_good_enough_gives_the_closed_forms_fit(seed):
    def solved(t, first, r, top):
        return integrate.solve_ivp(
            lambda _, n: r * n * (1 - n / top), (0, 24), [first], t_eval=t
        ).y[0]

    def exact(t, first, r, top):
        return top / (1 + (top / first - 1) * np.exp(-r * t))

    t, truth = np.arange(25.0), np.array([0.05, 0.5, 1.2])
    y = exact(t, *truth) + noise(25, 0.03, seed)
    expected, covariance = optimize.curve_fit(exact, t, y, truth)
    fit, errors = fit_curve(solved, t, y, start=1.05 * truth), np.diag(covariance) ** 0.5
    assert np.abs((fit.estimate - expected) / errors).max() < 0.05
    assert fit.stderr.to_numpy() == pytest.approx(errors, rel=0.06)


def test_a_solvers_search_leaves_a_plateau():
    def substrate(t, v, k):
        return integrate.solve_ivp(lambda _, s: -v * s / (k + s), (0, 60), [100], t_eval=t).y[0]

    t = np.linspace(0, 60, 31)
    y = substrate(t, 4, 30) + noise(31, 1)
    expected = optimize.curve_fit(substrate, t, y, [4, 30])[0]
    assert fit_curve(substrate, t, y).estimate == pytest.approx(expected, rel=2e-3)


def test_a_shift_beyond_a_table_is_only_impossible():
    grid, x = np.linspace(-10, 10, 201), np.linspace(-5, 6, 56)
    template = interpolate.interp1d(grid, np.exp(-(grid**2) / 2))

    def model(x, size, shift):
        return size * template(x - shift)

    y = model(x, 10, 0.73) + noise(56, 0.2)
    expected = optimize.curve_fit(model, x, y, [10, 0.73])[0]
    assert fit_curve(model, x, y).estimate == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("log", [np.log, math.log])
@pytest.mark.parametrize("k", [0, 10])
def test_a_grid_keeps_a_maximum_at_0_log_0(k, log):
    p = np.linspace(0, 1, 21)
    grid = likelihood_grid(lambda p: k * log(p) + (10 - k) * log(1 - p), p=p)
    assert grid.loglik == pytest.approx(stats.binom.logpmf(k, 10, p), abs=1e-9)


def test_a_grid_takes_no_limit_where_log_l_plunges():
    grid = likelihood_grid(lambda sd: -5 * np.log(sd) - 3 / sd**2, sd=[-0.5, 0.0, 0.5, 1.0])
    assert np.isinf(grid.loglik).tolist() == [True, True, False, False]


def test_a_grid_keeps_a_corner_where_two_classes_are_empty():
    def loglik(p, q):
        return np.dot([7, 0, 0], np.log([p, q, 1 - p - q]))

    grid = likelihood_grid(loglik, p=np.linspace(0, 1, 21), q=np.linspace(0, 1, 21))
    assert grid.best.tolist() == [1, 0]
    assert grid.loglik.max() == pytest.approx(0, abs=1e-9)


def test_large_counts_are_fitted_until_logpmf_loses_their_digits():
    def fit(counts):
        return maximize(lambda mean: stats.poisson.logpmf(counts, mean).sum(), start=[counts[0]])

    counts = np.random.default_rng(0).poisson(1e7, 30)
    assert fit(counts).params["mean"] == pytest.approx(counts.mean(), abs=1)
    assert fit(counts).stderr["mean"] == pytest.approx((counts.mean() / 30) ** 0.5, rel=0.01)
    with pytest.raises(FitError, match="too large for `logpmf`"):
        fit(np.random.default_rng(0).poisson(1e9, 30))


def truncated(values, log_tail):
    def loglik(mu, sigma):
        return stats.norm.logpdf(values, mu, sigma).sum() - len(values) * log_tail(170, mu, sigma)

    return maximize(loglik, start=[175, 5], bounds={"sigma": (0, None)})


def log_of_one_minus_cdf(*args):
    return np.log(1 - stats.norm.cdf(*args))


@pytest.mark.parametrize("seed", range(3))
def test_rounding_far_out_in_a_tail_does_not_spoil_an_interval(seed):
    values = 170 + np.abs(noise(200, 8, seed))
    rough, exact = (truncated(values, tail) for tail in (log_of_one_minus_cdf, stats.norm.logsf))
    assert rough.confint().to_numpy() == pytest.approx(exact.confint(), rel=1e-5)


def test_an_interval_that_runs_into_that_rounding_names_it():
    values = 170 + noise(2000, 8, 1)
    with pytest.raises(FitError, match="logsf"):
        truncated(values[values > 170][:30], log_of_one_minus_cdf).confint()


@pytest.mark.parametrize("seed", [2, 9, 10])
def test_a_limit_at_infinity_is_not_followed_into_rounding(seed):
    values = np.random.default_rng(seed).standard_t(5, 60)

    def by_hand(df, loc, scale):
        constant = special.gammaln((df + 1) / 2) - special.gammaln(df / 2) - np.log(df * np.pi) / 2
        z = (values - loc) / scale
        return np.sum(constant - np.log(scale) - (df + 1) / 2 * np.log(1 + z**2 / df))

    rough, exact = (
        maximize(loglik, start=[5, 0, 1], bounds={"df": (0, None), "scale": (0, None)}).confint()
        for loglik in (by_hand, lambda df, loc, scale: stats.t.logpdf(values, df, loc, scale).sum())
    )
    assert rough.loc["df", "upper"] == np.inf
    assert rough.to_numpy() == pytest.approx(exact, abs=2e-3)


@pytest.mark.parametrize("seed", [0, 2])
def test_a_solvers_search_leaves_a_plateau_that_it_started_on(seed):
    def solved(t, rate, most):
        def slope(_, n):
            return rate * n * (1 - n / most)

        return integrate.solve_ivp(slope, (0, t[-1]), [2.0], t_eval=t).y[0]

    def exact(t, rate, most):
        return most / (1 + (most / 2 - 1) * np.exp(-rate * t))

    t = np.linspace(0, 20, 12)
    y = exact(t, 0.5, 100) + noise(12, 5, seed)
    expected = optimize.curve_fit(exact, t, y, [0.5, 100])[0]
    assert fit_curve(solved, t, y).estimate == pytest.approx(expected, rel=2e-3)
