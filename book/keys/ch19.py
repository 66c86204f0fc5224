"""Answer key to the exercises of chapter 19, Correlated noise."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy.optimize import curve_fit, minimize_scalar
from scipy.signal import lfilter

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct, normal_peak
from .tables import table

Results = tuple[Values, Values, float]

NOT_CENTRED = Slip(
    "readings for residuals",
    "This correlates the readings themselves. Subtract their mean first.",
)
TWO_SPREADS = Slip(
    "corrcoef for autocorrelation",
    "This centres and scales the two shifted copies separately. Use equation (19.1) as it stands.",
)
FACTOR_INVERTED = Slip(
    "effective size above n",
    "Readings that repeat each other are worth fewer independent ones. Check the fraction.",
)
INDEPENDENT = Slip(
    "correlation ignored",
    "This is the answer for independent noise. Allow for the correlation.",
)
NO_ROOT = Slip(
    "factor not rooted",
    "The factor n / n_eff belongs to the variance. What does it do to the standard error?",
)
OTHER_PARAMETER = Slip(
    "another parameter's error",
    "This is the standard error of the mean level. The question asks about the amplitude.",
)
INNOVATION_SIZE = Slip(
    "innovation for noise",
    "This is the standard deviation of an innovation. σ is that of the noise as a whole.",
)
GAPS_IGNORED = Slip(
    "gaps ignored",
    "This treats neighbouring rows as one day apart. How much memory survives a longer gap?",
)
ONE_DAY_SPREAD = Slip(
    "one day's innovation",
    "The mean allows for the gap, but the spread does not. A longer gap leaves more unforeseen.",
)
FIRST_DROPPED = Slip(
    "first residual dropped",
    "The first residual is missing from the sum. It has a density too.",
)
NOT_SQUARED = Slip(
    "errors not squared",
    "A covariance matrix holds variances and covariances. Square the errors.",
)
BARE_DIAGONAL = Slip(
    "shared error off the diagonal only",
    "The shared error is missing from the diagonal. It is part of each result's variance too.",
)
DIAGONAL_ONLY = Slip(
    "shared error taken as independent",
    "This adds the shared error to each error bar, but leaves out the covariances.",
)
SHARED_DROPPED = Slip(
    "shared error left out",
    "This uses only the points' own errors. The shared error affects this answer too.",
)
NOT_INVERTED = Slip(
    "matrix not inverted",
    "This multiplies by Σ. A large error should count for less, so its inverse is needed.",
)
WHITENED_TWICE = Slip(
    "whitened by the whole matrix",
    "This divides the residuals by Σ and then squares them. Whiten with its Cholesky factor.",
)
UPPER_FACTOR = Slip(
    "Cholesky factor transposed",
    "The factor is transposed. It should have zeros above the diagonal, as numpy's has.",
)
HALF_FRACTION = Slip(
    "half of the fraction",
    "This has the numerator of equation (19.3), but not its denominator.",
)
SEASONS_KEPT = Slip(
    "temperatures for residuals",
    "This correlation still holds the seasons. φ describes the residuals about the cycle.",
)
KEPT_NOT_SQUARED = Slip(
    "kept share not squared",
    "The share that is kept scales a standard deviation. What share of the variance is that?",
)
WHOLE_SPREAD = Slip(
    "whole spread for an innovation",
    "This gives every residual the spread σ. Knowing the one before leaves less unforeseen.",
)


def balance(random: RandomState) -> Values:
    phi = random.uniform(0.6, 0.8)
    drift = lfilter([np.sqrt(1 - phi**2)], [1, -phi], random.normal(0, 0.4, size=250))
    return np.asarray(500 + drift[50:]).round(2)


def lag_one(e: Values) -> float:
    return float(np.sum(e[1:] * e[:-1]) / np.sum(e**2))


def memory(readings: Values) -> float:
    return lag_one(readings - readings.mean())


def inflation(readings: Values) -> float:
    """How many times the variance of the mean exceeds that for independent readings."""
    return (1 + memory(readings)) / (1 - memory(readings))


def mean_error(readings: Values, factor: float, ddof: int = 1) -> float:
    return float(readings.std(ddof=ddof) * np.sqrt(factor / len(readings)))


@cache
def _decade() -> tuple[NDArray[np.int_], Values]:
    decade = table("tokyo_decade.csv")
    days = pd.to_datetime(decade["date"]).dt.day_of_year
    return np.asarray(days, dtype=np.int_), decade["temperature"].to_numpy()


def own_year(random: RandomState) -> pd.DataFrame:
    """365 days in a row, numbered from 1 January of the year in which they begin."""
    days, temperatures = _decade()
    first = random.randint(len(days) - 365)
    return pd.DataFrame(
        {"day": days[first] + np.arange(365), "temperature": temperatures[first : first + 365]}
    )


@dataclass(frozen=True)
class Cycle:
    """The yearly cosine as a linear model, fitted with AR(1) noise of a given φ."""

    year: pd.DataFrame
    phi: float
    sigma: float
    loglik: float
    mean_error: float
    amplitude_error: float


def cycle(year: pd.DataFrame, phi: float) -> Cycle:
    angle = 2 * np.pi * year["day"].to_numpy() / 365.25
    n = len(angle)
    columns = np.column_stack([np.ones(n), np.cos(angle), np.sin(angle), year["temperature"]])
    white = np.vstack([columns[:1], (columns[1:] - phi * columns[:-1]) / np.sqrt(1 - phi**2)])
    design, y = white[:, :3], white[:, 3]
    unscaled = np.linalg.inv(design.T @ design)
    beta = unscaled @ design.T @ y
    rss = float(np.sum((y - design @ beta) ** 2))
    # Least squares estimates the variance from n − k, and maximum likelihood from n.
    cov = unscaled * rss / (n if phi else n - 3)
    direction = beta[1:] / np.hypot(*beta[1:])
    return Cycle(
        year=year,
        phi=phi,
        sigma=float(np.sqrt(rss / n)),
        loglik=normal_peak(n, rss) - (n - 1) / 2 * np.log(1 - phi**2),
        mean_error=float(np.sqrt(cov[0, 0])),
        amplitude_error=float(np.sqrt(direction @ cov[1:, 1:] @ direction)),
    )


def both_fits(year: pd.DataFrame) -> tuple[Cycle, Cycle]:
    """The fits with independent and with AR(1) noise."""
    best = minimize_scalar(
        lambda phi: -cycle(year, phi).loglik, bounds=(0.3, 0.9), options={"xatol": 1e-7}
    )
    return cycle(year, 0), cycle(year, best.x)


def diary(random: RandomState) -> pd.DataFrame:
    """The weather on 150 days of 2024: the temperature less the chapter's cosine."""
    days = table("tokyo_temperature.csv").iloc[np.sort(random.permutation(366)[:150])]
    day = days["day"].to_numpy()
    seasons = 17.7 + 11.2 * np.cos(2 * np.pi * (day - 212) / 365.25)
    return pd.DataFrame(
        {"day": day, "residual": (days["temperature"].to_numpy() - seasons).round(1)}
    )


