"""fit_curve finds the right minimum, in any units, with or without start values."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import curve_fit, lsq_linear

from benchmarks import nist
from helpers import FitError, fit_curve


def noise(n, sd):
    return np.random.default_rng(0).normal(0, sd, n)


def peak(x, height, centre, width):
    return height * np.exp(-0.5 * ((x - centre) / width) ** 2)


def decay(x, a, b, c):
    return a * np.exp(-b * x) + c


def growth(x, a, b):
    return a * np.exp(b * x)


def wave(x, a, w, phase):
    return a * np.sin(w * x + phase)


def line(x, a, b):
    return a * x + b


def polynomial(x, *coefficients):
    return np.polyval(coefficients, x)


def assert_as_from_truth(model, x, truth, sd, **options):
    """The fit agrees with scipy's, which is given the true parameters to start from."""
    y = model(x, *truth) + noise(x.shape[-1], sd)
    expected, cov = curve_fit(model, x, y, truth, ftol=1e-14, xtol=1e-14)
    fit = fit_curve(model, x, y, **options)
    assert np.abs(fit.estimate - expected) / np.sqrt(np.diag(cov)) == pytest.approx(0, abs=0.02)


@pytest.mark.parametrize(
    ("model", "x", "truth", "sd", "expected"),
    [
        (peak, np.linspace(640, 670, 61), (30, 656, 2), 0.5, (29.8533, 656.021, 2.01309)),
        (decay, np.arange(45, 301, 15), (70, 0.015, 21), 0.3, (69.6468, 0.0146681, 20.6386)),
        (growth, np.arange(0, 121, 10), (40, 0.02), 2, (40.567, 0.0198162)),
        (wave, np.linspace(0, 15, 120), (3, 4.2, 0.5), 0.3, (2.94171, 4.20095, 0.48702)),
    ],
)
def test_cases_that_defeat_default_starts(model, x, truth, sd, expected):
    fit = fit_curve(model, x, model(x, *truth) + noise(len(x), sd))
    assert fit.estimate == pytest.approx(expected, rel=2e-5)


@pytest.mark.parametrize("problem", nist.references(), ids=lambda problem: problem.name)
def test_nist_certified_values(problem):
    for start in problem.starts:
        fit = fit_curve(problem.model, problem.x, problem.y, start=start)
        assert nist.correct_digits(fit.params, problem.params) >= 6
        if problem.name != "Lanczos1":  # its residuals are rounding error
            assert nist.correct_digits(fit.stderr, problem.stderr) >= 4
    assert problem.is_minimum(fit_curve(problem.model, problem.x, problem.y).params)


@settings(max_examples=15)
@given(st.floats(-9, 9), st.floats(-9, 9))
def test_a_change_of_units_changes_nothing_else(x_decades, y_decades):
    x = np.linspace(0, 10, 40)
    y = peak(x, 5, 4, 0.8) + noise(40, 0.1)
    x_unit, y_unit = 10**x_decades, 10**y_decades
    plain = fit_curve(peak, x, y, start=[5, 4, 1])
    scaled = fit_curve(peak, x * x_unit, y * y_unit)
    units = [y_unit, x_unit, x_unit]
    np.testing.assert_allclose(scaled.params / units, plain.params, rtol=1e-6)
    np.testing.assert_allclose(scaled.stderr / units, plain.stderr, rtol=1e-5)


def test_the_same_input_gives_the_same_bits():
    x = np.linspace(0, 15, 300)
    y = wave(x, 3, 4.2, 0.5) + noise(300, 0.3)
    assert fit_curve(wave, x, y).params.equals(fit_curve(wave, x, y).params)


def test_a_start_leads_to_the_minimum_near_it():
    x = np.linspace(0, 15, 120)
    y = wave(x, 3, 4.2, 0.5) + noise(120, 0.3)
    expected = curve_fit(wave, x, y, [1, 1, 1], ftol=1e-14)[0]
    assert fit_curve(wave, x, y, start=[1, 1, 1]).estimate == pytest.approx(expected, rel=1e-3)
    assert expected[1] < 2


