"""Minima that are nearly as low as the best, with no ridge between them."""

import numpy as np
import pytest
from scipy import optimize, stats

from helpers import fit_curve


def wave(t, a, f, phase, c):
    return a * np.sin(2 * np.pi * f * t + phase) + c


def two_runs(seed, noise=0.6, size=15, gap=60):
    """The number of cycles in the gap between the runs is in doubt."""
    rng = np.random.default_rng(seed)
    t = np.sort(np.r_[rng.uniform(0, 6, size), rng.uniform(gap, gap + 6, size)])
    y = wave(t, 2, rng.uniform(0.1, 0.3), rng.uniform(-3, 3), 1)
    return t, y + rng.normal(0, noise, len(t))


def periodogram(t, y, frequencies):
    """The least RSS at each frequency, by linear regression."""
    angles = 2 * np.pi * frequencies[:, None] * t
    q = np.linalg.qr(np.stack([np.sin(angles), np.cos(angles), 1 + 0 * angles], axis=-1))[0]
    return y @ y - ((q.mT @ y) ** 2).sum(axis=1)


@pytest.mark.parametrize("seed", [1, 11, 15, 25, 73, 129])
def test_an_interval_spans_every_count_of_cycles_that_fits(seed):
    t, y = two_runs(seed)
    frequencies = np.arange(0.02, 0.6, 5e-5)
    rss = periodogram(t, y, frequencies)
    within = frequencies[rss < rss.min() * (1 + stats.t.ppf(0.975, 26) ** 2 / 26)]
    assert np.diff(within).max() > 0.01

    fit = fit_curve(wave, t, y)
    assert fit.rss == pytest.approx(rss.min(), rel=1e-3)
    assert fit.confint().loc["f"].tolist() == pytest.approx(within[[0, -1]], abs=1e-4)
    period = fit.derived(period=lambda f: 1 / f).confint().loc["period"]
    assert period.tolist() == pytest.approx(1 / within[[-1, 0]], rel=1e-3)
    profile = fit.profile("f", within[::5])
    expected = fit.loglik - 15 * np.log(periodogram(t, y, within[::5]) / fit.rss)
    assert profile.loglik == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("noise", "size", "gap"), [(0.4, 20, 600), (2.5, 400, 150)])
@pytest.mark.parametrize("seed", range(2))
def test_it_does_so_for_many_rivals_and_for_many_points(seed, noise, size, gap):
    t, y = two_runs(seed, noise, size, gap)
    fit = fit_curve(wave, t, y, yerr=noise)
    frequencies = fit.params["f"] + np.arange(-0.04, 0.04, 0.02 / gap)
    within = frequencies[periodogram(t, y, frequencies) / noise**2 < fit.deviance + 3.84]
    assert np.ptp(within) > 0.9 / gap
    assert list(fit.confint().loc["f"]) == pytest.approx(within[[0, -1]], abs=0.1 / gap)
    assert abs(fit.params["phase"]) <= np.pi


def test_a_fit_names_its_rival_only_if_it_has_one():
    assert "Another fit, near a = " in str(fit_curve(wave, *two_runs(1)))
    assert fit_curve(wave, *two_runs(1, noise=0.02)).notes == ()


@pytest.mark.parametrize("seed", range(6))
def test_a_peak_that_has_only_changed_its_name_is_no_rival(seed):
    def peaks(x, a1, m1, a2, m2):
        return a1 * np.exp(-((x - m1) ** 2)) + a2 * np.exp(-((x - m2) ** 2))

    # The second peak of the model may take either of two equal bumps.
    x = np.linspace(0, 40, 121)
    y = peaks(x, 4, 20, 3.98, 30) + 20 * np.exp(-((x - 10 + seed / 2) ** 2))
    ends = fit_curve(peaks, x, y, yerr=1).confint().loc[["m1", "m2"]]
    strong, weak = ends.sort_values("upper").to_numpy()
    assert strong == pytest.approx(10 - seed / 2, abs=0.1)
    assert weak == pytest.approx([20, 30], abs=0.4)


def test_a_rival_with_its_terms_in_another_order_still_counts():
    def peaks(x, a1, m1, a2, m2):
        return a1 * np.exp(-((x - m1) ** 2) / 1.28) + a2 * np.exp(-((x - m2) ** 2) / 1.28)

    x = np.linspace(0, 20, 80)
    y = peaks(x, 5, 6, 0.6, 14) + np.random.default_rng(6).normal(0, 0.5, 80)
    fit = fit_curve(peaks, x, y, yerr=0.5)
    apart = optimize.least_squares(lambda p: (peaks(x, *p) - y) / 0.5, [5, 6, 0.6, 14])
    assert 0 < 2 * apart.cost - fit.deviance < 1
    strong, weak = sorted(fit.confint().loc[["m1", "m2"], "upper"])
    assert strong < 9 < apart.x[3] < weak


