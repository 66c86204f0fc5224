"""Answer key to the exercises of chapter 15, Mixtures and EM."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy import special, stats

from course.checking import Array, Choice, Count, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import if_distinct
from .tables import table

WEIGHTS_LEFT_OUT = Slip(
    "mixture weights left out",
    "This treats the components as equally common. Each density is multiplied by its weight.",
)
NOT_NORMALISED = Slip(
    "responsibility not normalised",
    "This is the numerator alone. Divide it by the total over both components.",
)
BETWEEN_LEFT_OUT = Slip(
    "spread between the means left out",
    "This is the spread within the groups. The distance between their means adds to it.",
)
OLD_MEAN = Slip(
    "variance about the old mean",
    "The spreads are measured about the old means. The M step uses the new ones.",
)
VARIANCES = Slip(
    "variances for standard deviations",
    "Two of these are variances. Take their square roots.",
)
OTHER_SIDE = Slip(
    "right ones counted",
    "This counts the birds that were sorted rightly. Which component has the longer flippers?",
)
ALL_ZEROS_IDLE = Slip(
    "every zero taken for a non-angler",
    "This puts every zero in the group that did not fish. An angler can catch nothing too.",
)
MEAN_OF_EVERYONE = Slip(
    "mean over both groups",
    "The new μ is the mean over everyone. Divide by the expected number of anglers instead.",
)
EVERY_WEIGHT_COUNTED = Slip(
    "three free weights",
    "This counts one parameter too many. Once two weights are chosen, is the third free?",
)
NATURAL_LOG = Slip(
    "natural logarithm for base 10",
    "This is the natural logarithm. The question asks for the power of 10.",
)
SDS_AVERAGED = Slip(
    "standard deviations averaged",
    "This averages the standard deviations. Work with variances, and include the means' spread.",
)
HARD_LABELS = Slip(
    "labels for responsibilities",
    "This gives each bird wholly to one component. Share it out by the responsibilities.",
)
LOGS_MIXED = Slip(
    "log-densities mixed",
    "This weights and adds the log-densities. Add the weighted densities, then take the log.",
)
NO_PENALTY = Slip(
    "penalty left out",
    "This is twice the gain in log L. AIC also adds 2 for each parameter.",
)
WIDTH_FOR_POWER = Slip(
    "width for its logarithm",
    "This is the width itself, or zero. The question asks for its logarithm to base 10.",
)
MEAN_NOT_SUBTRACTED = Slip(
    "mean not subtracted",
    "This is the root of E[X²]. Subtract the square of the mixture's mean first.",
)
DIVIDED_BY_ALL = Slip(
    "variance divided by n",
    "The spreads are divided by n. Divide each by the sum of that component's responsibilities.",
)
ONE_WEIGHT = Slip(
    "second weight left out",
    "The Poisson term has no weight. Only a share 1 − w of the visitors fished.",
)
OLD_WEIGHT = Slip(
    "old weight in the M step",
    "The new μ uses the old w. Count the anglers by the responsibilities that you just found.",
)
ZEROS_DROPPED = Slip(
    "anglers' zeros left out",
    "The new μ is the mean of the positive counts. Each zero counts as part of an angler too.",
)
EVERY_COUNT_SHARED = Slip(
    "positive counts shared",
    "This gives every visitor the responsibility of a zero. Can a non-angler catch a fish?",
)
WEIGHTS_SWAPPED = Slip(
    "weights exchanged",
    "The weights have changed places. w belongs to the first component, and 1 − w to the second.",
)
VARIANCE_AS_SCALE = Slip(
    "variance as scale",
    "This gives scipy the variances. Its scale is the standard deviation.",
)
ONE_COMPONENT = Slip(
    "one component alone",
    "This is the first component's part alone. A fish of this length could be of either age.",
)
LENGTH_IGNORED = Slip(
    "weight for responsibility",
    "This is the share of young fish in the whole lake. Use your fish's length too.",
)
VALUES_MIXED = Slip(
    "weighted average for mixture",
    "This is the s.d. of a weighted average of two fish. A mixture picks one fish or the other.",
)
TOO_MANY_STEPS = Slip(
    "more than one step",
    "This has taken more than one step. Stop after the first E step and the first M step.",
)
WEIGHT_NOT_USED = Slip(
    "new weight not used",
    "The E step keeps the weights equal. It must use the w that the last M step gave.",
)
ONE_DIRECTION = Slip(
    "mistakes in one direction",
    "This counts one kind of mistake. Count both the Gentoos missed and the others called Gentoo.",
)
ALL_CALLED = Slip(
    "birds called Gentoo counted",
    "This counts all the birds that you called Gentoo. Compare each call with the true species.",
)
EXPONENT_SIGN = Slip(
    "sign of the exponent",
    "The exponent has the wrong sign. A Poisson count is 0 with probability exp(−μ).",
)
DENOMINATOR_ALONE = Slip(
    "probability of a zero",
    "This is the probability of answering 0. What share of it comes from those who did not fish?",
)
IDLE_WEIGHTS = Slip(
    "μ weighted by the wrong component",
    "The new μ is weighted by γ, which counts those who did not fish. An angler counts 1 − γ.",
)
ANGLERS_SHARE = Slip(
    "anglers' share for w",
    "The first value is the share who fished. Here w is the share who did not.",
)
ZEROS_AVERAGED = Slip(
    "w averaged over the zeros",
    "The new w averages γ over the zeros alone. Average over everyone, with 0 for each angler.",
)
MEAN_NOT_UPDATED = Slip(
    "μ not updated",
    "The μ that you return is the old one. The M step updates both parameters.",
)
TOO_FEW_PARAMETERS = Slip(
    "parameters undercounted",
    "The penalty is too small. Count every mean, s.d. and free weight, and add 2 for each.",
)
PENALTY_SIGN = Slip(
    "penalty the wrong way",
    "This rewards the extra parameters. They should count against the larger model.",
)
GAIN_NOT_DOUBLED = Slip(
    "gain in log L not doubled",
    "This uses the gain in log L as it stands. AIC uses twice that gain.",
)
WIDTH_MISTYPED = Slip(
    "10e-6 for 1e-6",
    "The spike is ten times too wide. In Python, 10⁻⁶ is 1e-6, and 10e-6 is ten times that.",
)
WIDE_UNWEIGHTED = Slip(
    "wide component unweighted",
    "The wide component has no weight. The two weights must add up to 1.",
)
START_FORGOTTEN = Slip(
    "starting width forgotten",
    "This is the change in the power, from the width in (a). Add the power that you started at.",
)
LEAD_FORGOTTEN = Slip(
    "lead of 20 left out",
    "At this width the mixture only draws level with the single normal. It must be 20 ahead.",
)
WORSE_FIT = Slip(
    "worse fit for the better",
    "This uses the worse of the two fits in (a). The better one has the higher log L.",
)
SPIKE_AT_POSITION = Slip(
    "index for value",
    "The spike is centred on the position that argmax gives. Centre it on the value there.",
)


def log_parts(x: Values, theta: Values) -> Values:
    """Log of weight times density: theta has a row (w, μ, σ) for each component, as does this."""
    w, mu, sigma = theta.T[:, :, None]
    return np.asarray(np.log(w / sigma / np.sqrt(2 * np.pi)) - ((x - mu) / sigma) ** 2 / 2)


def loglik(x: Values, theta: Values) -> float:
    return float(np.logaddexp.reduce(log_parts(x, theta)).sum())


def em(x: Values, theta: Values, steps: int = 2000) -> Values:
    for _ in range(steps):
        parts = np.exp(log_parts(x, theta))
        gamma = parts / parts.sum(axis=0)
        members = gamma.sum(axis=1)
        mu = gamma @ x / members
        variance = (gamma * (x - mu[:, None]) ** 2).sum(axis=1) / members
        theta, old = np.column_stack([members / len(x), mu, np.sqrt(variance)]), theta
        if np.abs(theta - old).max() < 1e-8:
            break
    return theta


def pair(w: float, mu1: float, sigma1: float, mu2: float, sigma2: float) -> Values:
    return np.array([[w, mu1, sigma1], [1 - w, mu2, sigma2]])


def five(theta: Values) -> Values:
    """The chapter's order of the parameters: w, μ1, σ1, μ2, σ2."""
    return np.delete(theta, 3)


