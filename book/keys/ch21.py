"""Answer key to the exercises of chapter 21, Models that are differential equations.

Where an equation has an exact solution the key uses it, and so does not depend on a solver.
"""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import RandomState
from scipy.integrate import odeint
from scipy.optimize import curve_fit, leastsq

from course.checking import Array, Choice, Exercise, Function, Number, Slip, slips
from course.checking.slips import Values

from .calculations import Pair, if_distinct
from .tables import table

STEP_LEFT_OUT = Slip(
    "rate not multiplied by the step",
    "Each step adds the rate itself. Multiply it by the length of the step.",
)
EXTRA_STEP = Slip("one step too many", "This is the value one step later. Count the steps.")
LATE_START = Slip(
    "started at the first time asked for",
    "The solver took the first time in your list as the start. Put time 0 in front.",
)
DRAG_SIGN = Slip("drag speeds it up", "Drag opposes the motion. Check its sign.")
LINEAR_DRAG = Slip("drag not squared", "This drag is proportional to the speed, not to its square.")
FROM_REST = Slip(
    "initial value fixed at 0",
    "This fit starts the ball from rest. Its initial speed is unknown, so make it a parameter.",
)
SAME_VOLUME = Slip(
    "volume unchanged",
    "With the rates exchanged and this volume, the curve has the right shape but the wrong height.",
)
RATIO_INVERTED = Slip(
    "ratio upside down", "The volume has been scaled by the ratio of the rates the wrong way up."
)
DURATION = Slip(
    "rate for duration",
    "This is the rate of recovery. The question asks how long a cold lasts.",
    lambda right: [1 / right],
)
BOTH_SERIES = Slip("both series fitted", "This fit uses the recovered too. Fit the ill alone.")
START_FIXED = Slip(
    "initial values fixed",
    "This fit starts exactly at the first year's numbers. They are noisy too, so fit them.",
)
NOT_ON_LOGS = Slip(
    "fitted without logarithms", "This fits the numbers themselves. Fit their logarithms."
)
MISSING_STEP = Slip(
    "one step too few",
    "This is the value one step earlier. Count the steps.",
)
NO_ROOM = Slip(
    "room left out",
    "This tea cools towards 0 °C. The rate depends on the excess over the room's temperature.",
)
EXACT = Slip(
    "exact for Euler",
    "This is the exact solution. Euler's method with such long steps does not reach it.",
)
LAST_SPEED = Slip(
    "last speed for terminal speed",
    "This is the last speed that was measured. At what speed is the acceleration zero?",
)
RECORDED = Slip(
    "recorded for fitted",
    "This was read from the data. The question asks what the fitted model gives.",
)

GRAVITY, ROOM = 9.81, 20


def cup(random: RandomState) -> tuple[float, float]:
    return round(random.uniform(75, 95), 1), round(random.uniform(0.08, 0.16), 3)


def cooled(data: tuple[float, float], factor: float) -> float:
    """The temperature once its excess over the room's has been multiplied by `factor`."""
    return ROOM + (data[0] - ROOM) * factor


def falling(t: Values, drag: float, initial: float) -> Values:
    top = np.sqrt(GRAVITY / drag)
    rise = np.tanh(GRAVITY * t / top)
    return np.asarray(top * (initial + top * rise) / (top + initial * rise))


def ball(random: RandomState) -> Pair:
    t = np.arange(2, 21) / 10
    true = falling(t, random.uniform(0.1, 0.15), random.uniform(1.5, 3))
    return t, random.normal(true, 0.1).round(2)


def ball_fit(t: Values, speed: Values) -> Values:
    return np.asarray(curve_fit(falling, t, speed, [0.12, 2])[0])


def terminal(data: Pair) -> float:
    return float(np.sqrt(GRAVITY / ball_fit(*data)[0]))


def drag_from_rest(t: Values, speed: Values) -> float:
    def misses(params: Values) -> Values:
        return falling(t, params[0], 0) - speed

    return float(leastsq(misses, [0.1])[0][0])


