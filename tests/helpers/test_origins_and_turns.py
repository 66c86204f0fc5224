"""Neither the origin of x nor the place where a phase is cut may change a fit."""

import numpy as np
import pytest
from scipy import stats

from helpers import fit_curve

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
    x, y = one_run(5, 0, 1.0)
    near, far = (fit_curve(phased, x + origin, y, yerr=1.5, xerr=0.15) for origin in (0, 59_000))
    assert far.confint().loc["a"].tolist() == pytest.approx(near.confint().loc["a"], rel=1e-2)