def lake(random: RandomState) -> tuple[tuple[float, int, int, int, int], float]:
    young = random.randint(18, 24)
    theta = (random.randint(68, 82) / 100, young, 3, young + random.randint(11, 14), 4)
    return theta, young + random.randint(55, 65) / 10


class Fish(NamedTuple):
    w: Values
    mu: Values
    sigma: Values
    densities: Values
    length: float


def fish(data: tuple[tuple[float, int, int, int, int], float]) -> Fish:
    w, mu, sigma = pair(*data[0]).T
    return Fish(w, mu, sigma, stats.norm.pdf(data[1], mu, sigma), data[1])


def spread(d: Fish) -> float:
    return float(np.sqrt(d.w @ (d.sigma**2 + (d.mu - d.w @ d.mu) ** 2)))


def other_age(d: Fish) -> float | None:
    """None where it is too near the right share, or the one that leaves out the weights."""
    young, old = d.w * d.densities / (d.w @ d.densities)
    others = np.array([young, d.densities[0] / d.densities.sum()])
    return float(old) if np.abs(others - old).min() > 0.002 else None


def penguins(random: RandomState) -> pd.DataFrame:
    birds = table("penguins.csv")[["species", "flipper_length"]].dropna()
    return birds.iloc[random.permutation(len(birds))[:280]].reset_index(drop=True)


