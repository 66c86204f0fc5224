"""What chapter 19 prints and its answer key, against statsmodels, scipy and iminuit."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from iminuit import Minuit
from scipy import stats
from statsmodels.tsa.arima.model import ARIMA

from book.keys.tables import table

FIRST, SECOND = "19_correlated_noise.ipynb", "19b_covariance.ipynb"
YEAR = 365.25


def waves(day):
    angle = 2 * np.pi * np.asarray(day) / YEAR
    return np.column_stack([np.ones(len(angle)), np.cos(angle), np.sin(angle)])


def ar1_fit(y, design):
    """The exact maximum-likelihood regression with AR(1) noise."""
    model = ARIMA(np.asarray(y), exog=design, order=(1, 0, 0), trend="n")
    return model.fit(method="innovations_mle", gls=True)


def ar1_matrix(times, phi, sigma):
    return sigma**2 * phi ** np.abs(np.subtract.outer(times, times))


def row(shown, name):
    """The numbers in each printed table's row of this name."""
    found = re.findall(rf"^{name} +([-\d. ]+)$", shown, flags=re.MULTILINE)
    return [[float(number) for number in numbers.split()] for numbers in found]


def test_tokyo_fit_is_that_of_statsmodels(printed):
    tokyo = table("tokyo_temperature.csv")
    fit = ar1_fit(tokyo["temperature"], waves(tokyo["day"]))
    _, cosine, sine, phi, _ = fit.params
    peak = np.arctan2(sine, cosine) % (2 * np.pi) * YEAR / (2 * np.pi)
    shown = printed(FIRST)
    assert row(shown, "peak")[1][0] == pytest.approx(peak, abs=0.01)
    assert row(shown, "amplitude")[1][0] == pytest.approx(np.hypot(cosine, sine), abs=0.002)
    assert row(shown, "phi")[0][0] == pytest.approx(phi, abs=2e-4)
    assert float(re.findall(r"log L = (\S+),", shown)[1]) == pytest.approx(fit.llf, abs=0.002)
    assert pd.Timestamp("2023-12-31") + pd.Timedelta(days=round(peak)) == pd.Timestamp("2024-07-30")


def test_simulated_scatter_is_that_of_the_sandwich_formula(printed):
    days = np.arange(1, 367)
    solver = np.linalg.pinv(waves(days))
    angle = 2 * np.pi * 212 / YEAR
    d = np.array([0, -np.sin(angle), np.cos(angle)]) * YEAR / (2 * np.pi * 11.2)
    exact = np.sqrt(d @ solver @ ar1_matrix(days, 0.65, 2.5) @ solver.T @ d)
    simulated = float(re.search(r"s\.d\. ([\d.]+) days", printed(FIRST))[1])
    assert simulated == pytest.approx(exact, rel=0.07)


def test_lake_interval_is_where_statsmodels_likelihood_falls_by_the_cut(printed):
    huron = table("lake_huron.csv")
    t, level = (huron["year"].to_numpy() - 1920) / 100, 0.3048 * huron["level"].to_numpy()
    best = ar1_fit(level, sm.add_constant(t))

    ends = row(printed(FIRST), "a")[-1]
    drops = [best.llf - ar1_fit(level - slope * t, np.ones(len(t))).llf for slope in ends]
    assert drops == pytest.approx([1.92, 1.92], abs=0.03)
    assert ends[0] < 0 < ends[1]


def test_lake_trend_under_ar2_is_that_of_statsmodels(printed):
    huron = table("lake_huron.csv")
    t, level = (huron["year"].to_numpy() - 1920) / 100, 0.3048 * huron["level"].to_numpy()
    sloping, flat = (
        ARIMA(level, exog=design, order=(2, 0, 0), trend="n").fit(
            method="innovations_mle", gls=True
        )
        for design in (sm.add_constant(t), np.ones(len(t)))
    )
    gain = sloping.llf - ar1_fit(level, sm.add_constant(t)).llf
    p = stats.chi2.sf(2 * (sloping.llf - flat.llf), 1)
    assert f"over AR(1): {gain:.1f}" in printed(FIRST)
    assert f"a = {sloping.params[1]:.2f}, p = {p:.3f}" in printed(FIRST)