def patient(random: RandomState) -> tuple[float, Values, Values]:
    rows = table("theophylline.csv")
    # Subject 9 peaks at the second sample, so optimisers disagree on the third digit of ka.
    subject = random.choice([number for number in range(1, 13) if number != 9])
    rows = rows[(rows["subject"] == subject) & (rows["time"] > 0)]
    return float(rows["dose"].iloc[0]), rows["time"].to_numpy(), rows["concentration"].to_numpy()


def patient_fit(data: tuple[float, Values, Values]) -> Values:
    """The rates of absorption and elimination, and the volume."""
    dose, t, concentration = data

    def blood(t: Values, ka: float, ke: float, volume: float) -> Values:
        return np.asarray(dose * ka / (volume * (ka - ke)) * (np.exp(-ke * t) - np.exp(-ka * t)))

    return np.asarray(curve_fit(blood, t, concentration, [1.5, 0.08, 0.5], ftol=1e-12)[0])


def flipped_volume(data: tuple[float, Values, Values], power: int = 1) -> float:
    ka, ke, volume = patient_fit(data)
    return float(volume * (ke / ka) ** power)


class Island(NamedTuple):
    """A fit with 280 susceptible: a cold's length, the misses in the ill, the last recovered."""

    duration: float
    rss: float
    recovered: float


def island(colds: pd.DataFrame, series: int = 1) -> Island:
    """Fit the ill, or with `series=2` the recovered as well."""
    observed = colds[["infected", "recovered"]].to_numpy()

    def misses(params: Values) -> Values:
        beta, gamma = params

        def rates(state: Values, _: float) -> list[float]:
            ill, recovered = state
            return [(beta * (281 - ill - recovered) - gamma) * ill, gamma * ill]

        solved = odeint(rates, [1, 0], colds["day"].to_numpy(), rtol=1e-11, atol=1e-11)
        return np.asarray(solved - observed)

    def fitted_misses(params: Values) -> Values:
        return misses(params)[:, :series].ravel()

    best, _ = leastsq(fitted_misses, [0.005, 1.0], ftol=1e-12)
    missed = misses(best)
    return Island(1 / best[1], np.sum(missed[:, 0] ** 2), missed[-1, 1] + observed[-1, 1])


def cycle(pelts: pd.DataFrame, *, logs: bool = True, free_start: bool = True) -> Values:
    """The four rates and the two initial values, from the equations for the logarithms."""
    observed = np.log(pelts[["hare", "lynx"]].to_numpy())

    def misses(params: Values) -> Values:
        a, b, c, d, *initial = params.tolist()  # Plain floats: `rates` runs very often.

        def rates(state: Values, _: float) -> list[float]:
            return [a - b * math.exp(state[1]), d * math.exp(state[0]) - c]

        first = np.log(initial) if free_start else observed[0]
        solved = odeint(rates, first, pelts["year"].to_numpy(), rtol=1e-11, atol=1e-11)
        return np.ravel(solved - observed if logs else np.exp(solved) - np.exp(observed))

    start = [0.5, 0.025, 0.8, 0.025, 30, 4]
    return np.asarray(leastsq(misses, start if free_start else start[:4], ftol=1e-12)[0])


