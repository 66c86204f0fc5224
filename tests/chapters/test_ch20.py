"""What chapter 20 prints and its answer key, against lmfit, statsmodels and iminuit."""

import re

import lmfit
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from iminuit import Minuit
from scipy import stats
from statsmodels.stats.anova import anova_lm

from book.keys.tables import table
from course import Checker
from helpers import fit_curve

FIRST, SECOND = "20_several_data_sets.ipynb", "20b_pooling.ipynb"


def row(shown, name):
    """The numbers in the last printed table's row of this name."""
    found = re.findall(rf"^{re.escape(name)} +([-\d. ]+)$", shown, flags=re.MULTILINE)
    return [float(number) for number in found[-1].split()]


def summary(residuals, name, **start):
    """lmfit's estimate, standard error and 95% profile interval for one parameter."""
    minimizer = lmfit.Minimizer(lambda p: residuals(**p.valuesdict()), lmfit.create_params(**start))
    fit = minimizer.minimize()
    value, error = fit.params[name].value, fit.params[name].stderr
    (_, low), _, (_, high) = lmfit.conf_interval(minimizer, fit, [name], sigmas=[0.95])[name]
    return [value, error, low, high]


def two_decays(t, y, first, background=0):
    t, y, first = map(np.asarray, (t, y, first))

    def residuals(second, ratio, half_life):
        return y - background - second * np.where(first, ratio, 1) * 0.5 ** (t / half_life)

    return residuals


def test_ratio_of_top_speeds(printed):
    x, y, state = (column.to_numpy() for _, column in table("puromycin.csv").items())

    def residuals(top, ratio, half):
        return y - top * np.where(state == "treated", ratio, 1) * x / (half + x)

    expected = summary(residuals, "ratio", top=160, ratio=1.2, half=0.05)
    assert row(printed(FIRST), "ratio") == pytest.approx(expected, abs=1e-3)
    assert "ratio: {:.3f} ± {:.3f}".format(*expected) in printed(FIRST)


def test_shared_half_life(printed):
    drug = table("theophylline.csv").query("time > 4 and subject in (5, 9)")
    residuals = two_decays(drug["time"], drug["concentration"], drug["subject"] == 5)
    expected = summary(residuals, "half_life", second=8, ratio=1.5, half_life=8)
    assert row(printed(FIRST), "half_life") == pytest.approx(expected, abs=2e-3)


def test_the_volunteers_are_as_described():
    drug = table("theophylline.csv").query("time > 4")
    doses = drug.groupby("subject")["dose"].first()
    assert (doses.idxmax(), doses.idxmin()) == (5, 9)
    slopes = {
        subject: stats.linregress(rows["time"], np.log(rows["concentration"])).slope
        for subject, rows in drug.groupby("subject")
    }
    assert max(slopes, key=slopes.get) == 1


def test_copied_f_test_on_three_groups(copied):
    birds = table("penguins.csv").dropna()
    x, y, species = birds["flipper_length"], birds["mass"], birds["species"]
    fits = [
        fit_curve(lambda x, a, b: a * x + b, x, y, groups=species, separate=separate)
        for separate in (["b"], ["a", "b"])
    ]
    models = (smf.ols(f"mass ~ flipper_length {join} species", birds).fit() for join in "+*")
    expected = anova_lm(*models).loc[1, ["F", "Pr(>F)"]].to_list()
    assert copied(FIRST)["f_test"](*fits) == pytest.approx(expected, rel=1e-5)


def test_copied_f_test_with_error_bars(copied):
    birds = table("penguins.csv").dropna()
    x, y, species = birds["flipper_length"], birds["mass"], birds["species"]
    yerr = 100.0 + 400 * (species == "Gentoo")
    fits = [
        fit_curve(lambda x, a, b: a * x + b, x, y, yerr=yerr, groups=species, separate=separate)
        for separate in (["b"], ["a", "b"])
    ]
    models = (
        smf.wls(f"mass ~ flipper_length {join} species", birds, weights=yerr**-2).fit()
        for join in "+*"
    )
    expected = anova_lm(*models).loc[1, ["F", "Pr(>F)"]].to_list()
    assert copied(FIRST)["f_test"](*fits) == pytest.approx(expected, rel=1e-5)


def test_two_stages_give_the_mixed_model(printed):
    sleep = table("sleep_study.csv").query("day >= 2")
    model = smf.mixedlm("reaction ~ day", sleep, groups="subject", re_formula="~day")
    fit = model.fit(reml=False)
    mu, tau = re.search(r"mu +(\S+) .*\ntau +(\S+)", printed(SECOND)).groups()
    assert float(mu) == pytest.approx(fit.params["day"], abs=0.006)
    assert float(tau) == pytest.approx(np.sqrt(fit.cov_re.loc["day", "day"]), abs=0.01)