class Flippers(NamedTuple):
    x: Values
    first: Values
    last: Values
    wrong: int
    missed: int


FLIPPER_START = pair(0.5, 180, 10, 220, 10)
MEANS_FIRST = [0, 1, 3, 2, 4]


def flippers(birds: pd.DataFrame) -> Flippers:
    x = birds["flipper_length"].to_numpy(dtype=float)
    last = em(x, FLIPPER_START)
    called_gentoo = log_parts(x, last).argmax(axis=0) == 1
    gentoo = birds["species"] == "Gentoo"
    wrong, missed = np.sum(called_gentoo != gentoo), np.sum(gentoo & ~called_gentoo)
    return Flippers(x, em(x, FLIPPER_START, steps=1), last, int(wrong), int(missed))


def about_old_means(d: Flippers) -> Values:
    w, mu, sigma = d.first.T
    return five(np.column_stack([w, mu, np.hypot(sigma, mu - FLIPPER_START[:, 1])]))


def catches(random: RandomState) -> Values:
    n = random.randint(150, 250)
    fished = random.uniform(size=n) > random.uniform(0.3, 0.42)
    return np.asarray(fished * random.poisson(random.uniform(1.7, 2.3), n))


def idle(w: float, mu: float) -> float:
    return float(w / (w + (1 - w) * np.exp(-mu)))


def catch_step(w: float, mu: float, x: Values) -> tuple[float, float]:
    share = float(np.mean(x == 0)) * idle(w, mu)
    return share, float(x.mean() / (1 - share))


def catch_fit(x: Values) -> tuple[float, float]:
    """The fixed point of EM. It has μ / (1 − exp(−μ)) equal to the mean of the positive counts."""
    positive = x[x > 0].mean()
    mu = positive + special.lambertw(-positive * np.exp(-positive)).real
    return float(1 - x.mean() / mu), float(mu)


def clumps(random: RandomState) -> Values:
    left, right = random.permutation([random.randint(40, 50), random.randint(75, 90)])
    return random.normal(np.repeat([10, 20, 30], [left, 60, right]), 1).round(2)


def peaks(x: Values) -> list[float]:
    three = np.array([[1 / 3, mu, 1] for mu in (10, 20, 30)])
    starts = [pair(0.3, 10, 1, 25, 5), pair(0.7, 15, 5, 30, 1), three]
    return [loglik(x, em(x, start)) for start in starts]


def aic_gain(two: float, three: float) -> float:
    """From the log L of two components, which have 5 parameters, and of three, which have 8."""
    return (2 * 5 - 2 * two) - (2 * 8 - 2 * three)


def bell(random: RandomState) -> Values:
    return random.normal(50, 10, random.randint(60, 100))


def spiked(x: Values, sigma: float) -> float:
    return loglik(x, pair(0.2, x.max(), sigma, x.mean(), x.std()))


