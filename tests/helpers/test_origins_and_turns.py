"""Neither the origin of x nor the place where a phase is cut may change a fit."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import linalg, optimize, stats

from helpers import fit_curve, maximize

YEAR, MODIFIED_JULIAN, JULIAN = 1950, 59_000, 2_459_000


def shifted(x, c, a, peak, period):
    return c + a * np.cos(2 * np.pi * (x - peak) / period)


def phased(x, c, a, phase, period):
    return c + a * np.sin(2 * np.pi * x / period + phase)


def in_degrees(x, c, a, phase, period):
    return phased(x, c, a, np.radians(phase), period)


def box(x, c, depth, middle, width):
    return c - depth * (np.abs(x - middle) < width / 2)


def brute_force(x, y):
    """The least RSS of a wave, and the 95% interval of its period, by linear regressions."""
    frequencies = np.linspace(1 / 12, 1 / 1.5, 20_000)
    angles = 2 * np.pi * frequencies[:, None] * (x - x[0])
    q = np.linalg.qr(np.stack([np.sin(angles), np.cos(angles), 1 + 0 * angles], axis=-1))[0]
    rss, dof = y @ y - ((q.mT @ y) ** 2).sum(axis=1), len(y) - 4
    within = frequencies[rss < rss.min() * (1 + stats.t.ppf(0.975, dof) ** 2 / dof)]
    return rss.min(), 1 / within[[-1, 0]]


def one_run(seed, origin, phase):
    rng = np.random.default_rng(seed)
    x = origin + np.sort(rng.uniform(0, 50, 45))
    return x, phased(x, 20, 6, phase, 7.3) + rng.normal(0, 1.5, 45)


@pytest.mark.parametrize(
    ("model", "origin", "seed"),
    [(shifted, YEAR, 8), (shifted, MODIFIED_JULIAN, 0), (shifted, JULIAN, 4), (phased, JULIAN, 2)],
)
def test_two_runs_of_a_wave_on_a_calendar(model, origin, seed):
    rng = np.random.default_rng(seed)
    x = np.r_[np.sort(rng.uniform(0, 6, 15)), np.sort(rng.uniform(60, 66, 15))]
    period = rng.uniform(2, 5)
    y = shifted(x, 5, 1, rng.uniform(0, period), period) + rng.normal(0, 0.3, 30)
    rss, interval = brute_force(x, y)

    fit = fit_curve(model, x + origin, y)
    assert fit.rss == pytest.approx(rss, rel=1e-3)
    assert fit.confint().loc["period"].tolist() == pytest.approx(interval, rel=1e-3)


@pytest.mark.parametrize("size", [45, 1500])
@pytest.mark.parametrize("origin", [YEAR, MODIFIED_JULIAN])
def test_a_box_on_a_calendar(origin, size):
    rng = np.random.default_rng(4)
    x = np.sort(rng.uniform(0, 50, size))
    inside = np.abs(x - 22.3) < 4.5
    y = 20 - 9 * inside + rng.normal(0, 1.5, size)

    fit = fit_curve(box, x + origin, y)
    expected = np.where(inside, y[inside].mean(), y[~inside].mean())
    assert fit.predict(x + origin) == pytest.approx(expected)


@pytest.mark.parametrize("has_start", [False, True])
@pytest.mark.parametrize(
    ("model", "limits", "origin"),
    [
        (phased, (0, 2 * np.pi), 0),
        (phased, (0, 2 * np.pi), YEAR),
        (phased, (-3.14, 3.14), YEAR),
        (in_degrees, (0, 360), YEAR),
    ],
)
def test_bounds_round_a_whole_turn_hold_nothing_back(model, limits, origin, has_start):
    x, y = one_run(1, origin, 0.0)
    rss, interval = brute_force(x, y)
    start = [20, 6, limits[1] - 0.05, 7.3] if has_start else None

    fit = fit_curve(model, x, y, start=start, bounds={"a": (0, None), "phase": limits})
    assert fit.rss == pytest.approx(rss, rel=1e-3)
    assert limits[0] < fit.params["phase"] < limits[1]
    assert np.isfinite(fit.stderr).all()
    intervals = fit.confint()
    assert intervals.loc["period"].tolist() == pytest.approx(interval, abs=2e-3)
    assert intervals.loc["phase"].tolist() == list(limits)


def test_the_model_sees_no_phase_beyond_its_bounds():
    def strict(x, c, a, phase, period):
        seen.append(np.ravel(phase))
        return phased(x, c, a, phase, period)

    seen = []
    fit_curve(strict, *one_run(1, 0, 0.0), bounds={"phase": (0, 2 * np.pi)}).confint()
    assert 0 <= np.concatenate(seen).min() <= np.concatenate(seen).max() <= 2 * np.pi


def test_a_phase_clear_of_its_bounds_keeps_its_interval():
    x, y = one_run(2, 0, 2.0)
    bounded = fit_curve(phased, x, y, bounds={"phase": (0, 2 * np.pi)})
    assert bounded.confint().to_numpy() == pytest.approx(fit_curve(phased, x, y).confint(), 1e-5)


@pytest.mark.parametrize(
    ("model", "bounds"), [(phased, {"phase": (0.5, 2)}), (shifted, {"peak": (2.5, 4)})]
)
def test_bounds_round_part_of_a_turn_still_hold(model, bounds):
    ((name, (low, _)),) = bounds.items()
    fit = fit_curve(model, *one_run(2, 0, 0.0), start=[20, 6, low + 0.2, 7.3], bounds=bounds)
    assert fit.params[name] == low


def test_an_amplitude_keeps_its_sign_when_the_phase_is_lost():
    x, y = one_run(2, 0, 1.0)
    near, far = (fit_curve(phased, x + origin, y) for origin in (0, MODIFIED_JULIAN))
    assert far.confint().loc["a"].tolist() == pytest.approx(near.confint().loc["a"], rel=1e-2)


def test_a_phase_that_is_only_kept_positive_holds_nothing_back():
    x, y = one_run(1, YEAR, 0.0)
    fit = fit_curve(phased, x, y, bounds=dict.fromkeys(["a", "phase", "period"], (0, None)))
    assert fit.confint().loc["period"].tolist() == pytest.approx(brute_force(x, y)[1], abs=2e-3)


@pytest.mark.parametrize("last_day", [365, 366])
@pytest.mark.parametrize("seed", range(4))
def test_a_peak_at_new_year(seed, last_day):
    x = np.arange(0, 730, 10.0)
    y = shifted(x, 5, 2, 0, 365.25) + np.random.default_rng(seed).normal(0, 0.4, len(x))
    options = {"fixed": {"period": 365.25}, "start": [5, 2, 10]}
    free = fit_curve(shifted, x, y, **options)
    assert free.confint().loc["peak"].prod() < 0

    fit = fit_curve(shifted, x, y, bounds={"peak": (0, last_day)}, **options)
    assert fit.rss == pytest.approx(free.rss)
    assert fit.confint().loc["peak"].tolist() == pytest.approx([0, last_day], abs=0.25)


def test_a_shift_within_one_free_period_leaves_the_amplitude_on_one_side():
    x, rng = np.arange(70.0), np.random.default_rng(4)
    y = phased(x, 5, 2, rng.uniform(0, 6.28), 11) + rng.normal(0, 1.2, 70)

    def model(x, c, a, rise, period):
        return phased(x - rise, c, a, 0, period)

    bounded, free = (fit_curve(model, x, y, bounds=b) for b in ({"rise": (0, 11)}, None))
    sizes = sorted(bounded.confint().loc["a"].abs())
    assert sizes == pytest.approx(free.confint().loc["a"].tolist(), rel=1e-3)


def test_a_lag_between_groups_does_not_slip_by_whole_turns():
    x, groups = np.tile(np.linspace(0, 48, 60), 2), np.repeat(["A", "B"], 60)
    y = phased(x + MODIFIED_JULIAN, 5, 2, np.repeat([0.02, 1], 60), 11)
    y += np.random.default_rng(5).normal(0, 0.5, 120)
    widths = []
    for origin in (0, MODIFIED_JULIAN):
        fit = fit_curve(phased, x + origin, y, groups=groups, separate=["phase"])
        widths.append(np.ptp(fit.derived(lag=lambda phase: phase["B"] - phase["A"]).confint()))
    assert widths[1] == pytest.approx(widths[0], rel=1e-2)


def test_the_rounding_of_a_huge_phase_is_no_better_fit():
    def model(x, a, period, phase, c):
        return phased(x, c, a, phase, period)

    x, rng = 1.7e9 + np.arange(0, 86400, 900.0), np.random.default_rng(7)
    y = model(x, 3, 14400, rng.uniform(0, 6.28), 5) + rng.normal(0, 0.3, len(x))
    near, far = (fit_curve(model, t, y).confint().loc["period"] for t in (x - x[0], x))
    assert far.tolist() == pytest.approx(near.tolist(), abs=1)


@pytest.mark.parametrize("limits", [(0, 2 * np.pi), (0, None)])
def test_maximize_passes_through_the_bound_of_a_direction(limits):
    angles = np.random.default_rng(3).vonmises(5.5, 2, 30)
    fit = maximize(
        lambda mu, kappa: stats.vonmises.logpdf(angles, kappa, mu).sum(),
        start=[1, 1],
        bounds={"mu": limits, "kappa": (0, None)},
    )
    kappa, mu, _ = stats.vonmises.fit(angles, fscale=1)
    assert fit.params.tolist() == pytest.approx([mu % (2 * np.pi), kappa], rel=1e-5)
    assert fit.confint().loc["mu"].mean() == pytest.approx(fit.params["mu"], rel=1e-5)


def test_a_function_that_refuses_its_own_bound_is_still_fitted():
    def loglik(rate):
        if rate <= 0 or rate > 100:
            raise ValueError("an absurd rate")
        return -50 * (rate - 3) ** 2

    assert maximize(loglik, start=[3.1], bounds={"rate": (0, None)}).params[
        "rate"
    ] == pytest.approx(3)


def test_a_seasonal_log_likelihood_is_not_taken_for_a_likelihood():
    angles = 2 * np.pi * np.arange(36) / 12
    counts = np.random.default_rng(0).poisson(np.exp(5 + 0.25 * np.cos(angles - 2)))

    def loglik(level, swing, phase):
        logs = level + swing * np.cos(angles - phase)
        return np.sum(counts * logs - np.exp(logs))

    design = np.c_[np.ones(36), np.cos(angles), np.sin(angles)]
    level, c, s = sm.GLM(counts, design, sm.families.Poisson()).fit().params
    expected = [level, np.hypot(c, s), np.arctan2(s, c)]
    assert maximize(loglik, start=[1, 0.1, 1]).params.tolist() == pytest.approx(expected)


@pytest.mark.parametrize("limits", [(None, None), (-np.pi, np.pi)])
@pytest.mark.parametrize("phase", [2.0, 3.1, -2.4])
def test_a_climb_that_first_silences_a_wave_finds_its_phase(phase, limits):
    angles = 2 * np.pi * np.arange(48) / 24
    y = 2 * np.cos(angles - phase) + np.random.default_rng(0).normal(0, 1, 48)
    fit = maximize(
        lambda size, shift: -np.sum((y - size * np.cos(angles - shift)) ** 2) / 2,
        start=[1, 0],
        bounds={"size": (0, None), "shift": limits},
    )
    size, shift = fit.params
    assert size * np.exp(1j * shift) == pytest.approx(y @ np.exp(1j * angles) / 24, rel=1e-6)
    assert abs(shift) < 2 * np.pi


def test_a_frequency_that_is_kept_positive_has_a_positive_period():
    t = np.arange(12)
    y = np.sin(t / 4) + np.random.default_rng(0).normal(0, 1, 12)
    fit = maximize(
        lambda w, sd: stats.norm.logpdf(y, np.sin(w * t), sd).sum(),
        start=[0.25, 1],
        bounds={"w": (0, None), "sd": (0, None)},
    )
    periods = fit.derived(period=lambda w: 2 * np.pi / w).confint().to_numpy()[0]
    assert periods == pytest.approx(2 * np.pi / fit.confint().to_numpy()[0, ::-1], rel=1e-4)


def test_a_positive_phase_near_zero_spans_one_turn():
    fit = fit_curve(phased, *one_run(1, 0, 0.0), bounds={"a": (0, None), "phase": (0, None)})
    assert fit.confint().loc["phase"].tolist() == pytest.approx([0, 2 * np.pi])


def test_a_table_says_why_an_angles_interval_may_span_the_turn():
    near, clear = (
        fit_curve(phased, *one_run(1, 0, phase), bounds={"phase": (0, 2 * np.pi)})
        for phase in (0, 2)
    )
    assert "an angle" in repr(near)
    assert "an angle" not in repr(clear) + repr(near.derived(twice=lambda phase: 2 * phase))


def test_growth_far_from_the_origin_with_a_factor_that_does_not_drift_steadily():
    def logistic(age, most, first, rate):
        return most / (1 + (most / first - 1) * np.exp(-rate * age))

    ages, truth = np.arange(30.0, 55), [100, 1e-3, 0.28]
    y = logistic(ages, *truth) + np.random.default_rng(0).normal(0, 2, 25)
    expected = optimize.curve_fit(logistic, ages, y, truth)[0]
    assert fit_curve(logistic, ages, y).estimate == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("options", [{}, {"groups": np.arange(25) % 2, "separate": ["size"]}])
def test_growth_over_calendar_years_with_correlated_noise(options):
    years, ycov = np.linspace(0, 70, 25), 25 * linalg.toeplitz(0.5 ** np.arange(25))
    y = np.random.default_rng(1).multivariate_normal(
        10 * np.exp(0.03 * years), ycov, method="cholesky"
    )
    near, far = (
        fit_curve(lambda x, size, rate: size * np.exp(rate * x), x, y, ycov=ycov, **options)
        for x in (years, years + YEAR)
    )
    assert far.params["rate"] == pytest.approx(near.params["rate"], rel=1e-6)


def test_a_chance_tie_at_the_two_bounds_is_no_turn():
    rng = np.random.default_rng(11)
    x = np.sort(rng.uniform(0, 20, 30))
    y = 0.45 * np.sin(1.3 * x) + rng.normal(0, 0.5, 30)

    def loglik(w):
        return stats.norm.logpdf(y, 0.45 * np.sin(w * x), 0.5).sum()

    fit = maximize(loglik, start=[1.3], bounds={"w": (0.5, 10)})
    falls = [fit.loglik - loglik(end) for end in fit.confint().loc["w"]]
    assert falls == pytest.approx([stats.chi2.ppf(0.95, 1) / 2] * 2, rel=1e-4)