@pytest.mark.parametrize("centre", [2, 8])
def test_a_partial_start_chooses_between_peaks(centre):
    x = np.linspace(0, 10, 100)
    y = peak(x, 5, 2, 0.4) + peak(x, 4, 8, 0.4)
    fit = fit_curve(peak, x, y, start={"centre": centre + 0.2})
    assert fit.params["centre"] == pytest.approx(centre, abs=1e-3)


def test_a_start_on_a_plateau_is_not_handed_back():
    x = np.linspace(640, 670, 61)
    with pytest.raises(FitError, match="other start values, or none"):
        fit_curve(peak, x, peak(x, 30, 656, 2), start=[1, 1, 1])


@pytest.mark.parametrize("phase", [-3, -1.5, 0, 1, 2.5])
@pytest.mark.parametrize("first", [0, 0.37])
def test_the_plain_wave_is_chosen(phase, first):
    assert_as_from_truth(wave, first + np.arange(25.0), (2, 1.9, phase), 0.05)


def test_the_plain_period_and_delay_are_chosen():
    def seasons(t, size, period, delay, mean):
        return size * np.cos(2 * np.pi * (t - delay) / period) + mean

    assert_as_from_truth(seasons, np.arange(48.0), (9, 12, -4, 15), 0.5)


def test_uneven_sampling_reveals_a_period_shorter_than_the_mean_gap():
    x = np.sort(np.random.default_rng(1).uniform(0, 100, 80))
    assert_as_from_truth(wave, x, (2, 5.5, 1), 0.2)


def test_overlapping_peaks_on_a_background():
    def spectrum(x, a, m, s, b, n, t, c, rate):
        return peak(x, a, m, s) + peak(x, b, n, t) + growth(x, c, rate)

    x, truth = np.linspace(0, 100, 120), (5, 40, 6, 4, 58, 5, 5, -0.03)
    y = spectrum(x, *truth) + noise(120, 0.05)
    expected = spectrum(x, *curve_fit(spectrum, x, y, truth)[0])
    assert fit_curve(spectrum, x, y).predict(x) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "truth", "sd"),
    [(peak, (5, 61, 0.03), 0.3), (peak, (0.3, 61, 4), 1), (wave, (1, 40, 1), 1)],
)
def test_a_large_sample_keeps_narrow_and_faint_features(model, truth, sd):
    assert_as_from_truth(model, np.linspace(0, 100, 50_000), truth, sd)


@pytest.mark.parametrize(
    ("model", "truth"),
    [
        (lambda x, a, m, c: a * np.abs(x - m) + c, (2, 4.1, 1)),
        (lambda x, a, b, k: np.where(x < k, a * x, a * k + b * (x - k)), (2, -1, 6.1)),
        (lambda x, a, top: np.clip(a * x, None, top), (2, 11)),
        (lambda x, a, b, c: a / (1 + b * np.exp(np.clip(-c * x, -50, 50))), (8, 1e4, 2)),
    ],
)
def test_models_with_corners(model, truth):
    assert_as_from_truth(model, np.linspace(0, 10, 41), truth, 0.1)


def test_a_minimum_exactly_on_a_corner():
    x = np.arange(-4.0, 5)
    y = np.abs(x) - (x == 0) + 0.01 * x
    fit = fit_curve(lambda x, a, m, c: a * np.abs(x - m) + c, x, y)
    slope, intercept = np.polyfit(np.abs(x), y, 1)
    assert fit.estimate == pytest.approx([slope, 0, intercept], abs=1e-4)


@pytest.mark.parametrize("offset", [2000, 1e9])
def test_x_far_from_zero(offset):
    x = np.arange(40.0)
    y = peak(x, 5, 17, 3) + noise(40, 0.1)
    near, far = fit_curve(peak, x, y), fit_curve(peak, x + offset, y)
    assert far.estimate - [0, offset, 0] == pytest.approx(near.estimate, rel=1e-5)
    np.testing.assert_allclose(far.stderr, near.stderr, rtol=1e-3)
    near, far = fit_curve(line, x, y), fit_curve(line, x + offset, y)
    assert far.params["a"] == pytest.approx(near.params["a"], rel=1e-5)
    np.testing.assert_allclose(far.confint().loc["a"], near.confint().loc["a"], rtol=1e-4)