EXERCISES = [
    Exercise(
        "21.1",
        reread="21.2",
        data=cup,
        a=Number(
            lambda d: cooled(d, (1 - 2 * d[1]) ** 5),
            decimals=2,
            slips=[
                STEP_LEFT_OUT(lambda d: cooled(d, (1 - d[1]) ** 5)),
                EXTRA_STEP(lambda d: cooled(d, (1 - 2 * d[1]) ** 6)),
                MISSING_STEP(lambda d: cooled(d, (1 - 2 * d[1]) ** 4)),
                NO_ROOM(lambda d: d[0] * (1 - 2 * d[1]) ** 5),
                EXACT(lambda d: cooled(d, np.exp(-10 * d[1]))),
            ],
        ),
        b=Array(
            lambda d: [cooled(d, np.exp(-d[1] * t)) for t in (5, 10)],
            decimals=2,
            slips=[LATE_START(lambda d: [cooled(d, np.exp(-d[1] * t)) for t in (0, 5)])],
        ),
        c=Choice(
            "B",
            why={
                "A": "There are twice as many steps, but each is more accurate. Try it.",
                "C": "That is true of one step's error. How many steps are there now?",
                "D": "A shorter step still treats the rate as constant while it lasts.",
            },
        ),
    ),
    Exercise(
        "21.2",
        reread="21.2, 21.3",
        data=ball,
        a=Function(
            lambda v, t, k: GRAVITY - k * v**2,
            probes=[(3.0, 0.0, 0.2), (8.0, 1.5, 0.05)],
            added_probes=[(12.5, 0.5, 0.1)],
            slips=[
                DRAG_SIGN(lambda v, t, k: GRAVITY + k * v**2),
                LINEAR_DRAG(lambda v, t, k: GRAVITY - k * v),
            ],
        ),
        b=Array(
            lambda d: ball_fit(*d),
            digits=3,
            names=["k", "v0"],
            slips=[slips.WRONG_ORDER, LATE_START(lambda d: ball_fit(d[0] - d[0][0], d[1]))],
        ),
        c=Number(
            terminal,
            digits=3,
            slips=[
                slips.SQUARED,
                FROM_REST(lambda d: np.sqrt(GRAVITY / drag_from_rest(*d))),
                LAST_SPEED(lambda d: if_distinct(d[1][-1], terminal(d), 0.012)),
            ],
            from_parts=[lambda _, b: np.sqrt(GRAVITY / b[0])],
        ),
    ),
    Exercise(
        "21.3",
        reread="21.3, 21.5",
        data=patient,
        a=Array(
            patient_fit,
            digits=3,
            names=["ka", "ke", "V"],
            # Subject 2's V is 0.4403, but a fit through the solver can give 0.4405, and so 0.441.
            also=[lambda d: patient_fit(d) * [1, 1, 1.0003]],
            slips=[
                slips.WRONG_ORDER,
                LATE_START(lambda d: patient_fit((d[0], d[1] - d[1][0], d[2]))),
            ],
        ),
        b=Number(
            flipped_volume,
            digits=2,
            slips=[
                SAME_VOLUME(lambda d: flipped_volume(d, power=0)),
                RATIO_INVERTED(lambda d: flipped_volume(d, power=-1)),
            ],
            from_parts=[lambda _, a: a[2] * a[1] / a[0]],
        ),
        c=Choice(
            "D",
            why={
                "A": "The two curves are equal at every time, not only at those measured.",
                "B": "However precise the measurements, both fits miss them by the same amounts.",
                "C": "The two fits have the same likelihood and the same number of parameters.",
            },
        ),
    ),
    Exercise(
        "21.4",
        reread="21.3, 21.5, 21.6",
        shared=lambda: table("tristan_colds.csv"),
        a=Number(
            lambda d: island(d).duration,
            digits=3,
            slips=[DURATION, BOTH_SERIES(lambda d: island(d, series=2).duration)],
        ),
        b=Number(lambda d: island(d).rss, digits=3),
        c=Number(
            lambda d: island(d).recovered,
            digits=3,
            slips=[
                BOTH_SERIES(lambda d: island(d, series=2).recovered),
                RECORDED(lambda d: d["recovered"].iloc[-1]),
            ],
        ),
    ),
    Exercise(
        "21.5",
        reread="21.3, 21.6",
        shared=lambda: table("hare_lynx.csv"),
        work=lambda pelts: cache(partial(cycle, pelts)),
        a=Array(
            lambda fit: fit()[:4],
            digits=3,
            names=["a", "b", "c", "d"],
            slips=[
                START_FIXED(lambda fit: fit(free_start=False)),
                NOT_ON_LOGS(lambda fit: fit(logs=False)[:4]),
            ],
        ),
        b=Array(
            lambda fit: fit()[4:],
            digits=3,
            slips=[
                slips.WRONG_ORDER,
                slips.LOGGED,
                NOT_ON_LOGS(lambda fit: fit(logs=False)[4:]),
                RECORDED(lambda _: table("hare_lynx.csv")[["hare", "lynx"]].to_numpy()[0]),
            ],
        ),
        c=Choice(
            "A",
            why={
                "B": "Take one species at a time, and count how often its residual changes sign.",
                "C": "Tighten the tolerance and see whether the residuals change.",
                "D": "Independent noise would often change sign from one year to the next.",
            },
        ),
    ),
]
