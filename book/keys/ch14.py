"""Answer key to the exercises of chapter 14, Logistic and Poisson regression."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy import stats
from scipy.special import expit, logit, xlogy

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .tables import table

RISK_FOR_ODDS = Slip(
    "probabilities for odds",
    "This uses probabilities where odds belong. The odds are p / (1 − p).",
)
ODDS_FOR_RISK = Slip(
    "odds for probabilities",
    "This uses odds, and the question asks about probabilities. Turn the odds back into p.",
)
LEVEL_FOR_DIFFERENCE = Slip(
    "group's own log-odds for the slope",
    "The second value is the log-odds at x = 1, which is β0 + β1. The slope is a difference.",
)
EXPOSURE_IGNORED = Slip(
    "exposure ignored",
    "This treats every count as collected over the same time. Where does the exposure enter?",
)
OFFSET_NOT_LOGGED = Slip(
    "offset not logged",
    "This adds the exposure itself to the linear predictor. The offset is its logarithm.",
)
NOT_ADJUSTED = Slip(
    "predictor left out",
    "This comes from the model with the treatment alone. Add the column for severity.",
)
HOME_IGNORED = Slip(
    "home advantage left out",
    "This treats home and away alike. Only one of the two teams gets the home coefficient.",
)
DRAWS_INCLUDED = Slip(
    "draws counted as wins",
    "This includes the draws. A win needs strictly more goals.",
)
SIX_TRIALS = Slip(
    "six trials in every group",
    "This gives every group six trials, like the shuttle's rings. Use the argument m.",
)
MEAN_OF_RATES = Slip(
    "junctions' rates averaged",
    "This averages the junctions' own rates, so a short record counts as much as a long one. "
    "What did your likelihood equations give?",
)
WRONG_PREDICTOR_TESTED = Slip(
    "severity tested",
    "This tests whether severity matters. Which column should the smaller model lack?",
)
RAW_AVERAGES = Slip(
    "averages at one venue",
    "These are the host's average at home and the guest's average away. The model gives each "
    "team one attack, from all its matches, and all teams the same home advantage.",
)
GUEST_WINS = Slip(
    "guest's wins counted",
    "This is the probability that the guest wins. Whose goals number the rows of your table?",
)
GOALLESS_ONLY = Slip(
    "goalless draw alone",
    "This is the probability of 0–0. Which other results are draws?",
)
COEFFICIENT_FOR_RATIO = Slip(
    "coefficient for its ratio",
    "This is the coefficient β1, which is on a logarithmic scale. The ratio is its exponential.",
)
COEFFICIENT_ERROR = Slip(
    "a coefficient's error",
    "This is the standard error of the slope. Carry both errors over to the age: see hint 2.",
)
INTERCEPT_ERROR = Slip(
    "intercept's error for slope's",
    "This is the standard error of β0. The question asks for that of β1.",
)
NOT_DIVIDED = Slip(
    "sum of squares for dispersion",
    "This is the sum of the squared Pearson residuals. Divide it by the degrees of freedom.",
)
ODDS_NOT_LOGGED = Slip(
    "odds for log-odds",
    "This uses the odds themselves. The linear predictor is their logarithm.",
)
DERIVATIVE_SIGN = Slip(
    "sign of a derivative",
    "One derivative of −β0/β1 has the wrong sign, which turns the covariance term round.",
)
ALREADY_CORRECTED = Slip(
    "standard error already corrected",
    "This allows for the dispersion. Here give the standard error of the Poisson model itself.",
)
RAW_DISPERSION = Slip(
    "variance over mean of raw counts",
    "This is the variance of the raw counts over their mean. Use each count's own fitted mean.",
)
OTHER_COEFFICIENT = Slip(
    "severity's odds ratio",
    "This is the odds ratio for severity. Which coefficient belongs to the treatment?",
)
FAILURES_MODELLED = Slip(
    "sign of the linear predictor",
    "This gives the probability of the other outcome. The logistic function is 1/(1 + exp(−u)).",
)
DIFFERENCE_REVERSED = Slip(
    "groups subtracted the wrong way",
    "The slope has the wrong sign. It is the log-odds at x = 1 minus those at x = 0.",
)
ONE_GROUP = Slip(
    "one group's value for a ratio",
    "This is the value for the group with x = 1 alone. Divide it by that of the other group.",
)
LOG_ODDS_DIVIDED = Slip(
    "log-odds divided",
    "This divides the log-odds. Divide the odds, or subtract the log-odds and take exp.",
)
NO_LINK = Slip(
    "linear predictor for the parameter",
    "This gives scipy the linear predictor itself. First turn it into a probability or a mean.",
)
TRIALS_SWAPPED = Slip(
    "successes and trials exchanged",
    "The counts have changed places. stats.binom.logpmf takes the successes, then the trials.",
)
INTERCEPT_SIGN = Slip(
    "sign of the intercept",
    "β0 has kept its sign on crossing the equation. Solve β0 + β1 x = u for x again.",
)
DERIVATIVES_SWAPPED = Slip(
    "derivatives in the wrong order",
    "The derivatives are in one order and the covariances in the other. Put β0 first in both.",
)
MARGIN_FOR_ERROR = Slip(
    "margin for standard error",
    "This is 1.96 standard errors. The question asks for the standard error itself.",
)
EXPOSURE_MISPLACED = Slip(
    "exposure in the wrong place",
    "The exposure is in the wrong place. The mean count is t times the rate, exp(β0 + β1 x).",
)
RATIO_ERROR = Slip(
    "rate ratio's error for slope's",
    "This is the standard error of the rate ratio. The question asks for that of β1, its log.",
)
ONE_PARAMETER = Slip(
    "n − 1 for n − 2",
    "This divides by n − 1. How many coefficients did the regression fit?",
)
RAW_RESIDUALS = Slip(
    "raw residuals for Pearson's",
    "These residuals are not scaled. Divide each by the square root of its expected count.",
)
ALREADY_ADJUSTED = Slip(
    "adjusted for crude",
    "This comes from the model with severity in it. Here fit the treatment alone.",
)
BASELINE_ODDS = Slip(
    "intercept for slope",
    "This is exp(β0), the odds in the baseline group. Which coefficient belongs to the treatment?",
)
SEVERITY_DROPPED = Slip(
    "severity missing from a model",
    "At least one of your two models lacks severity. They should differ only in the treatment.",
)
NOT_REFITTED = Slip(
    "smaller model not refitted",
    "This sets one coefficient to 0 and keeps the others. Fit the smaller model afresh.",
)
AIC_FOR_RATIO = Slip(
    "change in AIC for Λ",
    "This is a difference of AICs. Λ compares the log-likelihoods, with no penalty.",
)
P_FOR_STATISTIC = Slip(
    "p-value for statistic",
    "This is the p-value, or zero. The question asks for Λ, twice the gain in log L.",
)
SAME_VENUE = Slip(
    "both teams at one venue",
    "This puts both teams at the same venue. The host is at home, and the guest is away.",
)
MATCHES_MISCOUNTED = Slip(
    "matches miscounted",
    "The goals are shared over the wrong number of matches. A team plays 17 at each venue.",
)
FEW_GOALS = Slip(
    "table of results too small",
    "Your table of results stops too soon. Go on until its probabilities add up to 1.",
)
WALD_FOR_RATIO = Slip(
    "Wald for likelihood ratio",
    "This is the square of the slope over its standard error, which only approximates Λ.",
)


class Logistic(NamedTuple):
    beta: Values
    cov: Values
    loglik: float


def logistic(columns: list[Values], y: Values, m: Values) -> Logistic:
    """Newton's method for y successes in m trials, with an intercept before the columns."""
    X = np.column_stack([np.ones(len(y)), *columns])
    beta = np.zeros(X.shape[1])
    for _ in range(15):
        p = expit(X @ beta)
        cov = np.linalg.inv(X.T * (m * p * (1 - p)) @ X)
        beta = beta + cov @ X.T @ (y - m * p)
    return Logistic(beta, cov, float(np.sum(stats.binom.logpmf(y, m, expit(X @ beta)))))