def log_densities(e: Values, kept: Values, renewed: Values, sigma: float) -> Values:
    """Each residual's term, given the shares of the one before that set its mean and spread."""
    misses = e - np.append(0, kept * e[:-1])
    variances = sigma**2 * np.append(1, 1 - renewed**2)
    return np.asarray(-(misses**2 / variances + np.log(2 * np.pi * variances)) / 2)


def gap_loglik(e: Values, day: Values, phi: float, sigma: float) -> float:
    kept = phi ** np.diff(day)
    return float(log_densities(e, kept, kept, sigma).sum())


def gap_phi(e: Values, day: Values) -> float:
    def cost(phi: float) -> float:
        kept = phi ** np.diff(day)
        rss = e[0] ** 2 + np.sum((e[1:] - kept * e[:-1]) ** 2 / (1 - kept**2))
        return float(len(e) * np.log(rss) + np.log(1 - kept**2).sum())

    return float(minimize_scalar(cost, bounds=(0, 0.99), options={"xatol": 1e-7}).x)


def with_and_without_gaps(notes: pd.DataFrame) -> tuple[float, float]:
    e = notes["residual"].to_numpy()
    return gap_phi(e, notes["day"].to_numpy()), gap_phi(e, np.arange(len(e), dtype=float))


def resistor(random: RandomState) -> Results:
    first = round(random.uniform(98, 102), 2)
    values = np.array([first, first + random.choice([-1, 1]) * random.uniform(0.4, 0.7)]).round(2)
    errors = np.array([random.uniform(0.12, 0.18), random.uniform(0.28, 0.38)]).round(2)
    return values, errors, round(random.uniform(0.5, 0.8), 2)


