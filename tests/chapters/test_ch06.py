"""The numbers that chapter 6 and its solutions print, against statsmodels and another basis."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.polynomial import Chebyshev
from statsmodels.api import OLS
from statsmodels.formula.api import ols

from course import Checker
from helpers import data_path


@pytest.fixture
def shown(printed):
    return printed("06_overfitting.ipynb") + printed("06b_cross_validation.ipynb")


@pytest.fixture(scope="module")
def trees():
    return pd.read_csv(data_path("trees.csv"))


@pytest.fixture(scope="module")
def crash():
    return pd.read_csv(data_path("motorcycle.csv"))[["time", "acceleration"]].to_numpy().T


def test_volume_on_diameter_and_height(shown, trees):
    fit = ols("volume ~ diameter + height", trees).fit()
    assert str(fit.params.to_numpy().round(3)) in shown
    assert re.search(rf"b2 +{fit.params['height']:.3f} +{fit.bse['height']:.3f}", shown)
    assert f"RSS = {fit.ssr:.2f}, R² = {fit.rsquared:.4f}" in shown


def test_powers_of_diameter_and_height(shown, trees):
    fit = ols("np.log(volume) ~ np.log(diameter) + np.log(height)", trees).fit()
    assert repr(fit.params.to_numpy().round(2)) in shown


@pytest.mark.parametrize("degree", [0, 3, 8, 12, 16, 20])
def test_errors_are_not_artefacts_of_rounding(shown, crash, degree):
    time, y = crash
    squares = (y - Chebyshev.fit(time[::3], y[::3], degree)(time)) ** 2
    training, held_out = np.sqrt([squares[::3].mean(), np.delete(squares, np.s_[::3]).mean()])
    assert f"degree {degree}: training {training:.1f}, held out {held_out:.1f}" in shown


def test_cross_validation_of_the_first_deal(shown, crash):
    time, y = crash
    folds = np.random.RandomState(0).permutation(len(y)) % 10
    curves = [Chebyshev.fit(time[folds != fold], y[folds != fold], 12) for fold in range(10)]
    misses = y - [curves[fold](moment) for fold, moment in zip(folds, time, strict=True)]
    assert f"RMSE with every reading: {np.sqrt(np.mean(misses**2)):.0f} g" in shown
    assert f"miss at the last reading: {abs(misses[-1]):.0f} g" in shown


def test_leave_one_out_chooses_a_quadratic_for_the_trees(shown, trees):
    powers = np.vander(trees["diameter"] - 13, 6, increasing=True)
    fits = [OLS(trees["volume"], powers[:, : degree + 1]).fit() for degree in range(6)]
    errors = [np.sqrt(np.mean(fit.get_influence().resid_press ** 2)) for fit in fits]
    assert np.argmin(errors) == 2
    assert str(np.round(errors, 2)) in shown


def test_solution_for_both_parents(printed):
    fit = ols("height ~ father + mother + sex", Checker().data("6.2")).fit()
    beta = fit.params[["Intercept", "father", "mother", "sex[T.male]"]].to_numpy()
    shown = printed("solutions/06_overfitting_solutions.ipynb")
    assert str(beta.round(3)) in shown
    assert f"sigma {np.sqrt(fit.scale):.3f} cm" in shown


def test_the_constant_tells_a_cone_from_a_cylinder(shown, trees):
    fit = ols("volume ~ 0 + I((diameter / 12) ** 2 * height)", trees).fit()
    assert f"trees {fit.params.iloc[0]:.2f}, cone 0.26, cylinder 0.79" in shown


def test_the_chosen_curve_loses_to_a_constant_where_the_noise_is_small(shown, crash):
    time, y = crash
    misses = (y - Chebyshev.fit(time, y, 12)(time))[time < 14]
    curve, constant = np.sqrt(np.mean(misses**2)), y[time < 14].std()
    assert curve > 2 * constant
    assert f"early: curve {curve:.1f}, constant {constant:.1f}" in shown


@pytest.mark.parametrize("page", ["06_overfitting.ipynb", "06b_cross_validation.ipynb"])
def test_copied_least_squares_beside_a_huge_column(copied, page):
    star = pd.read_csv(data_path("radial_velocity.csv"))
    day, velocity = star.iloc[:, 0].to_numpy() - 2450000, star["velocity"].to_numpy()
    seconds = np.vander(1e9 + 86400 * day, 3)
    beta = copied(page)["least_squares"](seconds, velocity)
    assert seconds @ beta == pytest.approx(Chebyshev.fit(day, velocity, 2)(day), abs=1e-8)
