"""Models that call a solver or a root finder, against scipy's fit at tight tolerances."""

import numpy as np
import pytest
from scipy import integrate, optimize

from helpers import FitError, fit_curve, maximize


def noise(size, sd, seed):
    return np.random.default_rng(seed).normal(0, sd, size)


def reference(model, x, y, start):
    """scipy's estimates and standard errors, with the parameters and y scaled to about 1."""
    size = np.abs(y).max()
    shares, covariance = optimize.curve_fit(
        lambda x, *p: model(x, *np.multiply(p, start)) / size, x, y / size, [1] * len(start),
        epsfcn=1e-10,
    )  # fmt: skip
    return shares * start, np.sqrt(np.diag(covariance)) * start


def assert_agrees(fit, estimate, stderr):
    assert (np.abs(fit.estimate - estimate) < 0.1 * stderr).all()
    assert fit.stderr.to_numpy() == pytest.approx(stderr, rel=0.06)


def epidemic(people, first, days, points, truth, seed):
    def infectious(t, beta, gamma):
        def rates(state, _):
            s, e, i = state
            return -beta * s * i / people, beta * s * i / people - e / 5, e / 5 - gamma * i

        return integrate.odeint(rates, [people, 0, first], t)[:, 2]

    t = np.linspace(0, days, points)
    curve = infectious(t, *truth)
    return infectious, t, curve + noise(points, 0.025 * curve.max(), seed)


@pytest.mark.parametrize(
    ("people", "days", "points", "truth"),
    [(1e6, 160, 41, (0.5, 0.2)), (1e5, 120, 15, (0.6, 0.2)), (1e4, 120, 41, (0.6, 0.2))],
)
def test_an_epidemic_that_is_slow_to_start_needs_no_start(people, days, points, truth):
    problem = epidemic(people, 10, days, points, truth, 0)
    assert_agrees(fit_curve(*problem), *reference(*problem, truth))


@pytest.mark.parametrize("seed", [0, 1])
def test_searches_that_agree_on_an_epidemic_that_never_starts_are_not_believed(seed):
    problem = epidemic(1e5, 1, 150, 41, (0.8, 0.3), seed)
    try:
        fit = fit_curve(*problem)
    except FitError as error:
        assert "Give `start`" in str(error)
    else:
        assert_agrees(fit, *reference(*problem, (0.8, 0.3)))


def test_a_coefficient_of_a_fourth_power_needs_no_start():
    def cooling(t, h, e):
        return integrate.odeint(lambda y, _: h * (293 - y) + e * (293.0**4 - y**4), 900, t)[:, 0]

    t = np.linspace(0, 600, 25)
    y = cooling(t, 3e-3, 5e-12) + noise(25, 2, 0)
    assert_agrees(fit_curve(cooling, t, y), *reference(cooling, t, y, (3e-3, 5e-12)))


def test_nanomolar_amounts_need_a_tiny_absolute_tolerance():
    def binding(**tolerances):
        def bound(t, on, off):
            def rate(_, c):
                return on * (1e-8 - c) * (2e-8 - c) - off * c

            return integrate.solve_ivp(rate, (0, 600), [0.0], t_eval=t, **tolerances).y[0]

        return bound

    t, truth, tight = np.linspace(0, 600, 21), (3e5, 2e-3), binding(rtol=1e-9, atol=1e-20)
    y = tight(t, *truth) + noise(21, 1e-10, 0)
    with pytest.raises(FitError, match="`atol` must be smaller"):
        fit_curve(binding(), t, y, start=truth)
    assert_agrees(fit_curve(tight, t, y, start=truth), *reference(tight, t, y, truth))


