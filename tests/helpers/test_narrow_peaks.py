"""A peak of a few points among thousands, with no start, against the fit from the true values."""

import numpy as np
import pytest

from helpers import fit_curve


def bump(x, centre, width):
    return np.exp(-(((x - centre) / width) ** 2) / 2)


def line_on_a_slope(x, a, centre, width, level, slope):
    return a * bump(x, centre, width) + level + slope * x


def two_lines(x, a, centre, width, weak, other, level, tau):
    return a * bump(x, centre, width) + weak * bump(x, other, width) + level * np.exp(-x / tau)


def spot(x, a, across, up, width, level):
    return a * bump(x[0], across, width) * bump(x[1], up, width) + level


def assert_found(model, x, y, truth, **options):
    expected = fit_curve(model, x, y, start=truth, **options).loglik
    assert fit_curve(model, x, y, **options).loglik == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", [2, 4, 5])
def test_one_line_in_a_long_spectrum(seed):
    rng, x = np.random.default_rng(seed), np.linspace(4000, 9000, 8000)
    truth = [10, rng.uniform(4100, 8900), 1.2, 20, -0.001]
    assert_found(line_on_a_slope, x, line_on_a_slope(x, *truth) + rng.normal(size=8000), truth)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_weak_line_beside_a_strong_one(seed):
    rng, x = np.random.default_rng(seed), np.arange(8192.0)
    truth = [2000, rng.uniform(500, 7000), 2.5, 70, rng.uniform(2000, 7000), 200, 3000]
    assert_found(two_lines, x, rng.poisson(two_lines(x, *truth)), truth, noise="poisson")


@pytest.mark.parametrize("seed", [0, 1])
def test_a_spot_on_an_image(seed):
    rng, x = np.random.default_rng(seed), np.indices((100, 100)).reshape(2, -1)[::-1]
    truth = [40, *rng.uniform(5, 95, 2), 1.1, 10]
    assert_found(spot, x, rng.poisson(spot(x, *truth)), truth, noise="poisson")


@pytest.mark.parametrize("glitch", [[30], [13, 25], [19, 20]])
def test_a_glitch_does_not_take_the_place_of_a_broad_peak(glitch):
    rng, x = np.random.default_rng(0), np.linspace(0, 100, 3000)
    truth = [1, 40, 3, 2, 0.01]
    y = line_on_a_slope(x, *truth) + rng.normal(size=3000)
    y[2500 : 2500 + len(glitch)] += glitch
    assert_found(line_on_a_slope, x, y, truth)
