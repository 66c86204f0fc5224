"""Answers that students reach by other routes than a key's own, sound or mistaken."""

import numpy as np
import pytest
from scipy import special, stats
from scipy.optimize import brentq, curve_fit

from course import Checker
from course.checking.verdict import State

STUDENTS = [f"k{number:03}" for number in range(60)]


def test_a_profile_interval_may_use_the_unrounded_cut():
    cut = stats.chi2.ppf(0.95, 1) / 2

    def excess(p, x, m):
        return x * np.log(x / m / p) + (m - x) * np.log((1 - x / m) / (1 - p)) - cut

    for number in range(300):
        check = Checker(f"k{number:03}")
        x, m = check.data("12.2")
        ends = [brentq(excess, x / m, far, args=(x, m)) for far in (1e-9, 0.9)]
        assert check.result("12.2b", np.round(ends, 3)).verdict.state is State.RIGHT, number


@pytest.mark.parametrize(
    ("volume", "state"), [(0.44, State.RIGHT), (0.441, State.RIGHT), (0.442, State.NOT_YET)]
)
def test_a_solver_may_put_a_volume_across_a_rounding_edge(volume, state):
    subject_2 = next(c for c in map(Checker, STUDENTS) if c.data("21.3")[2].max() == 8.33)
    assert subject_2.result("21.3a", [1.94, 0.102, volume]).verdict.state is state


def test_a_limit_from_a_negative_signal_is_named():
    check = next(c for c in map(Checker, STUDENTS) if c.data("17.5")[0] == 3)
    top = brentq(lambda mu: stats.poisson.logpmf(3, 3) - stats.poisson.logpmf(3, mu) - 1.92, 3, 50)
    assert check.result("17.5c", top - 6).verdict.slip == "maximum at a negative signal"


def test_a_rescaled_covariance_is_named():
    check = Checker("k001")
    t, y = check.data("19.5").to_numpy().T
    noise = 0.5**2 * np.eye(20) + 1.5**2
    _, cov = curve_fit(lambda t, a, rate: a * np.exp(-rate * t), t, y, [50, 0.2], sigma=noise)
    assert check.result("19.5c", cov[1, 1] ** 0.5).verdict.slip == "relative for absolute weights"


def test_a_posterior_mean_is_not_taken_for_the_peak_alone():
    check = Checker()
    weeks = check.data("22.3")
    rates = np.arange(0.0001, 4, 0.0001)
    weights = special.softmax(len(weeks) * np.log(rates) - rates * weeks.sum())
    assert "posterior mean" in check.result("22.3b", weights @ (1 / rates)).verdict.message