@pytest.mark.parametrize("seed", [1, 2, 4, 5, 7, 10, 17])
def test_a_solver_that_spoils_only_the_slopes_is_named_as_the_cause(seed):
    def monod(**tolerances):
        def cells(t, mu, half, yield_):
            def rates(_, state):
                growth = mu * state[1] / (half + state[1]) * state[0]
                return growth, -growth / yield_

            return integrate.solve_ivp(rates, (0, 16), [0.05, 10], t_eval=t, **tolerances).y[0]

        return cells

    t, truth = np.linspace(0, 16, 17), np.array([0.5, 2, 0.45])
    tight = monod(rtol=1e-10, atol=1e-12, method="LSODA")
    y = tight(t, *truth) + noise(17, 0.05, seed)
    try:
        fit = fit_curve(monod(), t, y, start=1.1 * truth)
    except FitError as error:
        assert "solver's own error" in str(error)
    else:
        assert_agrees(fit, *reference(tight, t, y, truth))


@pytest.mark.parametrize(("last", "truth"), [(40, (4.76, 0.093)), (22, (9.25, 0.1))])
def test_a_root_that_is_no_larger_than_its_tolerance_is_refused(last, truth):
    def titration(**tolerances):
        def ph(added, pk, acid):
            def charge(h):
                anions = acid * 25 / (1 + h * 10**pk)
                return h - 1e-14 / h + (0.1 * added - anions) / (25 + added)

            return -np.log10(optimize.brentq(charge, 1e-14, 1, maxiter=500, **tolerances))

        return np.vectorize(ph)

    added, tight = np.linspace(1, last, 14), titration(xtol=1e-25)
    y = tight(added, *truth) + noise(14, 0.02, 3)
    with pytest.raises(FitError, match="`xtol`"):
        fit_curve(titration(), added, y, start=np.multiply(truth, 1.03))
    assert_agrees(fit_curve(tight, added, y, start=truth), *reference(tight, added, y, truth))


def test_a_root_of_ordinary_size_is_fitted_at_the_default_tolerance():
    @np.vectorize
    def angle(t, e, period):
        return optimize.brentq(lambda u: u - e * np.sin(u) - 2 * np.pi * t / period, -9, 9)

    t = np.linspace(-4, 4, 21)  # the middle root is exactly 0
    y = angle(t, 0.4, 9) + noise(21, 0.02, 0)
    assert_agrees(fit_curve(angle, t, y, start=[0.3, 8]), *reference(angle, t, y, (0.4, 9)))


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_an_infusion_that_is_switched_on_later_starts_from_nothing(seed):
    def solved(t, k, volume):
        def rate(c, now):
            return (100 / volume if 2 < now < 4 else 0) - k * c

        return integrate.odeint(rate, 0, t, hmax=0.5)[:, 0]

    def exact(t, k, volume):
        on, off = (np.exp(-k * np.maximum(t - switch, 0)) for switch in (2, 4))
        return 100 / volume / k * (off - on)

    t = np.linspace(0, 12, 25)
    y = exact(t, 0.3, 20) + noise(25, 0.15, seed)
    assert_agrees(fit_curve(solved, t, y, start=[0.33, 22]), *reference(exact, t, y, (0.3, 20)))


def test_a_root_finder_that_fails_marks_the_point_as_impossible():
    def angle(t, e):
        return optimize.newton(lambda u: u - e * np.sin(u) - t, t, tol=1e-12, maxiter=20)

    t = np.linspace(0.3, 6, 12)
    y = angle(t, 0.4) + noise(12, 0.02, 0)
    fit = fit_curve(lambda t, e: angle(float(t), e), t, y)
    assert_agrees(fit, *reference(angle, t, y, (0.4,)))


def test_errors_in_x_with_all_the_roots_found_at_once():
    def solved(total, top, k):
        return top * optimize.fsolve(lambda b: (1 - b) * (total - b) - k * b, 0 * total)

    def exact(total, top, k):
        return top * (1 + total + k - np.sqrt((1 + total + k) ** 2 - 4 * total)) / 2

    x = np.linspace(0.5, 20, 12)
    for seed in range(4):
        y, options = exact(x, 100, 3) + noise(12, 2, seed), {"xerr": 0.1, "yerr": 2}
        fits = [fit_curve(model, x, y, start=[90, 2.5], **options) for model in (solved, exact)]
        assert_agrees(fits[0], fits[1].estimate, fits[1].stderr.to_numpy())