@pytest.mark.parametrize("seed", [0, 1, 2, 10])
@pytest.mark.parametrize("name", ["f", "f[u]"])
def test_groups_find_every_count_of_cycles_too(seed, name):
    rng = np.random.default_rng(seed)
    f, groups = rng.uniform(0.1, 0.3), []
    for level in range(2):
        t = np.sort(np.r_[rng.uniform(0, 6, 15), rng.uniform(60, 66, 15)])
        groups.append((t, wave(t, 2, f, rng.uniform(-3, 3), level) + rng.normal(0, 0.8, 30)))
    frequencies = np.arange(0.02, 0.6, 5e-5)
    u, v = (periodogram(t, y, frequencies) / 0.8**2 for t, y in groups)
    chi_squared = u + (v if name == "f" else v.min())
    within = frequencies[chi_squared < chi_squared.min() + stats.chi2.ppf(0.95, 1)]

    separate = ["a", "phase", "c"] + ["f"] * (name != "f")
    labels = np.repeat(["u", "v"], 30)
    fit = fit_curve(wave, *np.hstack(groups), yerr=0.8, groups=labels, separate=separate)
    ends = fit.confint()
    assert fit.deviance == pytest.approx(chi_squared.min(), abs=0.01)
    assert ends.loc[name].tolist() == pytest.approx(within[[0, -1]], abs=1e-4)
    assert ends.loc[["a[u]", "a[v]"], "lower"].min() > 0


def two_lines(x, a, shared, b, own):
    return a * np.exp(-((x - shared) ** 2)) + b * np.exp(-((x - own) ** 2))


def two_rates(x, a, shared, b, own):
    return a * np.exp(-shared * x) + b * np.exp(-own * x)


@pytest.mark.parametrize(("model", "values"), [(two_lines, [3, 7]), (two_rates, [2, 0.2])])
@pytest.mark.parametrize("seed", range(6))
def test_groups_find_which_of_two_like_terms_is_the_shared_one(model, values, seed):
    rng, x, labels = np.random.default_rng(seed), np.linspace(0, 10, 40), np.repeat(range(3), 40)
    (shared, own), (a, b) = rng.permutation(values), rng.uniform(1, 4, (2, 3))
    own, x = own * np.array([0.85, 1, 1.15]), np.tile(x, 3)
    y = model(x, a[labels], shared, b[labels], own[labels]) + rng.normal(0, 0.03, 120)
    oracle = optimize.least_squares(
        lambda p: model(x, p[labels], p[3], p[4 + labels], p[7 + labels]) - y,
        [*a, shared, *b, *own],
    )
    fit = fit_curve(model, x, y, groups=labels, separate=["a", "b", "own"])
    assert fit.estimate == pytest.approx(oracle.x, rel=1e-4)
    assert fit.notes == ()


def test_groups_that_cannot_tell_which_term_is_shared_span_both():
    x, labels = np.tile(np.linspace(0, 10, 40), 3), np.repeat(range(3), 40)
    y = two_lines(x, 3, 3, 2, 7) + np.random.default_rng(1).normal(0, 0.3, 120)
    options = {"groups": labels, "separate": ["a", "b", "own"], "yerr": 0.3}
    first, second = (fit_curve(two_lines, x, y, start=[2, m, 2, 10 - m], **options) for m in (3, 7))
    assert abs(first.deviance - second.deviance) < 3
    lower, upper = fit_curve(two_lines, x, y, **options).confint().loc["shared"]
    assert lower < first.params["shared"] < second.params["shared"] < upper


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("size", "days", "period", "sd", "nightly"),
    [
        (30, 365, 3.52, 0.4, False),
        (40, 1100, 4.23, 0.4, False),
        (35, 900, 3.1, 0.4, True),
        (50, 365, 0.567, 1.0, False),
        (1000, 3000, 0.57, 1.0, False),
    ],
)
def test_a_period_far_shorter_than_the_gaps_between_uneven_times(
    size, days, period, sd, nightly, seed
):
    rng = np.random.default_rng(seed)
    t = np.sort(rng.uniform(0, days, size))
    t = t.round() + rng.uniform(-0.15, 0.15, size) if nightly else t
    y = wave(t, 2, 1 / period, 0.8, 1) + rng.normal(0, sd, size)
    expected = optimize.curve_fit(wave, t, y, [2, 1 / period, 0.8, 1])[0]
    assert fit_curve(wave, t, y).params["f"] == pytest.approx(expected[1], rel=1e-6)


def test_a_slow_wave_through_few_uneven_times_is_not_lost_to_a_fast_one_that_fits_by_chance():
    found = []
    for rng in map(np.random.default_rng, range(30)):
        t = np.sort(rng.uniform(0, 100, 9))
        found.append(fit_curve(wave, t, wave(t, 2, 0.025, 0.8, 1) + rng.normal(0, 0.4, 9)))
    assert max(fit.params["f"] for fit in found) < 0.3


def test_a_slow_wave_seen_nightly_is_not_lost_to_its_alias_of_about_a_day():
    for rng in map(np.random.default_rng, range(60)):
        t = np.sort(rng.choice(90, 30, replace=False)) + rng.normal(0, 0.02, 30)
        y = wave(t, 1, 1 / 14, 1, 12) + rng.normal(0, 0.5, 30)
        assert fit_curve(wave, t, y).params["f"] == pytest.approx(1 / 14, rel=0.1)