@pytest.mark.parametrize(
    ("degree", "x"),
    [(15, np.linspace(0, 1, 60)), (10, np.linspace(-9, -3, 80)), (4, np.arange(1990.0, 2025))],
)
def test_ill_conditioned_polynomials(degree, x):
    y = np.sin(6 * (x - x[0]) / np.ptp(x)) + noise(len(x), 0.05)
    fit = fit_curve(polynomial, x, y, start=np.ones(degree + 1))
    assert fit.predict(x) == pytest.approx(np.polynomial.Chebyshev.fit(x, y, degree)(x), abs=1e-4)


@settings(max_examples=25)
@given(st.lists(st.integers(-3, 3), min_size=3, max_size=3), st.booleans())
def test_bounded_polynomial_matches_scipy(low, started):
    x, low = np.linspace(-1, 2, 15), np.array(low, float)
    y = x**2 - x + noise(15, 0.3)
    bounds = {name: (limit, limit + 2) for name, limit in zip("abc", low, strict=True)}
    start = low + 1 if started else None
    fit = fit_curve(lambda x, a, b, c: a * x**2 + b * x + c, x, y, bounds=bounds, start=start)
    expected = lsq_linear(np.vander(x, 3), y, (low, low + 2), method="bvls").x
    assert fit.estimate == pytest.approx(expected, abs=1e-7)


def test_the_model_is_never_called_outside_its_bounds():
    seen = []

    def watched(x, a, b, c):
        seen.append([np.min(a), np.min(b), 0.5 - np.max(b)])
        return decay(x, a, b, c)

    x = np.linspace(0, 4, 30)
    y = decay(x, 3, 1.3, 1) + noise(30, 0.1)
    fit = fit_curve(watched, x, y, bounds={"a": (0, None), "b": (0, 0.5)})
    fit.confint()
    assert fit.params["b"] == 0.5
    assert np.nanmin(seen) >= 0


@pytest.mark.parametrize("start", [None, [1, 1]])
@pytest.mark.parametrize(
    "model",
    [lambda x, a, b: a * b * x, lambda x, a, b: (a + b) * x, lambda x, a, b: a * np.exp(x / 9 + b)],
)
def test_parameters_that_cannot_be_told_apart(model, start):
    x = np.arange(1.0, 11)
    with pytest.raises(FitError, match="a and b cannot be told apart"):
        fit_curve(model, x, 3 * x + noise(10, 0.1), start=start)


def test_an_unused_parameter_is_named():
    with pytest.raises(FitError, match="do not determine b"):
        fit_curve(lambda x, a, b: a * x, [1, 2, 3], [2, 4, 7])


@pytest.mark.parametrize("started", [False, True])
@pytest.mark.parametrize(
    ("model", "truth"),
    [
        (lambda x, a, b: a * x / (b + x), lambda x: 2 * x),
        (lambda x, a, b: a * x / (abs(b) + x), lambda x: x + 0.02 * x**2),
        (lambda x, a, b: a * np.tanh(b * x), lambda x: x + 0.02 * x**2),
        (lambda x, a, b: a * (1 - np.exp(-b * x)), lambda x: 5 - 0.01 * x),
    ],
)
def test_an_optimum_at_infinity_is_refused(model, truth, started):
    x = np.arange(1.0, 11)
    with pytest.raises(FitError, match="infinity"):
        fit_curve(model, x, truth(x), start=[1, 1] if started else None)


@pytest.mark.parametrize("rate", [0, 0.5])
@pytest.mark.parametrize(
    "model", [decay, lambda x, a, b, c, d: a * np.exp(-b * x) + c * np.exp(-d * x)]
)
def test_exact_data_do_not_hide_a_spare_term(model, rate):
    x = np.linspace(0, 10, 40)
    y = 3 * np.exp(-rate * x) if model is not decay else np.full(40, 3 + rate)
    with pytest.raises(FitError, match=r"do not determine|told apart"):
        fit_curve(model, x, y)


@pytest.mark.parametrize("seed", range(6))
def test_the_best_of_the_shallow_minima_at_a_corner(seed):
    x = np.linspace(0, 10, 200)
    y = np.maximum(x - 4, 0) + np.random.default_rng(seed).normal(0, 0.5, 200)
    scan = [np.polyfit(np.maximum(x - m, 0), y, 1, full=True)[1] for m in np.arange(3, 5, 0.005)]
    fit = fit_curve(lambda x, a, m, c: a * np.maximum(x - m, 0) + c, x, y)
    assert fit.rss <= np.min(scan) * (1 + 1e-7)


