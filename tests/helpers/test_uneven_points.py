"""No start, and points whose spacing can hide what a curve does, against a fit from the truth."""

import numpy as np
import pytest
from scipy import optimize

from helpers import FitError, fit_curve


def slit(x, a, k, m):
    return a * np.sinc(k * (x - m)) ** 2


def wave(x, a, w, phase, c):
    return a * np.sin(w * x + phase) + c


def bell(x, a, m, s, c):
    return a * np.exp(-((x - m) ** 2) / 2 / s**2) + c


def transit(t, period, middle, depth, length, level):
    away = abs((t - middle + period / 2) % period - period / 2)
    return level - depth * np.clip((length / 2 - away) / (0.1 * length), 0, 1)


def assert_same_curve(model, x, y, truth):
    expected = model(x, *optimize.curve_fit(model, x, y, truth)[0])
    assert fit_curve(model, x, y).predict(x) == pytest.approx(expected, abs=1e-3 * np.ptp(y))


@pytest.mark.parametrize("seed", [9, 10, 14, 16, 21, 25, 31, 40, 44, 46])
def test_a_tall_fast_pattern_does_not_hide_between_random_points(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0.05, 10, rng.integers(8, 26)))
    assert_same_curve(slit, x, slit(x, 5, 0.5, 5) + rng.normal(0, 0.25, len(x)), [5, 0.5, 5])


@pytest.mark.parametrize("seed", range(4))
def test_a_peak_whose_top_was_not_measured_is_still_found(seed):
    x = np.r_[1:3.6:6j, 6.4:9:6j]
    y = bell(x, 20, 5, 0.9, 1) + np.random.default_rng(seed).normal(0, 0.1, 12)
    assert_same_curve(bell, x, y, [20, 5, 0.9, 1])


@pytest.mark.parametrize("seed", [15, 23, 32, 37, 44])
def test_hourly_duplicates_give_the_daily_wave_and_no_alias(seed):
    rng, hours = np.random.default_rng(seed), np.add.outer(np.arange(500), [0, 5 / 60]).ravel()
    truth = [1.5, 2 * np.pi / 24, rng.uniform(-3, 3), 3]
    assert_same_curve(wave, hours, wave(hours, *truth) + rng.normal(0, 0.6, 1000), truth)


@pytest.mark.parametrize("seed", [1, 4, 5, 15])
def test_a_brief_transit_keeps_its_flat_bottom(seed):
    rng, days = np.random.default_rng(seed), np.arange(0, 27, 1 / 48)
    truth = [rng.uniform(2, 7), rng.uniform(0.3, 1.8), 0.008, 0.13, 1]
    y = transit(days, *truth) + rng.normal(0, 0.001, len(days))
    fit = fit_curve(transit, days, y)
    assert fit.rss <= np.sum((y - transit(days, *truth)) ** 2)
    assert fit.estimate[[0, 2, 3]] == pytest.approx(np.take(truth, [0, 2, 3]), rel=0.1)


def test_a_much_worse_fit_does_not_displace_a_peak_seen_only_by_its_feet():
    x = np.array([1.6, 2.01, 2.12, 2.6, 3.38, 7.84, 7.87, 8.19, 8.34, 8.39, 8.57])
    y = np.array([2.46, 2.8, 2.78, 3.34, 5.69, 2.78, 2.66, 2.44, 2.41, 2.46, 2.24])
    with pytest.raises(FitError, match=r"m = 4\.9.*at infinity"):  # the feet set no height
        fit_curve(lambda x, a, m, s, c: a / (1 + ((x - m) / s) ** 2) + c, x, y)