def cuttings(random: RandomState) -> tuple[int, int, int]:
    planted = random.randint(60, 100)
    plain, dipped = planted * random.uniform([0.25, 0.78], [0.4, 0.9])
    return planted, int(plain), int(dipped)


def girls(random: RandomState) -> pd.DataFrame:
    """A random half of each age group."""
    groups = table("menarche.csv")
    total, reached = groups["total"].to_numpy(), groups["reached"].to_numpy()
    kept = random.hypergeometric(reached, total - reached, total // 2)
    return groups.assign(total=total // 2, reached=kept)


def by_age(groups: pd.DataFrame) -> Logistic:
    age, total, reached = groups.to_numpy(dtype=float).T
    return logistic([age], reached, total)


def grouped(b0: float, b1: float, x: Values, y: Values, m: Values) -> float:
    return float(np.sum(stats.binom.logpmf(y, m, expit(b0 + b1 * x))))


def grouped_kernel(b0: float, b1: float, x: Values, y: Values, m: Values) -> float:
    p = expit(b0 + b1 * x)
    return float(np.sum(xlogy(y, p) + xlogy(m - y, 1 - p)))


def age_at(fit: Logistic, u: float) -> float:
    return float((u - fit.beta[0]) / fit.beta[1])


def median_error(beta: Values, cov: Values) -> float:
    """The delta method for −β0/β1."""
    d = np.array([-1 / beta[1], beta[0] / beta[1] ** 2])
    return float(np.sqrt(d @ cov @ d))


def junctions(random: RandomState) -> pd.DataFrame:
    roundabout = np.repeat([0, 1], 20)
    years = np.concatenate([random.randint(1, 7, 20), random.randint(5, 16, 20)])
    rate = random.uniform(4, 6) * random.uniform(0.45, 0.6) ** roundabout
    # Junctions differ in their traffic, which makes the counts overdispersed.
    accidents = random.poisson(years * rate * random.gamma(4, 1 / 4, 40))
    return pd.DataFrame({"roundabout": roundabout, "years": years, "accidents": accidents})


class Records(NamedTuple):
    """Accidents and years, with a row for each kind of junction."""

    y: Values
    t: Values

    @property
    def rates(self) -> Values:
        return np.asarray(self.y.sum(axis=1) / self.t.sum(axis=1))

    @property
    def pearson(self) -> float:
        expected = self.t * self.rates[:, None]
        return float(np.sum((self.y - expected) ** 2 / expected))


def records(data: pd.DataFrame) -> Records:
    return Records(*(data[name].to_numpy(float).reshape(2, -1) for name in ("accidents", "years")))


def ratio(pair: Values) -> float:
    return float(pair[1] / pair[0])


def ratio_of_mean_rates(d: Records) -> float | None:
    """None where it happens to come too near the estimate to be told from it."""
    return if_distinct(ratio((d.y / d.t).mean(axis=1)), ratio(d.rates), 0.005)


def counts_loglik(y: Values, log_mean: Values) -> float:
    return float(np.sum(stats.poisson.logpmf(y, np.exp(log_mean))))


def patients(random: RandomState) -> pd.DataFrame:
    new, severe = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    treated = random.randint([700, 180, 180, 700], [900, 240, 240, 900])
    # Rounded expectations, not draws, so that the reversal appears for every student.
    u = 1.4 + random.uniform(0.5, 0.7) * new - 2.2 * severe + random.uniform(-0.05, 0.05, 4)
    recovered = (treated * expit(u)).round().astype(int)
    return pd.DataFrame({"new": new, "severe": severe, "treated": treated, "recovered": recovered})


def recovery(data: pd.DataFrame) -> dict[str, Logistic]:
    new, severe, m, y = data.to_numpy(dtype=float).T
    models = {"neither": [], "new": [new], "severe": [severe], "both": [new, severe]}
    fits = {name: logistic(columns, y, m) for name, columns in models.items()}
    # The full fit with the treatment's coefficient struck out, and the others left as they are.
    b0, _, b2 = fits["both"].beta
    return fits | {"zeroed": fits["both"]._replace(loglik=grouped(b0, b2, severe, y, m))}


@cache
def season() -> tuple[dict[str, float], float]:
    """Each team's goals per match, and the share of all goals that were scored at home."""
    matches = table("score_germany.csv")
    goals = np.concatenate([matches["home"], matches["away"]])
    teams = np.concatenate([matches["home_team"], matches["away_team"]])
    means = {str(team): float(goals[teams == team].mean()) for team in np.unique(teams)}
    return means, float(matches["home"].sum() / goals.sum())


def fixture(random: RandomState) -> tuple[str, str]:
    teams = list(season()[0])
    host, guest = random.permutation(len(teams))[:2]
    return teams[host], teams[guest]


def expected_goals(teams: tuple[str, str], *, neutral: bool = False) -> Values:
    """In a balanced season the likelihood equations split each team's goals in one proportion."""
    means, share = season()
    split = np.ones(2) if neutral else 2 * np.array([share, 1 - share])
    return np.asarray(split * [means[team] for team in teams])


def venue_averages(teams: tuple[str, str]) -> Values | None:
    """None where they happen to come too near the model's means to be told from them."""
    matches = table("score_germany.csv")
    host = matches.loc[matches["home_team"] == teams[0], "home"].mean()
    guest = matches.loc[matches["away_team"] == teams[1], "away"].mean()
    averages = np.array([host, guest])
    return averages if np.abs(averages - expected_goals(teams)).max() > 0.02 else None


def guest_wins(teams: tuple[str, str]) -> float | None:
    """None for an even match, in which the two teams' chances cannot be told apart."""
    return if_distinct(1 - lead_above(teams, -1), lead_above(teams, 0), 0.005)


def lead_above(teams: tuple[str, str], margin: int) -> float:
    return float(stats.skellam.sf(margin, *expected_goals(teams)))


def shares(counts: tuple[int, int, int]) -> Values:
    return np.asarray(np.divide(counts[1:], counts[0]))


def counts_kernel(y: Values, log_mean: Values) -> float:
    return float(np.sum(y * log_mean - np.exp(log_mean)))


def adjusted_coefficient(fits: dict[str, Logistic]) -> float | None:
    """None where it happens to equal the crude odds ratio, or the adjusted one upside down."""
    beta = float(fits["both"].beta[1])
    return beta if np.abs(beta - np.exp([fits["new"].beta[1], -beta])).min() > 0.002 else None


def swapped(teams: tuple[str, str]) -> Values | None:
    means = expected_goals(teams)
    return means[::-1] if np.ptp(means) > 0.02 else None


def twice_gain(larger: str, smaller: str) -> Callable[[dict[str, Logistic]], float]:
    return lambda fits: 2 * (fits[larger].loglik - fits[smaller].loglik)


def at_one_venue(teams: tuple[str, str], *, home: bool) -> Values:
    share = season()[1]
    return 2 * (share if home else 1 - share) * expected_goals(teams, neutral=True)


def wins_below(teams: tuple[str, str], goals: int) -> float | None:
    """From a table of results that stops short of this many goals; None if that hardly matters."""
    host, guest = (stats.poisson.pmf(np.arange(goals), mean) for mean in expected_goals(teams))
    return if_distinct(np.tril(np.outer(host, guest), -1).sum(), lead_above(teams, 0), 0.002)


def squared_z(fits: dict[str, Logistic]) -> float | None:
    both = fits["both"]
    return if_distinct(both.beta[1] ** 2 / both.cov[1, 1], twice_gain("both", "severe")(fits), 0.1)


EXERCISES = [
    Exercise(
        "14.1",
        reread="14.2, 14.4, 14.5",
        data=cuttings,
        work=shares,
        a=Array(
            lambda p: [logit(p[0]), logit(p[1]) - logit(p[0])],
            decimals=2,
            slips=[
                slips.WRONG_ORDER,
                LEVEL_FOR_DIFFERENCE(logit),
                RISK_FOR_ODDS(lambda p: np.log([p[0], ratio(p)])),
                slips.LOG10,
                ODDS_NOT_LOGGED(lambda p: np.exp([logit(p[0]), logit(p[1]) - logit(p[0])])),
                RISK_FOR_ODDS(lambda p: [p[0], p[1] - p[0]]),
                DIFFERENCE_REVERSED(lambda p: [logit(p[0]), logit(p[0]) - logit(p[1])]),
            ],
        ),
        b=Number(
            lambda p: ratio(p / (1 - p)),
            digits=3,
            slips=[
                slips.RECIPROCAL,
                RISK_FOR_ODDS(ratio),
                COEFFICIENT_FOR_RATIO(
                    lambda p: if_distinct(np.log(ratio(p / (1 - p))), ratio(p), 0.02)
                ),
                ONE_GROUP(lambda p: p[1] / (1 - p[1])),
                LOG_ODDS_DIVIDED(lambda p: logit(p[1]) / logit(p[0])),
            ],
            from_parts=[lambda _, a: np.exp(a[1])],
        ),
        c=Number(
            ratio, digits=3, slips=[slips.RECIPROCAL, ODDS_FOR_RISK(lambda p: ratio(p / (1 - p)))]
        ),
        d=Choice(
            "C",
            why={
                "A": "The probability would be 1, but β1 is a change in log-odds. What are they?",
                "B": "The plain cuttings alone settle β0. Has anything changed for them?",
                "D": "A concave function has no false peaks. Must it have a peak at all?",
            },
        ),
    ),
    Exercise(
        "14.2",
        reread="14.3, 12.9",
        data=girls,
        work=by_age,
        a=Function(
            grouped,
            probes=[
                (-1.0, 0.5, [0.0, 2.0, 5.0], [1, 4, 6], [5, 9, 7]),
                (2.0, -0.3, [3.0, 10.0], [3, 2], [4, 12]),
            ],
            added_probes=[(0.4, 1.3, [0.5, -1.5, -0.2], [4, 0, 3], [4, 6, 7])],
            slips=[
                slips.LOGLIK_SIGN,
                slips.CONSTANT_DROPPED(grouped_kernel),
                SIX_TRIALS(lambda b0, b1, x, y, m: grouped(b0, b1, x, y, np.full(len(y), 6))),
                slips.NOT_LOGGED,
                FAILURES_MODELLED(lambda b0, b1, x, y, m: grouped(-b0, -b1, x, y, m)),
                TRIALS_SWAPPED(lambda b0, b1, x, y, m: grouped(b0, b1, x, m, y)),
                slips.MEAN_FOR_SUM(lambda b0, b1, x, y, m: grouped(b0, b1, x, y, m) / len(y)),
                slips.SUM_FOR_PRODUCT(
                    lambda b0, b1, x, y, m: stats.binom.pmf(y, m, expit(b0 + b1 * x)).sum()
                ),
            ],
        ),
        b=Array(
            lambda fit: fit.beta,
            digits=3,
            slips=[slips.WRONG_ORDER, FAILURES_MODELLED(lambda fit: -fit.beta)],
        ),
        c=Array(
            lambda fit: [age_at(fit, 0), age_at(fit, logit(0.9))],
            decimals=2,
            slips=[
                RISK_FOR_ODDS(lambda fit: [age_at(fit, 0.5), age_at(fit, 0.9)]),
                slips.WRONG_ORDER,
                ODDS_NOT_LOGGED(lambda fit: [age_at(fit, 1), age_at(fit, 9)]),
                INTERCEPT_SIGN(lambda fit: (logit([0.5, 0.9]) + fit.beta[0]) / fit.beta[1]),
                RISK_FOR_ODDS(lambda fit: [age_at(fit, np.log(0.5)), age_at(fit, np.log(0.9))]),
                FAILURES_MODELLED(lambda fit: [age_at(fit, 0), age_at(fit, logit(0.1))]),
            ],
            from_parts=[lambda _, b: (logit([0.5, 0.9]) - b[0]) / b[1]],
        ),
        d=Number(
            lambda fit: median_error(fit.beta, fit.cov),
            digits=2,
            slips=[
                slips.VARIANCE_FOR_SD,
                slips.NO_COVARIANCE(lambda fit: median_error(fit.beta, np.diag(np.diag(fit.cov)))),
                COEFFICIENT_ERROR(lambda fit: np.sqrt(fit.cov[1, 1])),
                DERIVATIVE_SIGN(lambda fit: median_error(fit.beta * [-1, 1], fit.cov)),
                DERIVATIVES_SWAPPED(lambda fit: median_error(fit.beta, fit.cov[::-1, ::-1])),
                MARGIN_FOR_ERROR(lambda fit: 1.96 * median_error(fit.beta, fit.cov)),
            ],
            from_parts=[lambda fit, b: median_error(b, fit.cov)],
        ),
    ),
    Exercise(
        "14.3",
        reread="14.6, 14.7",
        data=junctions,
        work=records,
        a=Function(
            lambda b0, b1, x, t, y: counts_loglik(y, np.log(t) + b0 + b1 * x),
            probes=[
                (0.5, -0.4, [0, 1, 1], [2.0, 3.0, 0.5], [4, 2, 0]),
                (-0.2, 0.7, [1, 0], [1.5, 4.0], [3, 5]),
            ],
            slips=[
                slips.LOGLIK_SIGN,
                EXPOSURE_IGNORED(lambda b0, b1, x, t, y: counts_loglik(y, b0 + b1 * x)),
                OFFSET_NOT_LOGGED(lambda b0, b1, x, t, y: counts_loglik(y, t + b0 + b1 * x)),
                slips.CONSTANT_DROPPED(
                    lambda b0, b1, x, t, y: counts_kernel(y, np.log(t) + b0 + b1 * x)
                ),
                EXPOSURE_MISPLACED(lambda b0, b1, x, t, y: counts_loglik(y, t * (b0 + b1 * x))),
                EXPOSURE_MISPLACED(
                    lambda b0, b1, x, t, y: counts_loglik(y, b0 + b1 * x - np.log(t))
                ),
                NO_LINK(
                    lambda b0, b1, x, t, y: stats.poisson.logpmf(y, np.log(t) + b0 + b1 * x).sum()
                ),
            ],
        ),
        b=Number(
            lambda d: ratio(d.rates),
            digits=3,
            slips=[
                COEFFICIENT_FOR_RATIO(lambda d: np.log(ratio(d.rates))),
                EXPOSURE_IGNORED(lambda d: ratio(d.y.sum(axis=1))),
                MEAN_OF_RATES(ratio_of_mean_rates),
                slips.RECIPROCAL(
                    lambda d: if_distinct(1 / ratio(d.rates), ratio(d.y.sum(axis=1)), 0.02)
                ),
                ONE_GROUP(lambda d: d.rates[1]),
            ],
        ),
        c=Number(
            lambda d: np.sqrt(np.sum(1 / d.y.sum(axis=1))),
            digits=2,
            slips=[
                slips.VARIANCE_FOR_SD,
                INTERCEPT_ERROR(lambda d: d.y[0].sum() ** -0.5),
                ALREADY_CORRECTED(
                    lambda d: np.sqrt(np.sum(1 / d.y.sum(axis=1)) * d.pearson / (d.y.size - 2))
                ),
                RATIO_ERROR(lambda d: ratio(d.rates) * np.sqrt(np.sum(1 / d.y.sum(axis=1)))),
            ],
        ),
        d=Number(
            lambda d: d.pearson / (d.y.size - 2),
            digits=3,
            slips=[
                slips.N_FOR_DF(lambda d: d.pearson / d.y.size),
                NOT_DIVIDED(lambda d: d.pearson),
                RAW_DISPERSION(lambda d: d.y.var() / d.y.mean()),
                ONE_PARAMETER(lambda d: d.pearson / (d.y.size - 1)),
                RAW_RESIDUALS(
                    lambda d: np.sum((d.y - d.t * d.rates[:, None]) ** 2) / (d.y.size - 2)
                ),
                EXPOSURE_IGNORED(
                    lambda d: (
                        np.sum((d.y - d.rates[:, None]) ** 2 / d.rates[:, None]) / (d.y.size - 2)
                    )
                ),
            ],
        ),
        e=Choice(
            "B",
            why={
                "A": "The Poisson standard error assumes a dispersion of 1. What did you find?",
                "C": "The dispersion is a ratio of variances. Is a standard error a variance?",
                "D": "Extra scatter makes an estimate less certain. Does it push it one way?",
            },
        ),
    ),
    Exercise(
        "14.4",
        reread="14.4, 14.7, 13.4",
        data=patients,
        work=recovery,
        a=Number(
            lambda fits: np.exp(fits["new"].beta[1]),
            digits=3,
            slips=[
                COEFFICIENT_FOR_RATIO(lambda fits: fits["new"].beta[1]),
                slips.RECIPROCAL,
                ALREADY_ADJUSTED(lambda fits: np.exp(fits["both"].beta[1])),
                BASELINE_ODDS(lambda fits: np.exp(fits["new"].beta[0])),
                RISK_FOR_ODDS(lambda fits: ratio(expit(fits["new"].beta.cumsum()))),
            ],
        ),
        b=Number(
            lambda fits: np.exp(fits["both"].beta[1]),
            digits=3,
            slips=[
                slips.RECIPROCAL,
                NOT_ADJUSTED(lambda fits: np.exp(fits["new"].beta[1])),
                COEFFICIENT_FOR_RATIO(adjusted_coefficient),
                OTHER_COEFFICIENT(lambda fits: np.exp(fits["both"].beta[2])),
                BASELINE_ODDS(lambda fits: np.exp(fits["both"].beta[0])),
            ],
        ),
        c=Number(
            twice_gain("both", "severe"),
            decimals=1,
            slips=[
                slips.SIGN,
                slips.FACTOR_TWO,
                WRONG_PREDICTOR_TESTED(twice_gain("both", "new")),
                SEVERITY_DROPPED(twice_gain("new", "neither")),
                SEVERITY_DROPPED(twice_gain("both", "neither")),
                SEVERITY_DROPPED(twice_gain("severe", "new")),
                NOT_REFITTED(twice_gain("both", "zeroed")),
                AIC_FOR_RATIO(lambda fits: twice_gain("both", "severe")(fits) - 2),
                P_FOR_STATISTIC(lambda _: 0),
                WALD_FOR_RATIO(squared_z),
            ],
        ),
        d=Choice(
            "D",
            why={
                "A": "Compare the two treatments among the mild cases, then among the severe ones.",
                "B": "Both fits are right. Do they answer the same question?",
                "C": "The model allows for severity. What about things that were not recorded?",
            },
        ),
    ),
    Exercise(
        "14.5",
        reread="14.6, 14.7",
        data=fixture,
        a=Array(
            expected_goals,
            decimals=2,
            slips=[
                slips.LOGGED,
                HOME_IGNORED(lambda teams: expected_goals(teams, neutral=True)),
                RAW_AVERAGES(venue_averages),
                slips.WRONG_ORDER(swapped),
                SAME_VENUE(lambda teams: at_one_venue(teams, home=True)),
                SAME_VENUE(lambda teams: at_one_venue(teams, home=False)),
                MATCHES_MISCOUNTED(lambda teams: expected_goals(teams) / 2),
                MATCHES_MISCOUNTED(lambda teams: expected_goals(teams) * 17),
            ],
        ),
        b=Number(
            lambda teams: lead_above(teams, 0),
            decimals=3,
            slips=[
                slips.PERCENT,
                DRAWS_INCLUDED(lambda teams: lead_above(teams, -1)),
                GUEST_WINS(guest_wins),
                FEW_GOALS(lambda teams: wins_below(teams, 6)),
                FEW_GOALS(lambda teams: wins_below(teams, 7)),
                slips.COMPLEMENT,
            ],
            from_parts=[lambda _, a: stats.skellam.sf(0, *a)],
        ),
        c=Number(
            lambda teams: lead_above(teams, -1) - lead_above(teams, 0),
            decimals=3,
            slips=[
                slips.PERCENT,
                slips.COMPLEMENT,
                GOALLESS_ONLY(lambda teams: np.exp(-expected_goals(teams).sum())),
            ],
            from_parts=[lambda _, a: stats.skellam.pmf(0, *a)],
        ),
    ),
]