def spike_power(x: Values) -> float:
    """The power of 10 at which the spike is 20 ahead; log L is linear in log σ by then."""
    target = stats.norm.logpdf(x, x.mean(), x.std()).sum() + 20
    return float(-12 - (target - spiked(x, 1e-12)) / np.log(10))


def from_hard_labels(d: Flippers) -> list[float]:
    first = log_parts(d.x, FLIPPER_START).argmax(axis=0) == 0
    short, long = d.x[first], d.x[~first]
    return [first.mean(), short.mean(), short.std(), long.mean(), long.std()]


def logs_mixed(d: Flippers) -> float:
    w, mu, sigma = d.last.T
    return float(np.sum(w * stats.norm.logpdf(d.x[:, None], mu, sigma)))


def with_equal_weights(d: Flippers) -> Values:
    """Where EM settles if every E step takes the weights to be equal."""
    theta = FLIPPER_START
    for _ in range(50):
        theta = em(d.x, np.column_stack([[0.5, 0.5], theta[:, 1:]]), steps=1)
    return five(theta)


def one_kind(count: int, d: Flippers) -> int | None:
    """None if there happen to be no mistakes of the other kind."""
    return count if count < d.wrong else None


def new_weight(w: float, mu: float, x: Values) -> float:
    return catch_step(w, mu, x)[0]


def new_mean(w: float, mu: float, x: Values) -> float:
    return catch_step(w, mu, x)[1]


def best_gain(values: list[float]) -> float:
    return aic_gain(max(values[:2]), values[2])


def spiked_with(x: Values, narrow: float, wide: float) -> float:
    """Part (a) with other weights on the two components."""
    return loglik(x, np.array([[narrow, x.max(), 1e-6], [wide, x.mean(), x.std()]]))