def test_a_delay_is_unwound_when_x_is_a_julian_date():
    def orbit(t, size, period, delay):
        return size * np.sin(2 * np.pi * (t - delay) / period)

    t = 2_450_000 + np.sort(np.random.default_rng(0).uniform(0, 7000, 400))
    size, period, delay = fit_curve(orbit, t, orbit(t, 7, 1194, 100) + noise(400, 3)).params
    assert (size, period) == pytest.approx((7, 1194), rel=0.05)
    assert abs(delay - t.mean()) <= period / 2


@pytest.mark.parametrize("unit", [1, 1e3, 1e6])
def test_a_centre_is_searched_even_if_its_peak_is_hard_to_bring_into_view(unit):
    def triplet(x, a, m, s, b, n, t, c, o, u, base):
        return peak(x, a, m, s) + peak(x, b, n, t) + peak(x, c, o, u) + base

    x = np.linspace(400, 500, 71)
    truth = (2, 438, 3.5, 3, 450, 3.2, 2, 463, 4.3, 2)
    y = triplet(x, *truth) + noise(71, 0.03)
    expected = triplet(x, *curve_fit(triplet, x, y, truth)[0])
    assert fit_curve(triplet, x * unit, y).predict(x * unit) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("slow", [0.25, 0.4, 0.55])
def test_beats_written_as_a_product(slow):
    def beats(x, a, slow, fast, phase):
        return np.cos(slow * x) * wave(x, a, fast, phase)

    x = np.linspace(0, 20, 130)
    truth = beats(x, 2, slow, 4.3, 1)
    assert fit_curve(beats, x, truth + noise(130, 0.05)).predict(x) == pytest.approx(
        truth, abs=0.05
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_of_two_equal_optima_the_one_near_the_data_is_chosen(weighted):
    def vapour(t, boiling, b, c):  # crosses 0 again near t = 1e10
        return b / boiling - b / t + c * np.log(t / boiling)

    t, errors = np.linspace(273, 633, 19), np.geomspace(0.1, 4e-4, 19)
    y = vapour(t, 630, 7600, -0.8) + noise(19, 1) * errors
    fit = fit_curve(vapour, t, y, yerr=errors if weighted else None)
    assert fit.params["boiling"] == pytest.approx(630, rel=0.01)


@pytest.mark.parametrize("unit", [1e-7, 1, 1e3])
def test_an_ill_conditioned_polynomial_within_bounds(unit):
    x = np.linspace(0, 2, 40)
    y = np.sin(3 * x) + noise(40, 0.02)
    low = np.where(np.arange(12) % 3 == 1, 0, -np.inf)
    expected = lsq_linear(np.vander(x, 12), y, (low, np.inf), method="bvls", tol=1e-15)

    def model(x, a, b, c, d, e, f, g, h, i, j, k, m):
        return sum(p * x**n for n, p in enumerate((m, k, j, i, h, g, f, e, d, c, b, a)))

    fit = fit_curve(model, x * unit, y, bounds=dict.fromkeys("behk", (0, None)))
    assert fit.rss == pytest.approx(2 * expected.cost, rel=1e-6)


def test_a_minimum_that_leaves_a_pattern_must_be_found_twice(monkeypatch):
    x = np.linspace(0, 100, 230)
    y = np.sqrt(x) + noise(230, 0.05)
    expected = curve_fit(growth, x, y, [3, 0.01])[0]
    assert fit_curve(growth, x, y).estimate == pytest.approx(expected, rel=1e-4)
    monkeypatch.setattr("helpers.numerics.fitting.unstarted.SEARCHES", 1)
    with pytest.raises(FitError, match=f"not sure of the minimum.*a = {expected[0]:.3f}"):
        fit_curve(growth, x, y)


def test_a_peak_far_below_the_noise_is_found_in_a_large_sample():
    def peak(x, a, m, w, c):
        return a * np.exp(-(((x - m) / w) ** 2) / 2) + c

    x = np.linspace(0, 100, 20_000)
    y = np.random.default_rng(2).normal(peak(x, 0.3, 37, 2, 1))
    assert fit_curve(peak, x, y).params["m"] == pytest.approx(37, abs=1)
