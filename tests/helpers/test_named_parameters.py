"""Fixed, separate, vector and derived parameters, against fits that are written out by hand."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from helpers import FitError, compare, data_path, fit_curve, fit_distribution, maximize

ENZYME = pd.read_csv(data_path("puromycin.csv"))
T = np.linspace(0, 10, 25)
Y = 8 * np.exp(-0.35 * T) + 1 + np.random.default_rng(0).normal(0, 0.4, 25)


def kinetics(x, V, K):
    return V * x / (K + x)


def decay(t, amount, rate, floor):
    return amount * np.exp(-rate * t) + floor


def enzyme_fit(**options):
    options = {"groups": ENZYME["state"], "separate": ["V"]} | options
    return fit_curve(kinetics, ENZYME["concentration"], ENZYME["rate"], **options)


@pytest.mark.parametrize("start", [None, [5, 1], [5, 1, 1], {"rate": 1}])
def test_a_fixed_parameter_is_a_constant_in_the_model(start):
    fit = fit_curve(decay, T, Y, fixed={"floor": 1}, start=start)
    by_hand = fit_curve(lambda t, amount, rate: decay(t, amount, rate, 1), T, Y)
    pd.testing.assert_frame_equal(fit.to_frame(), by_hand.to_frame(), rtol=1e-5)
    assert (fit.aic, fit.predict(3)) == pytest.approx((by_hand.aic, by_hand.predict(3)))
    assert "fixed: floor = 1" in repr(fit)


@pytest.mark.parametrize("start", [None, [200, 0.1], {"V": {"treated": 200, "untreated": 100}}])
def test_groups_are_one_fit_with_a_parameter_for_each(start):
    fit = enzyme_fit(start=start)
    x = np.array([ENZYME["concentration"], ENZYME["state"] == "treated"])
    by_hand = fit_curve(lambda x, a, b, K: kinetics(x[0], b + (a - b) * x[1], K), x, ENZYME["rate"])
    assert fit.params.to_dict() == pytest.approx(
        {"V[treated]": 208.63, "V[untreated]": 166.60, "K": 0.05797}, rel=1e-4
    )
    np.testing.assert_allclose(fit.to_frame(), by_hand.to_frame(), rtol=1e-5)
    band = fit.band([0.1, 2], "prediction", group="untreated")
    np.testing.assert_allclose(band, by_hand.band([[0.1, 2], [0, 0]], "prediction"), rtol=1e-6)
    assert compare(groups=fit, by_hand=by_hand)["delta_aic"].max() < 1e-8


def test_labels_are_read_as_people_type_them():
    typed = ENZYME["state"].copy()
    typed[[3, 5, 15]] = ["Treated", "ｔｒｅａｔｅｄ", " untreated "]
    assert enzyme_fit(groups=typed[::-1]).params[
        list(enzyme_fit().names)
    ].tolist() == pytest.approx(enzyme_fit().estimate)


def test_one_group_may_have_a_fixed_value_or_a_bound_of_its_own():
    fixed, bounded = (
        enzyme_fit(fixed={"V[treated]": 200}),
        enzyme_fit(bounds={"V[treated]": (0, 200)}),
    )
    assert bounded.params.to_dict() == pytest.approx({"V[treated]": 200, **fixed.params})


@pytest.mark.parametrize("noise", ["normal", "poisson"])
def test_each_group_finds_its_own_peak(noise):
    def peak(x, height, centre, width, floor):
        return height * np.exp(-0.5 * ((x - centre) / width) ** 2) + floor

    x, groups = np.tile(np.linspace(500, 600, 80), 3), np.repeat([7, 8, 9], 80)
    heights, centres = np.array([60, 12, 30]), np.array([520, 585, 551])
    y = np.random.default_rng(0).poisson(peak(x, heights[groups - 7], centres[groups - 7], 3, 4))
    fit = fit_curve(peak, x, y, groups=groups, separate=["height", "centre"], noise=noise)
    truth = [*heights, *centres, 3, 4]
    known = fit_curve(
        peak, x, y, groups=groups, separate=["height", "centre"], noise=noise, start=truth
    )
    assert fit.estimate == pytest.approx(known.estimate, rel=1e-5)
    assert fit.estimate[3:6] == pytest.approx(centres, abs=1)
    assert fit.predict(585, group=8) == pytest.approx(16, abs=4)


@pytest.mark.parametrize("options", [{"xerr": 0.002, "yerr": 9}, {"ycov": 80 * np.eye(23) + 9}])
def test_groups_combine_with_other_noise(options):
    both = enzyme_fit(separate=["V", "K"], **options)
    assert both.loglik > enzyme_fit(**options).loglik
    if "xerr" in options:
        treated = ENZYME.query("state == 'treated'")
        alone = fit_curve(kinetics, treated["concentration"], treated["rate"], **options)
        np.testing.assert_allclose(both.to_frame().iloc[[0, 2]], alone.to_frame(), rtol=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: enzyme_fit(separate=["v"]), "Unknown parameter 'v'"),
        (lambda: enzyme_fit(separate=[]), "go together"),
        (lambda: enzyme_fit(groups=None), "go together"),
        (lambda: enzyme_fit(groups=ENZYME["state"].mask(ENZYME.index == 4)), "no label in row 4"),
        (lambda: enzyme_fit(groups=["a", "b"]), "lengths differ"),
        (lambda: enzyme_fit(groups=["AA"] * 12 + ["Aa"] * 11), "both 'AA' and 'Aa'"),
        (
            lambda: fit_curve(kinetics, range(999), range(999), groups=range(999), separate="V"),
            "limit",
        ),
        (lambda: enzyme_fit(fixed={"k": 1}), "Unknown parameter 'k'"),
        (lambda: enzyme_fit(fixed={"K": "small"}), "one number"),
        (lambda: enzyme_fit(fixed=["K"]), "must be a dict"),
        (lambda: enzyme_fit(fixed={"K": 1, "V": 1}), "nothing to fit"),
        (lambda: enzyme_fit().predict(1), "group=.*treated and untreated"),
        (lambda: enzyme_fit().predict(1, group="treat"), "Did you mean 'treated'"),
        (lambda: enzyme_fit().derived(twice=lambda k: 2 * k), "Unknown parameter 'k'"),
        (lambda: enzyme_fit().derived(log=lambda K: np.log(-K)), "not a finite number"),
        (lambda: enzyme_fit().derived(), "Name each"),
        (lambda: fit_curve(decay, T, Y).predict(1, group="a"), "no groups"),
    ],
)
def test_bad_names_are_refused(call, message):
    with pytest.raises(FitError, match=message):
        call()


def test_a_derived_quantity_is_the_parameter_of_a_rewritten_model():
    def rewritten(t, total, half_life, floor):
        return decay(t, total * np.log(2) / half_life, np.log(2) / half_life, floor)

    derived = fit_curve(decay, T, Y).derived(
        total=lambda amount, rate: amount / rate, half_life=lambda rate: np.log(2) / rate
    )
    expected = fit_curve(rewritten, T, Y, start=[20, 2, 1])
    pd.testing.assert_frame_equal(derived.to_frame(), expected.to_frame()[:2], rtol=1e-5)
    np.testing.assert_allclose(derived.cov, expected.cov.iloc[:2, :2], rtol=1e-5)
    values = [1.5, 2, 2.6]
    np.testing.assert_allclose(
        derived.profile("half_life", values).loglik,
        expected.profile("half_life", values).loglik,
        1e-5,
    )


def test_a_ratio_of_groups_has_fiellers_interval():
    y = np.random.default_rng(0).normal(np.repeat([5, 2], 6), 1.5)
    fit = fit_curve(lambda x, m: m, np.arange(12), y, groups=np.repeat(["a", "b"], 6), separate="m")
    (a, b), q = fit.params, (stats.t.ppf(0.975, 10) * fit.stderr.iloc[0]) ** 2
    expected = np.sort(np.roots([b**2 - q, -2 * a * b, a**2 - q]))
    ratio = fit.derived(ratio=lambda m: m["a"] / m["b"])
    assert list(ratio.confint().loc["ratio"]) == pytest.approx(expected, rel=1e-5)


def test_a_derived_interval_keeps_to_the_functions_range_and_may_be_open():
    fit = fit_curve(lambda x, m: m, np.arange(4), [0.1, 0.5, -0.2, 0.4], yerr=1)
    top = fit.confint().loc["m", "upper"]
    ends = fit.derived(
        square=lambda m: m**2, inverse=lambda m: 1 / abs(m), big=lambda m: np.exp(9 * m)
    ).confint()
    assert list(ends.loc["square"]) == pytest.approx([0, top**2], abs=1e-4)
    assert list(ends.loc["inverse"]) == pytest.approx([1 / top, np.inf], rel=1e-4)
    assert list(ends.loc["big"]) == pytest.approx(np.exp(9 * fit.confint().loc["m"]), rel=1e-3)


def test_a_distribution_has_derived_quantities_too():
    data = np.random.default_rng(0).exponential(3, 20)
    fit = fit_distribution("exponential", data)
    rate = fit.derived(rate=lambda mean: 1 / mean)
    assert rate.stderr["rate"] == pytest.approx(1 / data.mean() / np.sqrt(20))
    assert list(rate.confint().loc["rate"]) == pytest.approx(1 / fit.confint().to_numpy()[0, ::-1])


def test_a_vector_in_maximize():
    rng = np.random.default_rng(0)
    design = sm.add_constant(rng.normal(size=(200, 4)))
    y = rng.poisson(np.exp(design @ [1, 0.3, 0, -0.2, 0.1]))

    def loglik(beta):
        return y @ design @ beta - np.exp(design @ beta).sum()

    fit, glm = maximize(loglik, start={"beta": np.zeros(5)}), sm.Poisson(y, design).fit(disp=0)
    assert fit.names == tuple(f"beta[{i}]" for i in range(5))
    np.testing.assert_allclose(
        fit.to_frame()[["estimate", "stderr"]].T, [glm.params, glm.bse], 1e-5
    )
    difference = fit.derived(d=lambda beta: beta[1] - beta[4])
    assert difference.stderr["d"] == pytest.approx(glm.t_test([0, 1, 0, 0, -1]).sd.item(), rel=1e-5)
    bounded = maximize(loglik, start={"beta": [1, 1, 1, 1, 1]}, bounds={"beta": (0, None)})
    best = optimize.minimize(lambda b: -loglik(b), np.zeros(5), bounds=[(0, None)] * 5, tol=1e-14)
    assert bounded.estimate == pytest.approx(best.x, abs=1e-5)


def with_math(t, amount, rate, floor):
    import math

    return amount * math.exp(-rate * t) + floor


def lifetime(rate):
    return 1 / rate


def test_a_derived_quantity_survives_pickling():
    derived = fit_curve(decay, T, Y).derived(lifetime=lifetime)
    assert pickle.loads(pickle.dumps(derived)).to_frame().equals(derived.to_frame())


@pytest.mark.parametrize("model", [decay, with_math, np.vectorize(with_math)])
def test_a_fit_survives_pickling(model):
    fit = fit_curve(model, T, Y, start={"amount": 5, "rate": 1}, fixed={"floor": 1})
    if not isinstance(model, np.vectorize):  # numpy cannot pickle those
        assert pickle.loads(pickle.dumps(fit)).to_frame().equals(fit.to_frame())
    assert fit.estimate == pytest.approx(fit_curve(decay, T, Y, fixed={"floor": 1}).estimate)