@pytest.mark.parametrize("phi", [-0.7, 0, 0.95])
def test_copied_ar1_functions_on_other_data(copied, phi):
    page = copied(FIRST)
    z = np.random.RandomState(0).normal(size=30)
    matrix = ar1_matrix(np.arange(30), phi, 3)
    noise = page["ar1_noise"](z, phi, 3)
    assert noise == pytest.approx(np.linalg.cholesky(matrix) @ z)
    labelled = pd.Series(noise, index=np.arange(30) + 100)
    expected = stats.multivariate_normal(cov=matrix).logpdf(noise)
    assert page["ar1_loglik"](labelled, phi, 3) == pytest.approx(expected)
    centred = labelled - labelled.mean()
    assert page["autocorrelation"](centred, 2) == pytest.approx(sm.tsa.acf(noise)[2])


def test_copied_gls_on_other_data(copied):
    random = np.random.RandomState(1)
    design, y, root = random.normal(size=(9, 3)), random.normal(size=9), random.normal(size=(9, 12))
    beta, cov = copied(SECOND)["gls"](design, y, root @ root.T)
    fit = sm.GLS(y, design, sigma=root @ root.T).fit()
    assert beta == pytest.approx(fit.params)
    assert cov == pytest.approx(fit.normalized_cov_params)


def test_copied_gls_on_a_cubic_in_calendar_years(copied):
    year = np.arange(1950.0, 2020)
    y, sigma = np.sin(year / 11), 0.8 ** np.abs(year - year[:, None])
    beta, _ = copied(SECOND)["gls"](np.vander(year, 4), y, sigma)
    centred = sm.GLS(y, np.vander(year - 1985, 4), sigma=sigma).fit()
    assert np.polyval(beta, year) == pytest.approx(centred.fittedvalues, abs=1e-6)


def test_helper_and_hand_give_the_error_of_the_two_meter_slope(printed):
    meter = np.arange(12) // 6
    matrix = 0.25 * np.eye(12) + 4 * np.equal.outer(meter, meter)
    design = sm.add_constant(np.arange(12.0))
    error = np.sqrt(sm.GLS(np.zeros(12), design, sigma=matrix).fit().normalized_cov_params[1, 1])
    ((slope, shown_error),) = row(printed(SECOND), "a")
    assert shown_error == pytest.approx(error, abs=1e-4)
    assert f"slope {slope:.2f} ± {error:.2f}: GLS" in printed(SECOND)


def test_michelson_interval_has_the_shared_error_once(printed):
    speeds = table("speed_of_light.csv")["speed"]
    ends = stats.norm.interval(0.95, speeds.mean(), np.hypot(speeds.sem(), 50))
    assert row(printed(SECOND), "speed") == [pytest.approx(ends, abs=0.5)]


def test_key_autocorrelation(exercise):
    readings, right = exercise("19.1")
    assert right("a") == pytest.approx(sm.tsa.acf(readings)[1])


def test_key_own_year(exercise):
    year, right = exercise("19.2")
    design = waves(year["day"])
    fit, plain = ar1_fit(year["temperature"], design), sm.OLS(year["temperature"], design).fit()
    phi, innovation = fit.params[3:]
    assert right("b") == pytest.approx(phi, abs=1e-3)
    assert right("c") == pytest.approx(np.sqrt(innovation / (1 - phi**2)), rel=1e-3)
    assert right("e") == pytest.approx(2 * (fit.llf - plain.llf), abs=0.01)


def test_key_gaps_against_a_kalman_filter_with_missing_days(exercise):
    diary, right = exercise("19.3")
    every_day = diary.set_index("day")["residual"].reindex(range(1, 367)).to_numpy()
    fit = ARIMA(every_day, order=(1, 0, 0), trend="n").fit()
    assert right("b") == pytest.approx(fit.params[0], abs=1e-3)


def test_key_shortcut_for_two_results_is_gls(exercise):
    (values, errors, shared), right = exercise("19.4")
    fit = sm.GLS(values, np.ones(2), sigma=np.diag(errors**2) + shared**2).fit()
    assert right("b") == pytest.approx(fit.params[0])
    assert right("c") == pytest.approx(np.sqrt(fit.normalized_cov_params[0, 0]))


def test_key_decay_is_the_fit_with_the_offset_as_a_constrained_parameter(exercise):
    run, right = exercise("19.5")

    def chi_squared(amplitude, rate, offset):
        e = run["signal"] - amplitude * np.exp(-rate * run["time"]) - offset
        return np.sum((e / 0.5) ** 2) + (offset / 1.5) ** 2

    fit = Minuit(chi_squared, 50, 0.2, 0).migrad().hesse()
    assert right("b") == pytest.approx(fit.values["rate"], rel=1e-3)
    assert right("c") == pytest.approx(fit.errors["rate"], rel=0.02)