EXERCISES = [
    Exercise(
        "15.1",
        reread="15.1, 15.2",
        data=lake,
        work=fish,
        a=Number(
            lambda d: d.w @ d.densities,
            digits=3,
            slips=[
                slips.LOGGED,
                WEIGHTS_LEFT_OUT(lambda d: d.densities.sum()),
                WEIGHTS_SWAPPED(lambda d: d.w[::-1] @ d.densities),
                ONE_COMPONENT(lambda d: d.w[0] * d.densities[0]),
                VARIANCE_AS_SCALE(lambda d: d.w @ stats.norm.pdf(d.length, d.mu, d.sigma**2)),
            ],
        ),
        b=Number(
            lambda d: d.w[0] * d.densities[0] / (d.w @ d.densities),
            digits=3,
            slips=[
                NOT_NORMALISED(lambda d: d.w[0] * d.densities[0]),
                WEIGHTS_LEFT_OUT(lambda d: d.densities[0] / d.densities.sum()),
                slips.COMPLEMENT(other_age),
                LENGTH_IGNORED(lambda d: d.w[0]),
                slips.PERCENT,
            ],
            from_parts=[lambda d, a: d.w[0] * d.densities[0] / a],
        ),
        c=Number(
            lambda d: d.w @ d.mu,
            decimals=2,
            slips=[
                WEIGHTS_LEFT_OUT(lambda d: d.mu.mean()),
                WEIGHTS_SWAPPED(lambda d: d.w[::-1] @ d.mu),
            ],
        ),
        d=Number(
            spread,
            digits=3,
            slips=[
                slips.VARIANCE_FOR_SD,
                BETWEEN_LEFT_OUT(lambda d: np.sqrt(d.w @ d.sigma**2)),
                SDS_AVERAGED(lambda d: d.w @ d.sigma),
                MEAN_NOT_SUBTRACTED(
                    lambda d: if_distinct(np.hypot(spread(d), d.w @ d.mu), spread(d) ** 2, 0.2)
                ),
                VALUES_MIXED(lambda d: np.hypot(*d.w * d.sigma)),
            ],
            from_parts=[lambda d, c: np.sqrt(d.w @ (d.sigma**2 + d.mu**2) - c**2)],
        ),
    ),
    Exercise(
        "15.2",
        reread="15.3",
        data=penguins,
        work=flippers,
        a=Array(
            lambda d: five(d.first),
            decimals=2,
            slips=[
                OLD_MEAN(about_old_means),
                VARIANCES(lambda d: five(d.first ** [1, 1, 2])),
                HARD_LABELS(from_hard_labels),
                slips.START_VALUES(lambda _: five(FLIPPER_START)),
                DIVIDED_BY_ALL(lambda d: five(d.first * d.first[:, :1] ** [0, 0, 0.5])),
                slips.WRONG_ORDER(lambda d: five(d.first)[MEANS_FIRST]),
                TOO_MANY_STEPS(lambda d: five(em(d.x, d.first, steps=1))),
                TOO_MANY_STEPS(lambda d: five(d.last)),
            ],
        ),
        b=Array(
            lambda d: five(d.last),
            decimals=2,
            slips=[
                slips.ONE_STEP(lambda d: five(d.first)),
                VARIANCES(lambda d: five(d.last ** [1, 1, 2])),
                slips.WRONG_ORDER(lambda d: five(d.last)[MEANS_FIRST]),
                slips.WRONG_ORDER(lambda d: five(d.last[::-1])),
                WEIGHT_NOT_USED(with_equal_weights),
            ],
        ),
        c=Number(
            lambda d: loglik(d.x, d.last),
            decimals=1,
            slips=[
                slips.LOGLIK_SIGN,
                slips.ONE_STEP(lambda d: loglik(d.x, d.first)),
                LOGS_MIXED(logs_mixed),
                slips.LOG10,
                slips.CONSTANT_DROPPED(
                    lambda d: loglik(d.x, d.last) + len(d.x) * np.log(2 * np.pi) / 2
                ),
                WEIGHTS_LEFT_OUT(lambda d: loglik(d.x, d.last ** [0, 1, 1])),
                slips.MEAN_FOR_SUM(lambda d: loglik(d.x, d.last) / len(d.x)),
                slips.SUM_FOR_PRODUCT(lambda d: np.log(np.exp(log_parts(d.x, d.last)).sum())),
            ],
            from_parts=[lambda d, b: loglik(d.x, pair(*b))],
        ),
        d=Count(
            lambda d: d.wrong,
            slips=[
                OTHER_SIDE(lambda d: len(d.x) - d.wrong),
                ONE_DIRECTION(lambda d: one_kind(d.missed, d)),
                ONE_DIRECTION(lambda d: one_kind(d.wrong - d.missed, d)),
                ALL_CALLED(lambda d: log_parts(d.x, d.last).argmax(axis=0).sum()),
            ],
        ),
    ),
    Exercise(
        "15.3",
        reread="15.2, 15.3",
        data=catches,
        a=Function(
            idle,
            probes=[(0.3, 2.0), (0.6, 0.5), (0.1, 1.2)],
            slips=[
                slips.COMPLEMENT,
                WEIGHTS_LEFT_OUT(lambda w, mu: idle(0.5, mu)),
                NOT_NORMALISED(lambda w, mu: w),
                ONE_WEIGHT(lambda w, mu: w / (w + np.exp(-mu))),
                EXPONENT_SIGN(lambda w, mu: idle(w, -mu)),
                DENOMINATOR_ALONE(lambda w, mu: w / idle(w, mu)),
                WEIGHTS_SWAPPED(lambda w, mu: idle(1 - w, mu)),
            ],
        ),
        b=Function(
            catch_step,
            probes=[(0.3, 2.0, [0, 0, 3, 1, 0, 4]), (0.6, 0.5, [2, 0, 1, 1])],
            slips=[
                slips.WRONG_ORDER,
                MEAN_OF_EVERYONE(lambda w, mu, x: (catch_step(w, mu, x)[0], x.mean())),
                ALL_ZEROS_IDLE(lambda w, mu, x: (np.mean(x == 0), x[x > 0].mean())),
                OLD_WEIGHT(lambda w, mu, x: (catch_step(w, mu, x)[0], x.mean() / (1 - w))),
                ZEROS_DROPPED(lambda w, mu, x: (catch_step(w, mu, x)[0], x[x > 0].mean())),
                EVERY_COUNT_SHARED(lambda w, mu, x: (idle(w, mu), x.mean())),
                IDLE_WEIGHTS(lambda w, mu, x: (new_weight(w, mu, x), 0)),
                IDLE_WEIGHTS(
                    lambda w, mu, x: (new_weight(w, mu, x), x.mean() / new_weight(w, mu, x))
                ),
                slips.SUM_FOR_MEAN(
                    lambda w, mu, x: (len(x) * new_weight(w, mu, x), new_mean(w, mu, x))
                ),
                ANGLERS_SHARE(lambda w, mu, x: (1 - new_weight(w, mu, x), new_mean(w, mu, x))),
                ZEROS_AVERAGED(lambda w, mu, x: (idle(w, mu), new_mean(w, mu, x))),
                MEAN_NOT_UPDATED(lambda w, mu, x: (new_weight(w, mu, x), mu)),
                EXPONENT_SIGN(lambda w, mu, x: catch_step(w, -mu, x)),
            ],
        ),
        c=Array(
            catch_fit,
            digits=3,
            slips=[
                slips.WRONG_ORDER,
                ALL_ZEROS_IDLE(lambda x: (np.mean(x == 0), x[x > 0].mean())),
                ANGLERS_SHARE(lambda x: (1 - catch_fit(x)[0], catch_fit(x)[1])),
                MEAN_OF_EVERYONE(lambda x: (catch_fit(x)[0], x.mean())),
            ],
        ),
    ),
    Exercise(
        "15.4",
        reread="15.5, 15.6",
        data=clumps,
        work=peaks,
        a=Array(
            lambda values: values[:2], decimals=1, slips=[slips.LOGLIK_SIGN, slips.WRONG_ORDER]
        ),
        b=Number(
            best_gain,
            decimals=1,
            slips=[
                slips.SIGN,
                EVERY_WEIGHT_COUNTED(lambda values: best_gain(values) - 2),
                WORSE_FIT(lambda values: aic_gain(min(values[:2]), values[2])),
                NO_PENALTY(lambda values: best_gain(values) + 6),
                TOO_FEW_PARAMETERS(lambda values: best_gain(values) + 2),
                TOO_FEW_PARAMETERS(lambda values: best_gain(values) + 3),
                PENALTY_SIGN(lambda values: best_gain(values) + 12),
                GAIN_NOT_DOUBLED(lambda values: best_gain(values) / 2 - 3),
                GAIN_NOT_DOUBLED(lambda values: best_gain(values) / 2 + 3),
            ],
            from_parts=[lambda values, a: aic_gain(max(a), values[2])],
        ),
        c=Choice(
            "A",
            why={
                "B": "Run the lower fit for a thousand more steps. Does it move?",
                "C": "Exchanging the labels leaves the density as it was. Is log L the same?",
                "D": "Draw the better fit over the histogram. What lies under its wide component?",
            },
        ),
    ),
    Exercise(
        "15.5",
        reread="15.5",
        data=bell,
        a=Number(
            lambda x: spiked(x, 1e-6),
            decimals=1,
            slips=[
                slips.LOGLIK_SIGN,
                slips.LOG10,
                WEIGHTS_SWAPPED(lambda x: spiked_with(x, 0.8, 0.2)),
                WIDE_UNWEIGHTED(lambda x: spiked_with(x, 0.2, 1)),
                WIDTH_MISTYPED(lambda x: spiked(x, 1e-5)),
                SPIKE_AT_POSITION(
                    lambda x: loglik(x, pair(0.2, float(x.argmax()), 1e-6, x.mean(), x.std()))
                ),
            ],
        ),
        b=Number(
            spike_power,
            decimals=1,
            slips=[
                slips.SIGN,
                NATURAL_LOG(lambda x: spike_power(x) * np.log(10)),
                WIDTH_FOR_POWER(lambda x: 10 ** spike_power(x)),
                START_FORGOTTEN(lambda x: spike_power(x) + 6),
                LEAD_FORGOTTEN(lambda x: spike_power(x) + 20 / np.log(10)),
                NATURAL_LOG(lambda x: -6 + (spike_power(x) + 6) * np.log(10)),
            ],
            from_parts=[lambda x, a: spike_power(x) + (a - spiked(x, 1e-6)) / np.log(10)],
        ),
        c=Choice(
            "BD",
            several=True,
            why={
                "A": "The sample is from one normal distribution. Does a spike need a group?",
                "C": "In a larger sample the spike starts further behind. Does it stop rising?",
            },
        ),
    ),
]