def weighted_mean(values: Values, variances: Values) -> float:
    return float(np.average(values, weights=1 / variances))


def combined_variance(variances: Values) -> float:
    return float(1 / np.sum(1 / variances))


def glow(t: Values, amplitude: float, rate: float) -> Values:
    return np.asarray(amplitude * np.exp(-rate * t))


def afterglow(random: RandomState) -> pd.DataFrame:
    t = np.arange(20.0)
    signal = glow(t, 50, random.uniform(0.15, 0.25)) + random.normal(0, 0.5, size=20)
    background_error = random.choice([-1, 1]) * random.uniform(1.5, 2.2)
    return pd.DataFrame({"time": t, "signal": (signal + background_error).round(2)})


def rate_and_error(run: pd.DataFrame, cov: Values, known: bool = True) -> tuple[float, float]:
    t, y = run["time"].to_numpy(), run["signal"].to_numpy()
    best, errors = curve_fit(glow, t, y, [50, 0.2], sigma=cov, absolute_sigma=known, ftol=1e-12)
    return float(best[1]), float(np.sqrt(errors[1, 1]))


OWN = 0.5**2 * np.eye(20)
FULL = OWN + 1.5**2
BARS = np.diag(np.diag(FULL))


def rescaled_error(run: pd.DataFrame) -> float | None:
    """The error without absolute_sigma, unless two digits may not tell it from the right one."""
    right = rate_and_error(run, FULL)[1]
    last_digit = 10 ** np.floor(np.log10(right) - 1)
    return if_distinct(rate_and_error(run, FULL, known=False)[1], right, gap=1.2 * last_digit)


