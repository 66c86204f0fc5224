"""Models that could be fitted wrongly without a sign: each gives the right result or an error."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from helpers import FitError, fit_curve, fit_distribution, maximize, plot_fit


def noise(n, sd, seed):
    return np.random.default_rng(seed).normal(0, sd, n)


def test_a_fit_is_not_used_once_a_variable_in_its_model_has_changed():
    def cooling(t, gap, tau):
        return room + gap * np.exp(-t / tau)

    t, room = np.linspace(0, 30, 16), 20
    fit = fit_curve(cooling, t, cooling(t, 60, 12) + noise(16, 0.5, 0))
    half_life, room = fit.derived(half=lambda tau: tau * np.log(2)), 25
    uses = [fit.confint, fit.bootstrap, half_life.confint, lambda: plot_fit(fit)]
    for use in [*uses, lambda: fit.predict(10), lambda: fit.band(10), lambda: fit.profile("tau")]:
        with pytest.raises(FitError, match="has changed since the fit"):
            use()
    room = 20
    assert list(fit.confint().loc["tau"]) == pytest.approx([11.638, 12.087], abs=1e-3)


def test_a_changed_variable_shows_even_where_the_best_fit_does_not_depend_on_it():
    def spectrum(x, background, signal):
        return background + signal * np.exp(-((x - line) ** 2))

    line, trials, counts = 2, 10, [9, 7, 4, 8, 10, 12, 11, 9]
    limit = fit_curve(spectrum, range(8), counts, noise="poisson", bounds={"signal": (0, None)})
    none = maximize(lambda p: stats.binom.logpmf(0, trials, p), start=[0.5], bounds={"p": (0, 1)})
    assert limit.params["signal"] == none.loglik == 0
    line, trials = 5, 100
    for fit in (limit, none):
        with pytest.raises(FitError, match="has changed since the fit"):
            fit.confint()


@pytest.mark.parametrize("size", [10, 11, 12, 50])
@pytest.mark.parametrize("order", [1, -1])
def test_a_model_scaled_by_its_largest_x_predicts_on_that_scale(size, order):
    x = np.linspace(1, 10, size)[::order]
    y = 5 * (x / 10) ** 1.7 + noise(size, 0.05, 0)
    fit = fit_curve(lambda x, a, b: a * (x / x.max()) ** b, x, y)
    assert fit.predict(4.1) == pytest.approx(fit.params["a"] * 0.41 ** fit.params["b"])


T = np.arange(11.0)


def by_solver(t, c0, k):
    return integrate.odeint(lambda c, t: -k * c, c0, t)[:, 0]


def test_a_solver_that_starts_at_the_first_x_predicts_within_and_beyond_the_data():
    fit = fit_curve(by_solver, T, 5 * np.exp(-0.4 * T) + noise(11, 0.05, 0))
    closed = fit_curve(lambda t, c0, k: c0 * np.exp(-k * t), T, fit.y)
    for x in (5, [7.5, 2.25], [14, 14, 3]):
        assert fit.predict(x) == pytest.approx(closed.predict(x), rel=1e-4)
        np.testing.assert_allclose(fit.band(x), closed.band(x), rtol=1e-3)
    np.testing.assert_allclose(fit.confint(), closed.confint(), rtol=1e-4)
    with pytest.raises(FitError, match="depends on the other x"):
        fit.predict(-1)


@pytest.mark.parametrize(
    "model",
    [
        lambda x, a, b: a + b * (x - x.mean()),
        lambda x, a, b: a + b * (x - x[-1]),
        lambda x, a, b: a * np.cumsum(np.exp(-b * x)),
        lambda x, a, b: a * np.convolve(np.exp(-b * (x - 5) ** 2), [0.3, 0.4, 0.3], "same"),
        lambda x, a, b: a * np.exp(-b * x) / np.exp(-b * x).sum(),
        lambda x, a, b: a + b * np.arange(len(x)),
    ],
)
def test_a_model_that_uses_all_of_x_gives_its_fitted_values(model):
    fit = fit_curve(model, T, model(T, 5, 0.4) + noise(11, 0.01, 0))
    fitted = model(T, *fit.params)
    assert fit.predict([7, 2, 2]) == pytest.approx(fitted[[7, 2, 2]])
    assert np.array(fit.band(3)) == pytest.approx(np.array(fit.band(T))[:, [3]])
    curve = plot_fit(fit, band="both").lines[1]
    assert np.interp(T, *curve.get_data()) == pytest.approx(fitted, abs=1e-4)
    with pytest.raises(FitError, match="depends on the other x"):
        fit.predict(13)


@pytest.mark.parametrize("slope", [0, 1])
def test_a_peak_less_its_first_value_uses_all_of_x(slope):
    def model(t, a, at, c):
        peak = a * np.exp(-((t - at) ** 2))
        return peak - peak[0] + c + slope * t

    t = np.linspace(0, 20, 101)
    fit = fit_curve(model, t, model(t, 8, 10, 1) + noise(101, 0.1, 0))
    assert fit.predict(10.0) == pytest.approx(model(t, *fit.params)[50])


def test_a_term_that_uses_all_of_x_widens_a_band_even_from_its_bound():
    x = np.linspace(0, 10, 41)
    y, bounds = 5 * np.exp(-x / 2) + noise(41, 0.2, 1), {"d": (0, None)}
    fit = fit_curve(lambda x, a, k, d: a * np.exp(-k * x) + d * (x - x[0]), x, y, bounds=bounds)
    twin = fit_curve(lambda x, a, k, d: a * np.exp(-k * x) + d * x, x, y, bounds=bounds)
    assert fit.params["d"] == 0
    assert np.ravel(fit.band([10])) == pytest.approx(np.ravel(twin.band([10])), rel=1e-3)


def solved(t, a, rate):
    options = {"t_eval": t, "rtol": 1e-9, "atol": 1e-11}
    return integrate.solve_ivp(lambda _, y: -rate * y, (0, t[-1]), [a], **options).y[0]


@pytest.mark.parametrize(
    ("model", "exact"),
    [
        (solved, lambda t, a, rate: a * np.exp(-rate * t)),
        (
            lambda t, a, b: np.gradient(a * t + b * t * t, t, edge_order=2),
            lambda t, a, b: a + 2 * b * t,
        ),
    ],
)
def test_new_x_may_be_within_rounding_of_other_steps(model, exact):
    t = np.arange(31) / 10
    fit = fit_curve(model, t, exact(t, 5, 0.5) + noise(31, 0.05, 0), start=[4, 1])
    for new in [3 + np.arange(20) * 0.1, *[np.linspace(0, 3, 61)] * (model is solved)]:
        assert fit.predict(new) == pytest.approx(exact(new, *fit.params), rel=1e-6)


def cooling_in_steps(t, first, rate):
    return 20 + first * np.cumprod(np.r_[1, 1 - rate * np.diff(t)])


def area_so_far(t, height, rate):
    return integrate.cumulative_trapezoid(height * np.exp(-rate * t), t, initial=0)


@pytest.mark.parametrize(
    ("model", "exact"),
    [
        (cooling_in_steps, lambda t, first, rate: 20 + first * np.exp(-rate * t)),
        (area_so_far, lambda t, height, rate: height / rate * -np.expm1(-rate * t)),
    ],
)
def test_a_model_that_steps_along_x_takes_no_leap_beyond_the_data(model, exact):
    t = np.arange(601.0)
    fit = fit_curve(model, t, exact(t, 70, 1 / 2400) + noise(601, 0.2, 0), start=[60, 1e-3])
    for far in (3600, np.array([7200, 700])):
        assert fit.predict(far) == pytest.approx(exact(far, *fit.params), rel=1e-3)
    with pytest.raises(FitError, match="depends on the other x"):
        fit.predict([3600, 1e9])


def test_a_centred_model_predicts_at_a_repeated_x():
    x = np.array([1.0, 1, 1, 2, 5])
    fit = fit_curve(lambda x, a, b: a + b * (x - x.mean()), x, x + noise(5, 0.1, 0))
    assert fit.predict(1) == pytest.approx(np.polyval(np.polyfit(x, fit.y, 1), 1))


@pytest.mark.parametrize("seed", range(8))
def test_an_alias_does_not_win(seed):
    def slit(x, a, m, w, c):
        return a * np.sinc((x - m) / w) ** 2 + c

    x = np.linspace(-20, 20, 160)
    y = slit(x, 100, 1.3, 4, 2) + noise(160, 1, seed)
    expected = optimize.curve_fit(slit, x, y, [100, 1.3, 4, 2])[0]
    assert fit_curve(slit, x, y).estimate == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_a_wave_of_barely_two_points_a_turn_is_not_given_as_its_alias(seed):
    x = np.arange(12.0)
    y = 2 * np.sin(2.6 * x + 0.5) + noise(12, 0.3, seed)
    fit = fit_curve(lambda x, a, w, phase: a * np.sin(w * x + phase), x, y)
    assert fit.params["w"] == pytest.approx(2.6, abs=0.1)


def step(x, at, low, high):
    return np.where(x < at, low, high)


def stick(x, a, b, c, k):
    return a + b * x + c * np.maximum(x - k, 0)


@pytest.mark.parametrize("at", [30, 2, 55.5, 18])
def test_a_jump_is_found_from_any_start(at):
    x = np.arange(60.0)
    fit = fit_curve(step, x, step(x, 17.5, 2, 7) + noise(60, 0.3, 0), start=[at, 1, 5])
    assert 17 < fit.params["at"] <= 18
    assert fit.rss == pytest.approx(4.047, abs=1e-3)


@pytest.mark.parametrize(("edge", "start"), [(4.5, [0, 1, 1]), (0.5, None), (-0.5, [5, 1, 1])])
def test_a_jump_near_zero(edge, start):
    x = np.arange(-10.0, 10)
    ends = fit_curve(step, x, step(x, edge, 2, 7) + noise(20, 0.2, 0), start=start).confint()
    assert list(ends.loc["at"]) == pytest.approx([edge - 0.5, edge + 0.5], abs=1e-6)


def test_a_function_of_a_jump_has_the_jumps_interval():
    x = np.arange(20.0)
    fit = fit_curve(step, x, step(x, 7.5, 0, 3) + noise(20, 0.3, 0))
    ends = fit.derived(twice=lambda at: 2 * at).confint()
    assert list(ends.loc["twice"]) == pytest.approx([14, 16], abs=1e-3)


def test_two_parameters_that_move_the_same_jumps():
    x = np.arange(20.0)
    y = 3 * (abs(x - 8) < 3.5) + noise(20, 0.2, 0)
    fit = fit_curve(lambda x, a, m, w: a * (abs(x - m) < w), x, y, start=[1, 9, 3])
    np.testing.assert_allclose(fit.confint()[1:], [[7.5, 8.5], [3, 4]], atol=0.03)


def spans(designs, y, fit):
    """The exact interval of each linear coefficient over all `designs`, and those in the cut."""
    limit = fit.rss * (1 + stats.t.ppf(0.975, fit.dof) ** 2 / fit.dof)
    inverse = np.linalg.pinv(designs)
    best = inverse @ y
    rss = np.sum((y - np.einsum("gij,gj->gi", designs, best)) ** 2, axis=1)
    assert fit.rss <= rss.min() * (1 + 1e-7)
    within = rss < limit
    half = np.sqrt((limit - rss[within])[:, None] * np.sum(inverse[within] ** 2, axis=2))
    return np.c_[(best[within] - half).min(0), (best[within] + half).max(0)], within


@pytest.mark.parametrize("start", [None, [1, 0.2, 1, 7.3]])
@pytest.mark.parametrize("seed", [0, 2, 5, 7, 9, 12])
def test_an_interval_spans_every_branch_of_a_broken_sticks_profile(seed, start):
    x, knots = np.arange(15.0), np.linspace(1, 13, 2401)
    y = stick(x, 1, 0.2, 1, 7.3) + noise(15, 0.9, seed)
    fit = fit_curve(stick, x, y, start=start)
    designs = np.stack(np.broadcast_arrays(1, x, np.maximum(x - knots[:, None], 0)), axis=2)
    ends, within = spans(designs, y, fit)
    np.testing.assert_allclose(fit.confint(), [*ends, knots[within][[0, -1]]], atol=0.006)


@pytest.mark.parametrize("seed", [1, 3, 8, 11])
def test_an_interval_spans_every_place_where_a_step_could_be(seed):
    x = np.arange(30.0)
    y = step(x, 14.5, 0, 2) + noise(30, 0.9, seed)
    fit = fit_curve(step, x, y)
    ends, within = spans(np.stack([x < x[1:, None], x >= x[1:, None]], axis=2) * 1.0, y, fit)
    places = [x[:-1][within][0], x[1:][within][-1]]
    np.testing.assert_allclose(fit.confint(), [places, *ends], atol=1e-4)


def test_a_lopsided_interval_is_checked_for_other_branches():
    def bump(x, k, a, c):
        return a * np.exp(-((x - k) ** 2)) + c

    rng, places = np.random.default_rng(6), np.linspace(2, 8, 3001)
    x = np.r_[0.5, np.sort(rng.uniform(0.5, 10, rng.choice([8, 14, 30]) - 2)), 10]
    y = rng.normal(bump(x, 5, 3, 1), 0.7)
    fit = fit_curve(bump, x, y, start=[5, 3, 1])
    ends, _ = spans(
        np.stack(np.broadcast_arrays(bump(x, places[:, None], 1, 0), 1), axis=2), y, fit
    )
    np.testing.assert_allclose(fit.confint()[1:], ends, rtol=1e-3)


@pytest.mark.parametrize("seed", [102, 105, 108, 111])
def test_another_turn_of_a_phase_is_not_in_the_interval(seed):
    def wave(x, w, phase, a, c):
        return a * np.sin(w * x + phase) + c

    rng = np.random.default_rng(seed)
    n = rng.choice([9, 14, 25])
    x = (
        np.linspace(0.5, 10, n)
        if seed % 2
        else np.r_[0.5, np.sort(rng.uniform(0.5, 10, n - 2)), 10]
    )
    ends = fit_curve(wave, x, rng.normal(wave(x, 1.3, 0.4, 2, 1), 0.7)).confint()
    assert ends.loc["w", "lower"] > 0
    assert ends.loc["a", "lower"] > 0
    assert np.ptp(ends.loc["phase"]) < np.pi


def test_an_amplitude_changes_sign_where_its_power_does():
    """a·x^k + c becomes a logarithm as k passes 0, where a passes from +∞ to −∞."""
    x = np.linspace(0.5, 10, 12)
    ends = fit_curve(lambda x, k, a, c: a * x**k + c, x, x**0.1 * 30 + noise(12, 1, 0)).confint()
    assert ends.loc["k", "lower"] < 0 < ends.loc["k", "upper"]
    assert list(ends.loc["a"]) == [-np.inf, np.inf]


def test_a_negated_width_is_not_in_the_interval():
    def peak(x, m, w, a, c):
        return a * np.exp(-((x - m) ** 2) / (2 * w * w)) + c

    rng = np.random.default_rng(11)
    x = np.linspace(0.5, 10, rng.choice([9, 14, 25]))
    ends = fit_curve(peak, x, rng.normal(peak(x, 5, 1.2, 5, 1), 0.7)).confint()
    assert ends.loc["w", "lower"] == pytest.approx(0.58, abs=0.01)  # from a grid over m and w


def test_a_width_that_is_squared_keeps_its_sign():
    x = np.linspace(0, 1, 20)
    fit = fit_curve(lambda x, s: s**2 * x, x, 0.5 * x, yerr=1)
    half = stats.norm.ppf(0.975) / np.sqrt(x @ x)
    assert list(fit.confint().loc["s"]) == pytest.approx([0, np.sqrt(0.5 + half)])


def test_maximize_follows_the_other_branch_too():
    x = np.arange(15.0)
    y = stick(x, 1, 0.2, 1, 7.3) + noise(15, 0.9, 5)
    curve = fit_curve(stick, x, y, yerr=0.9)
    own = maximize(
        lambda a, b, c, k: -np.sum((y - stick(x, a, b, c, k)) ** 2) / 1.62, start=curve.params
    )
    np.testing.assert_allclose(own.confint(), curve.confint(), atol=1e-3)


@pytest.mark.parametrize("start", [10, 22.3])
def test_maximize_treats_a_jump_as_fit_curve_does(start):
    x = np.arange(30.0)
    y = step(x, 14.5, 0, 2) + noise(30, 0.9, 8)
    curve = fit_curve(step, x, y, yerr=0.9)
    own = maximize(
        lambda at, low, high: -np.sum((y - step(x, at, low, high)) ** 2) / 1.62, start=[start, 0, 1]
    )
    np.testing.assert_allclose(own.stderr, curve.stderr, rtol=1e-5)
    np.testing.assert_allclose(own.confint(), curve.confint(), atol=1e-4)
    assert "log L jumps as at changes" in repr(own)


def test_a_minimum_on_the_corner_of_a_vee():
    rng = np.random.default_rng(304)
    x = np.r_[0.5, np.sort(rng.uniform(0.5, 10, rng.choice([8, 14, 30]) - 2)), 10]
    y = rng.normal(abs(x - 4) + 1, 0.9)
    fit = fit_curve(lambda x, k, a, c: a * abs(x - k) + c, x, y)
    assert fit.rss == pytest.approx(min(np.polyfit(abs(x - k), y, 1, full=True)[1][0] for k in x))


def test_a_twin_with_its_rates_exchanged_is_not_in_the_interval():
    def two(t, a, fast, b, slow):
        return a * np.exp(-fast * t) + b * np.exp(-slow * t)

    t = np.linspace(0, 10, 30)
    ends = fit_curve(
        two, t, two(t, 5, 1.5, 3, 0.3) + noise(30, 0.15, 1), start=[5, 1.5, 3, 0.3]
    ).confint()
    assert ends.loc["slow", "upper"] < ends.loc["fast", "lower"]


@pytest.mark.parametrize("y", [[1, 0, 1, 1], [1, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 1]])
@pytest.mark.parametrize("start", [[0, 0], [1, 5]])
def test_a_limit_at_infinity_is_not_hidden_by_rounding(y, start):
    g, y = np.array([0, 0, 1, 1]), np.array(y)

    def loglik(a, b):
        p = 1 / (1 + np.exp(-a - b * g))
        return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))

    with pytest.raises(FitError, match="infinite"):
        maximize(loglik, start=start)


@pytest.mark.parametrize("seed", range(30))
def test_nor_is_it_from_other_starts_or_in_other_units(seed):
    rng = np.random.default_rng(seed)
    rows = np.arange(rng.choice([4, 10, 30]))
    g, y = rows % 2 * rng.choice([1, 5, 0.01]), np.where(rows % 2, seed % 2, rows // 2 % 2)

    def loglik(a, b):
        p = 1 / (1 + np.exp(-a - b * g))
        return np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))

    with pytest.raises(FitError, match="infinite"):
        maximize(loglik, start=rng.normal(size=2) * (seed % 3))


@pytest.mark.parametrize(
    ("function", "bounds"),
    [
        (lambda p: p**10, (0, 1)),
        (lambda p: stats.binom.pmf(1, 5, p), (0.01, 0.99)),
        (lambda p: stats.binom.pmf(1, 5, p), (0.15, 0.6)),
        (lambda p: 5 * p * (1 - p) ** 4, (None, None)),
        (lambda p: stats.poisson.pmf([0, 0], p).prod(), (0, None)),
        (lambda p: stats.norm.pdf([0.48, 0.5, 0.51], p, 0.02).prod(), (None, 0.5)),
        (lambda p: stats.expon.pdf([0.1, 0.3, 0.05], 0, p).prod(), (0, None)),
    ],
)
def test_l_is_not_taken_for_log_l(function, bounds):
    with pytest.raises(FitError, match="L, not log L"):
        maximize(function, start=[0.5], bounds={"p": bounds})


@pytest.mark.parametrize(("family", "draw"), [("gamma", "gamma"), ("weibull", "weibull")])
def test_five_values_give_intervals_that_cover(family, draw):
    samples = getattr(np.random.default_rng(0), draw)(2.0, size=(300, 5))
    ends = np.array([fit_distribution(family, sample).confint() for sample in samples])
    covered = ((ends[..., 0] < [2, 1]) & (ends[..., 1] > [2, 1])).mean(axis=0)
    assert covered == pytest.approx([0.95, 0.95], abs=0.03)


def epidemic(t, beta, gamma):
    def rates(t, state):
        infections = beta * state[0] * state[1] / 763
        return -infections, infections - gamma * state[1]

    return integrate.solve_ivp(rates, (0, 14), [762, 1], t_eval=t, rtol=1e-7).y[1]


def test_an_epidemic_is_fitted_with_no_start():
    t = np.arange(1.0, 15)
    y = epidemic(t, 1.66, 0.45) + noise(14, 10, 0)
    expected, cov = optimize.curve_fit(epidemic, t, y, [1.66, 0.45], epsfcn=1e-10)
    fit = fit_curve(epidemic, t, y)
    np.testing.assert_allclose([fit.params, fit.stderr], [expected, np.sqrt(np.diag(cov))], 1e-3)


def prey(t, a, b, c, d, rtol=1e-8):
    def rates(t, state):
        return a * state[0] - b * state[0] * state[1], d * state[0] * state[1] - c * state[1]

    assert max(abs(a), abs(b), abs(c), abs(d)) < 100
    return integrate.solve_ivp(rates, (0, 15), [10, 5], t_eval=t, rtol=rtol, atol=rtol / 1e3).y[0]


def test_a_solver_is_kept_near_its_start_and_must_be_precise():
    t, truth = np.linspace(0, 15, 40), [1, 0.1, 1.5, 0.075]
    y = prey(t, *truth) + noise(40, 0.5, 0)
    expected, cov = optimize.curve_fit(prey, t, y, truth, epsfcn=1e-10)
    fit = fit_curve(prey, t, y, start=truth)
    np.testing.assert_allclose([fit.params, fit.stderr], [expected, np.sqrt(np.diag(cov))], 2e-3)
    with pytest.raises(FitError, match="Tighten `rtol`"):
        fit_curve(lambda t, a, b, c, d: prey(t, a, b, c, d, 1e-3), t, y, start=truth)


@pytest.mark.parametrize("rtol", [1e-2, 1e-3])
def test_maximize_refuses_a_loose_solver(rtol):
    t = np.linspace(0, 15, 25)
    y = prey(t, 1, 0.1, 1.5, 0.075) + noise(25, 1, 1)
    with pytest.raises(FitError, match="Tighten `rtol`"):
        maximize(
            lambda a, c: -np.sum((y - prey(t, a, 0.1, c, 0.075, rtol)) ** 2) / 2, start=[1, 1.5]
        )


@pytest.mark.parametrize("size", [20, 1000, 100_000])
def test_single_precision_is_refused(size):
    data = noise(size, 2, 0).astype("float32")

    def loglik(mu, sigma):
        z = (data - np.float32(mu)) / np.float32(sigma)
        return float(np.sum(-(z**2) / 2 - np.log(np.float32(sigma))))

    with pytest.raises(FitError, match="float64"):
        maximize(loglik, start=[1, 1])
    with pytest.raises(FitError, match="float64"):
        fit_curve(lambda x, a: np.float32(a * x), np.arange(size), data)


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (T, T * 1j, "complex"),
        (np.meshgrid(T, T), np.outer(T, T), "ravel"),
        (np.array(np.meshgrid(T, T)), T, "ravel"),
    ],
)
def test_complex_values_and_grids_are_named(x, y, message):
    with pytest.raises(FitError, match=message):
        fit_curve(lambda x, a: a * x[0], x, y)


def lagged(x, a, lag, k):
    return 0 if x < lag else a * (1 - np.exp(-k * (x - lag)))


@pytest.mark.parametrize("fixed", [None, {"k": 0.5}])
def test_a_vectorized_model_whose_first_value_is_an_integer_keeps_its_decimals(fixed):
    x, start = np.linspace(1, 10, 25), {"a": 5.5, "lag": 3.3, "k": 0.55}
    y = np.array([lagged(v, 5, 3, 0.5) for v in x]) + np.random.default_rng(0).normal(0, 0.1, 25)
    plain, vectorized = (
        fit_curve(model, x, y, start=start, fixed=fixed) for model in (lagged, np.vectorize(lagged))
    )
    assert vectorized.estimate == pytest.approx(plain.estimate)
    assert plain.params["a"] == pytest.approx(5, abs=0.4)


def test_values_stored_in_an_array_of_integers_are_refused_but_a_step_between_two_is_not():
    def stored(x, a, lag, k):
        values = np.full(len(x), 0)
        values[:] = [lagged(v, a, lag, k) for v in x]
        return values

    x, errors = np.linspace(1, 10, 25), np.random.default_rng(0).normal(0, 0.1, 25)
    with pytest.raises(FitError, match="decimals have been cut off"):
        fit_curve(stored, x, [lagged(v, 5, 3, 0.5) for v in x] + errors, start=[5.5, 3.3, 0.55])
    step = fit_curve(lambda x, at: np.where(x < at, 2, 7), x, np.where(x < 4.2, 2, 7) + errors)
    assert 4 < step.params["at"] <= 4.375


def test_a_model_is_not_tried_far_from_the_start_that_it_was_given():
    def debye(temperature, a, theta):
        assert np.max(theta) < 100 * 350  # the memory that it takes grows with theta
        u = np.arange(1e-6, theta / temperature, 0.01)
        terms = u**4 * np.exp(-u) / np.expm1(-u) ** 2
        return a * (temperature / theta) ** 3 * np.trapezoid(terms, u)

    x = np.linspace(20, 300, 12)
    y = [debye(t, 75, 340) for t in x] + np.random.default_rng(0).normal(0, 0.3, 12)
    with pytest.raises(FitError):  # within one step of its grid, theta only scales the curve
        fit_curve(debye, x, y, start=[77, 350])


def test_a_small_drift_on_a_large_offset_is_predicted_as_it_was_fitted():
    t = np.arange(31.0)
    y = 1e7 + 1e-4 * t + np.random.default_rng(0).normal(0, 2e-4, 31)
    fit = fit_curve(lambda t, level, drift: level + drift * (t - t[0]), t, y)
    assert fit.predict(20.0) - 1e7 == pytest.approx(np.polyval(np.polyfit(t, y - 1e7, 1), 20), 1e-3)


def test_a_weak_term_that_uses_all_of_x_is_not_overlooked():
    def bowed(x, a, b, c):
        return c + a * x + b * (x - x.mean()) ** 2

    x = np.arange(31.0)
    fit = fit_curve(
        bowed, x, bowed(x, 1000, 0.01, 3) + np.random.default_rng(0).normal(0, 0.02, 31)
    )
    with pytest.raises(FitError, match="only at the x of the fit"):
        fit.predict(40.0)


def unpacked(x, p):
    a, b = p
    return a * x + b


@pytest.mark.parametrize("model", [unpacked, lambda x, p: p[0] * x + p[1]])
def test_a_model_that_takes_its_parameters_as_one_list_is_told_to_name_them(model):
    with pytest.raises(FitError, match="Give each its own name"):
        fit_curve(model, [1, 2, 3, 4], [2, 4, 7, 8])


@pytest.mark.parametrize("start", [None, [5.5, 3.3, 0.1]])
def test_decimals_that_are_cut_off_inside_the_model_are_refused(start):
    inner, x = np.vectorize(lagged), np.linspace(1, 10, 25)
    y = [lagged(v, 5, 3, 0.5) for v in x] + np.random.default_rng(1).normal(0, 0.1, 25)
    with pytest.raises(FitError, match="decimals have been cut off"):
        fit_curve(lambda x, a, lag, c: inner(x, a, lag, 0.5) + c, x, y, start=start)


def test_maximize_refuses_decimals_that_are_cut_off_too():
    inner, x = np.vectorize(lagged), np.linspace(1, 10, 25)
    y = [lagged(v, 5, 3, 0.5) for v in x] + np.random.default_rng(1).normal(0, 0.1, 25)
    with pytest.raises(FitError, match="decimals have been cut off"):
        maximize(lambda a, lag: -50 * np.sum((y - inner(x, a, lag, 0.5)) ** 2), start=[5.5, 3.3])


def test_a_vectorized_step_between_integers_loses_nothing():
    step, x = np.vectorize(lambda x, at: 1 if x > at else 0), np.arange(20.0)
    y = 3 * (x > 6.5) + 0.1 * x + np.random.default_rng(1).normal(0, 0.1, 20)
    fit = fit_curve(lambda x, a, b, c, at: a + b * step(x, at) + c * (x - x.mean()), x, y)
    assert fit.confint().loc["at"].tolist() == pytest.approx([6, 7])


def test_the_fit_of_a_vectorized_model_can_be_pickled():
    x = np.linspace(1, 10, 25)
    y = [lagged(v, 5, 3, 0.5) for v in x] + np.random.default_rng(1).normal(0, 0.1, 25)
    fit = fit_curve(np.vectorize(lagged), x, y, start=[5.5, 3.3, 0.55])
    assert pickle.loads(pickle.dumps(fit)).predict(6.0) == fit.predict(6.0)


def test_decimals_that_are_cut_off_are_refused_though_nothing_jumps():
    ramp, x = np.vectorize(lambda x: 0 if x < 3.2 else x - 3.2), np.linspace(1, 10, 25)
    with pytest.raises(FitError, match="decimals have been cut off"):
        fit_curve(lambda x, slope: slope * ramp(x), x, 2 * np.maximum(x - 3.2, 0))


def test_fractions_outside_a_vectorized_function_of_integers_are_not_blamed_on_it():
    step, x = np.vectorize(lambda x: 1 if x > 4 else 0), np.linspace(0.5, 9, 20)
    gated = np.vectorize(lambda x, slope: slope * x * float(step(x)))
    y = 1.5 * x * (x > 4) + 2 * np.median(x) + np.random.default_rng(1).normal(0, 0.1, 20)
    fit = fit_curve(
        lambda x, a, b: b * np.median(x) + 0 * step(x) + gated(x, a), x, y, start=[1, 1]
    )
    expected = np.linalg.lstsq(np.c_[x * (x > 4), np.full(20, np.median(x))], y)[0]
    assert fit.estimate == pytest.approx(expected)


def test_a_corner_in_a_large_sample_takes_little_memory():
    x = np.linspace(0, 10, 50_000)
    y = stick(x, 1, 0.2, 1, 6) + np.random.default_rng(0).normal(size=len(x))
    tracemalloc.start()
    fit = fit_curve(stick, x, y, start=[1, 0.2, 1, 5])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.params["k"] == pytest.approx(6, abs=0.1)
    assert peak < 100 * y.nbytes