HOURS = np.array([1, 2, 4, 8, 12, 16, 23, 26, 28, 32, 36, 48.0])


def two_doses(t, volume, k):
    """A bolus at 0, and an infusion from 24 to 24.5 hours."""
    since_end, since_start = np.maximum(t - 24.5, 0), np.maximum(t - 24, 0)
    infused = 500 / k * (np.exp(-k * since_end) - np.exp(-k * since_start))
    return (250 * np.exp(-k * t) + infused) / volume


def dosed(solver, **options):
    def model(t, volume, k):
        def slope(t, c):
            return (500 / volume if 24 <= t < 24.5 else 0) - k * c

        if solver == "solve_ivp":
            return integrate.solve_ivp(slope, (0, 48), [250 / volume], t_eval=t, **options).y[0]
        return integrate.odeint(slope, 250 / volume, np.r_[0, t], tfirst=True, **options)[1:, 0]

    return model


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "model", [dosed("solve_ivp"), dosed("odeint"), dosed("odeint", rtol=1e-8, atol=1e-10)]
)
def test_a_solver_that_may_step_over_a_dose_is_refused(model, seed):
    y = two_doses(HOURS, 20, 0.1) + noise(12, 0.2, seed)
    with pytest.raises(FitError, match="max_step"):
        fit_curve(model, HOURS, y, start=[[22, 0.11], [15, 0.2]][seed % 2])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("solver", ["solve_ivp", "odeint"])
def test_so_is_its_log_likelihood(solver, seed):
    y, model = two_doses(HOURS, 20, 0.1) + noise(12, 0.2, seed), dosed(solver)
    with pytest.raises(FitError, match="max_step"):
        maximize(
            lambda volume, k: -np.sum((y - model(HOURS, volume, k)) ** 2) / 0.08,
            start=[22, 0.11],
            bounds={"volume": (1, 100), "k": (0, 1)},
        ).confint()


def test_short_steps_find_the_dose():
    y = two_doses(HOURS, 20, 0.1) + noise(12, 0.2, 3)
    fit = fit_curve(dosed("odeint", hmax=0.25), HOURS, y, start=[15, 0.2])
    assert_agrees(fit, *reference(two_doses, HOURS, y, [20, 0.1]))
    assert fit.confint().values == pytest.approx(fit_curve(two_doses, HOURS, y).confint(), 1e-4)


def test_fsolve_prints_nothing_when_it_is_tried_on_columns(capfd):
    def diode(volts, leak, ohms):
        def miss(current, v):
            return leak * np.expm1((v - current * ohms) / 0.05) - current

        return np.array([optimize.fsolve(miss, 0.01, args=(v,))[0] for v in volts])

    volts = np.linspace(0.5, 0.9, 12)
    fit_curve(diode, volts, diode(volts, 1e-8, 10) + noise(12, 1e-4, 0), start=[1e-8, 10]).confint()
    assert capfd.readouterr().err == ""


def test_the_time_of_a_bolus_cannot_be_told_from_its_size_even_from_a_start_on_a_sample():
    def bolus(t, at, size, k):
        times = np.r_[at, t[t >= at]]
        late = integrate.odeint(lambda c, _: -k * c, size, times, rtol=1e-10, atol=1e-12)[1:, 0]
        return np.r_[np.zeros(len(t) - len(late)), late]

    t = np.arange(20.0)
    with pytest.raises(FitError, match="at and size cannot be told apart"):
        fit_curve(bolus, t, bolus(t, 4.5, 10, 0.3) + noise(20, 0.2, 0), start=[5, 10, 0.3])