EXERCISES = [
    Exercise(
        "19.1",
        reread="19.1, 19.3",
        data=balance,
        a=Number(
            memory,
            decimals=3,
            slips=[
                NOT_CENTRED(lag_one),
                TWO_SPREADS(
                    lambda y: if_distinct(np.corrcoef(y[1:], y[:-1])[0, 1], memory(y), 2e-3)
                ),
            ],
        ),
        b=Number(
            lambda y: len(y) / inflation(y),
            digits=2,
            slips=[
                FACTOR_INVERTED(lambda y: len(y) * inflation(y)),
                HALF_FRACTION(lambda y: len(y) * (1 - memory(y))),
            ],
            from_parts=[lambda y, a: len(y) * (1 - a) / (1 + a)],
        ),
        c=Number(
            lambda y: mean_error(y, inflation(y)),
            digits=2,
            also=[lambda y: mean_error(y, inflation(y), ddof=0)],
            slips=[
                INDEPENDENT(lambda y: mean_error(y, 1)),
                NO_ROOT(lambda y: mean_error(y, inflation(y) ** 2)),
                slips.VARIANCE_FOR_SD,
            ],
            from_parts=[
                lambda y, a: mean_error(y, (1 + a) / (1 - a)),
                lambda y, b: mean_error(y, len(y) / b),
                lambda y, b: mean_error(y, len(y) / b, ddof=0),
            ],
        ),
        d=Choice(
            "B",
            why={
                "A": "Readings taken closer together are more alike. What happens to φ?",
                "C": "Averaging in blocks leaves the overall mean as it was. Can its error change?",
                "D": "Shuffling hides the correlation from r, but does it change the mean?",
            },
        ),
    ),
    Exercise(
        "19.2",
        reread="19.4",
        data=own_year,
        work=both_fits,
        a=Number(
            lambda fits: fits[0].amplitude_error,
            digits=2,
            slips=[OTHER_PARAMETER(lambda fits: fits[0].mean_error), slips.VARIANCE_FOR_SD],
        ),
        b=Number(
            lambda fits: fits[1].phi,
            decimals=2,
            slips=[SEASONS_KEPT(lambda fits: memory(fits[1].year["temperature"].to_numpy()))],
        ),
        c=Number(
            lambda fits: fits[1].sigma,
            digits=3,
            slips=[
                INNOVATION_SIZE(lambda fits: fits[1].sigma * np.sqrt(1 - fits[1].phi ** 2)),
                slips.VARIANCE_FOR_SD,
            ],
            from_parts=[lambda fits, b: cycle(fits[1].year, b).sigma],
        ),
        d=Number(
            lambda fits: fits[1].amplitude_error,
            digits=2,
            slips=[
                INDEPENDENT(lambda fits: fits[0].amplitude_error),
                OTHER_PARAMETER(lambda fits: fits[1].mean_error),
            ],
            from_parts=[lambda fits, b: cycle(fits[1].year, b).amplitude_error],
        ),
        e=Number(
            lambda fits: 2 * (fits[1].loglik - fits[0].loglik),
            decimals=1,
            slips=[slips.FACTOR_TWO, slips.SIGN],
        ),
    ),
    Exercise(
        "19.3",
        reread="19.2, 19.4",
        data=diary,
        work=with_and_without_gaps,
        a=Function(
            gap_loglik,
            probes=[
                ([1.0, 2.5, -0.5, 0.3], [1, 2, 5, 7], 0.6, 2.0),
                ([-2.0, 0.4, 1.1], [10, 14, 15], 0.8, 1.5),
            ],
            added_probes=[([0.15, 0.1, -0.05], [3, 4, 8], 0.4, 0.2)],
            slips=[
                GAPS_IGNORED(
                    lambda e, day, phi, sigma: gap_loglik(e, np.arange(0.0, len(e)), phi, sigma)
                ),
                ONE_DAY_SPREAD(
                    lambda e, day, phi, sigma: log_densities(
                        e, phi ** np.diff(day), np.full(len(e) - 1, phi), sigma
                    ).sum()
                ),
                FIRST_DROPPED(
                    lambda e, day, phi, sigma: (
                        gap_loglik(e, day, phi, sigma) - gap_loglik(e[:1], day[:1], phi, sigma)
                    )
                ),
                *slips.OF_ANY_LOGLIK,
                KEPT_NOT_SQUARED(
                    lambda e, day, phi, sigma: log_densities(
                        e, phi ** np.diff(day), phi ** (np.diff(day) / 2), sigma
                    ).sum()
                ),
                WHOLE_SPREAD(
                    lambda e, day, phi, sigma: log_densities(
                        e, phi ** np.diff(day), np.zeros(len(e) - 1), sigma
                    ).sum()
                ),
            ],
        ),
        b=Number(
            lambda phis: phis[0],
            decimals=2,
            slips=[GAPS_IGNORED(lambda phis: if_distinct(phis[1], phis[0], 0.02))],
        ),
        c=Number(lambda phis: phis[1], decimals=2),
    ),
    Exercise(
        "19.4",
        reread="19.6, 19.7, 19.9",
        data=resistor,
        a=Array(
            lambda d: np.insert(d[1] ** 2, 1, 0) + d[2] ** 2,
            digits=3,
            slips=[
                NOT_SQUARED(lambda d: np.insert(d[1], 1, 0) + d[2]),
                BARE_DIAGONAL(lambda d: np.insert(d[1] ** 2, 1, d[2] ** 2)),
                DIAGONAL_ONLY(lambda d: np.insert(d[1] ** 2 + d[2] ** 2, 1, 0)),
                slips.SDS_ADDED(lambda d: (np.insert(d[1], 1, 0) + d[2]) ** 2),
            ],
        ),
        b=Number(
            lambda d: weighted_mean(d[0], d[1] ** 2),
            decimals=3,
            slips=[
                DIAGONAL_ONLY(lambda d: weighted_mean(d[0], d[1] ** 2 + d[2] ** 2)),
                slips.UNWEIGHTED(lambda d: d[0].mean()),
            ],
        ),
        c=Number(
            lambda d: np.sqrt(combined_variance(d[1] ** 2) + d[2] ** 2),
            digits=3,
            slips=[
                DIAGONAL_ONLY(lambda d: np.sqrt(combined_variance(d[1] ** 2 + d[2] ** 2))),
                SHARED_DROPPED(lambda d: np.sqrt(combined_variance(d[1] ** 2))),
                slips.SDS_ADDED(lambda d: np.sqrt(combined_variance(d[1] ** 2)) + d[2]),
                slips.VARIANCE_FOR_SD,
            ],
        ),
        d=Number(
            lambda d: np.hypot(*d[1]),
            digits=3,
            slips=[
                DIAGONAL_ONLY(lambda d: np.sqrt(np.sum(d[1] ** 2 + d[2] ** 2))),
                slips.SDS_ADDED(lambda d: d[1].sum()),
                slips.VARIANCE_FOR_SD,
            ],
        ),
    ),
    Exercise(
        "19.5",
        reread="19.7, 19.8, 19.9",
        data=afterglow,
        a=Function(
            lambda e, cov: e @ np.linalg.solve(cov, e),
            probes=[
                ([1.0, -1.0], [[4.0, 3.0], [3.0, 5.0]]),
                ([0.5, 2.0, 1.5], [[2.0, 1.0, 0.5], [1.0, 3.0, 1.0], [0.5, 1.0, 1.5]]),
            ],
            added_probes=[([1.0, 2.0], [[3.0, -1.0], [-1.0, 2.0]])],
            slips=[
                INDEPENDENT(lambda e, cov: np.sum(e**2 / np.diag(cov))),
                NOT_INVERTED(lambda e, cov: e @ cov @ e),
                WHITENED_TWICE(lambda e, cov: np.sum(np.linalg.solve(cov, e) ** 2)),
                UPPER_FACTOR(
                    lambda e, cov: np.sum(np.linalg.solve(np.linalg.cholesky(cov).T, e) ** 2)
                ),
            ],
        ),
        b=Number(
            lambda run: rate_and_error(run, FULL)[0],
            digits=3,
            slips=[INDEPENDENT(lambda run: rate_and_error(run, OWN)[0])],
        ),
        c=Number(
            lambda run: rate_and_error(run, FULL)[1],
            digits=2,
            slips=[
                SHARED_DROPPED(
                    lambda run: if_distinct(
                        rate_and_error(run, OWN)[1], rate_and_error(run, FULL)[1], 3e-4
                    )
                ),
                DIAGONAL_ONLY(
                    lambda run: if_distinct(
                        rate_and_error(run, BARS)[1], rate_and_error(run, FULL)[1], 3e-4
                    )
                ),
                NOT_SQUARED(lambda run: rate_and_error(run, 0.5 * np.eye(20) + 1.5)[1]),
                slips.RELATIVE_WEIGHTS(rescaled_error),
            ],
        ),
        d=Choice(
            "C",
            why={
                "A": "A wrong shape would leave a bend in the residuals. Do they bend?",
                "B": "The search has found the least χ². How much does a common shift add to it?",
                "D": "Look at the scatter of the residuals about their own mean. How large is it?",
            },
        ),
    ),
]