@pytest.mark.parametrize("groups", [3, 6, 18])
def test_simulated_share_of_zero_tau_follows_chi_squared(printed, groups):
    noise = float(re.search(r"one slope: (\S+)", printed(SECOND))[1])
    spread = float(re.search(r"18 slopes: (\S+)", printed(SECOND))[1])
    zero, wald, student = row(printed(SECOND), f"J = {groups}")
    assert zero == pytest.approx(
        stats.chi2.cdf(groups * (noise / spread) ** 2, groups - 1), abs=0.02
    )
    assert wald < student == pytest.approx(0.95, abs=0.011)


def test_key_parallel_lines(exercise):
    birds, right = exercise("20.1")
    params = smf.ols("mass ~ flipper_length + species", birds).fit().params
    assert [right("a"), right("b")] == pytest.approx(
        params[["flipper_length", "species[T.Gentoo]"]].to_list()
    )


def test_key_two_samples(exercise):
    rows, right = exercise("20.2")
    residuals = two_decays(rows["time"], rows["signal"], rows["sample"] == "strong", 20)
    start = {"second": 150, "ratio": 2, "half_life": 3}
    value, _, *ends = summary(residuals, "half_life", **start)
    assert [right("a"), *right("b")] == pytest.approx([value, *ends], rel=1e-4)
    expected = summary(residuals, "ratio", **start)[:2]
    assert [right("c"), right("d")] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("student", [f"w{number}" for number in range(12)])
def test_key_tells_a_wald_interval_from_the_profile(student):
    check = Checker(student)
    rows = check.data("20.2")
    residuals = two_decays(rows["time"], rows["signal"], rows["sample"] == "strong", 20)
    value, error, *ends = summary(residuals, "half_life", second=150, ratio=2, half_life=3)
    for right in (ends, np.round(ends, 2), np.round(ends, 3)):
        assert check.result("20.2b", right).verdict.state.name == "RIGHT"
    for multiplier in (1.96, stats.t.ppf(0.975, len(rows) - 3)):
        wald = [value - multiplier * error, value + multiplier * error]
        assert check.result("20.2b", wald).verdict.slip == "Wald for profile"


def test_key_f_statistic(exercise):
    rows, right = exercise("20.3")
    group, subjects = pd.factorize(rows["subject"])
    t, y = rows["time"].to_numpy(), rows["concentration"].to_numpy()

    points = list(zip(group, t, strict=True))

    def fit(rate_of):
        def residuals(p):
            return y - [p[f"a{j}"] * np.exp(-p[f"r{rate_of(j)}"] * ti) for j, ti in points]

        start = {f"a{j}": 10 for j in group} | {f"r{rate_of(j)}": 0.1 for j in group}
        return lmfit.minimize(residuals, lmfit.create_params(**start))

    shared, separate = fit(lambda j: 0), fit(lambda j: j)
    degrees = [len(subjects) - 1, separate.nfree]
    f = (shared.chisqr - separate.chisqr) / degrees[0] / separate.redchi
    assert list(right("a")) == degrees
    assert [right("b"), right("c")] == pytest.approx([f, stats.f.sf(f, *degrees)], rel=1e-3)


def test_key_michelson_is_the_mixed_model(exercise):
    runs, right = exercise("20.4")
    rows = runs.melt(var_name="experiment", value_name="speed")
    fit = smf.mixedlm("speed ~ 1", rows, groups="experiment").fit(reml=False)
    assert right("a") == pytest.approx(np.sqrt(fit.scale / 15), rel=2e-3)
    assert right("b") == pytest.approx(np.sqrt(fit.cov_re.iloc[0, 0]), rel=5e-3)
    first = fit.params["Intercept"] + fit.random_effects[1].iloc[0]
    assert right("c") == pytest.approx(first, abs=0.1)
    assert right("d") == pytest.approx(stats.ttest_1samp(runs.mean(), 0).confidence_interval())


def test_key_laboratories(exercise):
    labs, right = exercise("20.5")

    def cost(mu, tau):
        return -2 * stats.norm.logpdf(labs["result"], mu, np.hypot(tau, labs["error"])).sum()

    fit = Minuit(cost, 25, 1.5)
    fit.tol = 1e-4
    mu, tau = fit.migrad().values
    assert right("b") == pytest.approx(mu, abs=1e-3)
    assert right("c") == pytest.approx(abs(tau), abs=1e-3)
