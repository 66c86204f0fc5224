"""A search for a model that calls a solver, which is slow and may stall at absurd values."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, distinct
from helpers.numerics.squares.descent import minpack
from helpers.numerics.squares.problem import Problem

DRAWS, DESCENTS = 20, 6  # starts screened for each unknown parameter, and the most descents


def gentle_search(problem: Problem, start: FloatArray, rng: np.random.Generator) -> FloatArray:
    """A start for a slow model, from a few descents in the logs of the parameters.

    Each is drawn on the data's scales: as a slow or a fast rate, one for a power of y, a time or
    an amount.
    """
    span, size = np.ptp(np.atleast_2d(problem.x), axis=1).max() or 1, np.abs(problem.y).max() or 1
    shape = (DRAWS * np.isnan(start).sum(), len(start))
    rates = np.array([3, 30, 3 / size, 3 / size**2, 3 / size**3]) / span
    scales = rng.choice(
        [*rates, span / 10, size / 3], shape, p=np.array([8, 5, 5, 1, 1, 2, 2]) / 24
    )
    draws = np.where(problem.high > 0, 1, -1) * scales * 10 ** rng.uniform(-0.8, 0.8, shape)
    draws = problem.clip(np.where(np.isnan(start), draws, start))

    def from_logs(origin: FloatArray, logs: Any) -> FloatArray:
        return problem.clip(origin * np.exp(np.clip(np.subtract(logs, 1), -12, 12)))

    def model(origin: FloatArray, x: FloatArray, *logs: float) -> FloatArray:
        return problem.curve(from_logs(origin, logs))

    ends: list[FloatArray] = []
    scores, ones = np.empty(0), np.ones(len(start))
    draws = draws[distinct(problem.deviances(draws))]
    while len(draws) and len(ends) < DESCENTS:
        draw, draws = draws[0], draws[1:]
        in_logs = replace(
            problem, model=partial(model, draw), low=-np.inf * ones, high=np.inf * ones
        )
        # The first step changes each parameter by a factor of e at most.
        logs = minpack(
            in_logs, ones, diag=ones, factor=1, ftol=1e-4, epsfcn=1e-8, maxfev=25 * len(start)
        )[0]
        ends.append(from_logs(draw, logs))
        scores = np.r_[scores, problem.weigh(ends[-1]).deviance]
        # A parameter that ends where it has no effect is next tried well away from there.
        doubled = problem.deviances(problem.clip(ends[-1] * (1 + np.diag(ones))))
        if (idle := np.isnan(start) & np.isclose(doubled, scores[-1], 1e-3, 0)).any():
            away = np.fmin(*(np.abs(np.log(draws / tried)) for tried in (draw, ends[-1])))
            draws = draws[(away[:, idle] > 2).any(axis=1)]
        elif np.sum(scores < 1.01 * scores.min()) > 1:
            break
    return ends[scores.argmin()]
