"""Explore the parameters at which log L jumps, when there are several, or a function of them.

Their values fall into cells, such as the pairs of gaps in which a box's two edges lie. The walls
may run at any slant, so no scan along an axis finds them all, and no refit moves from one to the
next. Random steps do: from the best cells to find others, and from the furthest points to reach
their corners.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, sum_of_squares
from helpers.numerics.profiling.objective import Objective

ROUNDS, PATIENCE = 80, 15  # the most rounds of steps, and how many may pass with no gain
PUSHERS = 60  # steps in a round from each furthest point
WANDERERS = {True: 400, False: 100}  # and from the cells, by whether refits are quick
RUNAWAY = 1e7  # in widths: further than any data reach
WARMTH = 3.0  # in log L: a cell this much lower is e times less likely to be stepped from


def explore(
    objective: Objective, cut: float, function: Callable[[FloatArray], float] | None = None
) -> tuple[FloatArray, FloatArray]:
    """Points within the cut, and their log L: one in each cell, and the furthest in each jump.

    Given a `function`, the first two are those from which it can go lowest and highest.
    """
    if objective.jumps.sum() < (1 if function else 2):
        return np.empty((0, len(objective.point))), np.empty(0)
    rng, cells, records = np.random.default_rng(0), Cells(objective), []
    ends, heights = cells.points, cells.heights
    trail: list[FloatArray] = []
    for _ in range(ROUNDS):
        odds = np.exp((cells.heights - cells.heights.max()) / WARMTH)
        starts = rng.choice(cells.points, WANDERERS[objective.quick], p=odds / odds.sum())
        points = _stepped(objective, starts, (-1, 6), rng)
        if trail and cut:
            points = np.r_[points, _onwards(objective, trail, PUSHERS, rng)]
        points, found = cells.refit(points)
        points, heights = np.r_[ends, points], np.r_[heights, found]
        floor = cells.heights.max() - cut
        points, heights = points[heights >= floor], heights[heights >= floor]
        goals = (points / objective.widths)[:, objective.jumps]
        goals = np.c_[-goals, goals]
        if function:
            goals = np.c_[_reach(objective, function, points, heights - floor), goals]
        furthest = goals.argmax(axis=0)
        ends, heights = points[furthest], heights[furthest]
        trail.append(ends)
        records.append(np.r_[floor - objective.value, goals.max(axis=0) * (cut > 0)])
        if len(records) > PATIENCE and np.allclose(records[-1], records[-1 - PATIENCE], 1e-4, 0):
            break
    within = cells.heights >= floor
    return np.r_[ends, cells.points[within]], np.r_[heights, cells.heights[within]]


def pushed(
    objective: Objective, function: Callable[[FloatArray], float], side: int, cells: FloatArray
) -> FloatArray:
    """Each point, moved within its cell to where the function is furthest to one side."""
    rng, trail = np.random.default_rng(0), [cells]
    heights, goals = objective.loglik(cells), [side * function(point) for point in cells]
    for _ in range(ROUNDS):
        trials = _onwards(objective, trail, 10, rng).reshape(-1, *cells.shape)
        trail.append(trail[-1].copy())
        is_inside = objective.loglik(np.array([trials, (trials + cells) / 2])) == heights
        for trial, row in np.argwhere(is_inside.all(axis=0)):  # cells that lie apart may tie
            if (goal := side * function(trials[trial, row])) > goals[row]:
                trail[-1][row], goals[row] = trials[trial, row], goal
    return trail[-1]


def _onwards(
    objective: Objective, trail: list[FloatArray], count: int, rng: np.random.Generator
) -> FloatArray:
    """Steps from the latest points. Going on as they have come follows a wall at any slant."""
    pace = rng.uniform(-2, 2, (count, 1, 1)).clip(0)
    starts = trail[-1] + pace * (trail[-1] - rng.choice(trail[-10:], count))
    return _stepped(objective, np.concatenate(starts), (-11, 1), rng)


def _reach(
    objective: Objective, function: Callable[[FloatArray], float], points: FloatArray, room: Any
) -> FloatArray:
    """About how far down and up a function gets, if the smooth parameters use `room` in log L."""
    steps = np.r_[[0 * objective.point], objective.axes.T[~objective.axes[objective.jumps].any(0)]]
    values = np.apply_along_axis(function, -1, objective.clip(points[:, None] + steps))
    spread = np.sqrt(2 * room * sum_of_squares(np.nan_to_num(values - values[:, :1])))
    return np.asarray(np.fmax(spread[:, None] + values[:, :1] * [-1, 1], -np.inf))


def runs_away(objective: Objective, index: int, value: float) -> bool:
    """Whether a parameter has got so far from its estimate that nothing will stop it."""
    return bool(abs(value - objective.point[index]) > RUNAWAY * objective.widths[index])


def _stepped(
    objective: Objective, points: FloatArray, powers: tuple[int, int], rng: np.random.Generator
) -> FloatArray:
    """The points with their jumps moved at random, by between these powers of 2 in widths."""
    sizes = objective.widths * objective.jumps * 2 ** rng.uniform(*powers, (len(points), 1))
    return objective.clip(points + sizes * rng.normal(size=points.shape))


class Cells:
    """The best point of each cell seen so far.

    A cell is known by its log L when the parameters that do not jump are at the estimate.
    """

    def __init__(self, objective: Objective) -> None:
        self.objective = objective
        self.points, self.heights = objective.point[None], np.array([objective.value])
        self.rows = {objective.loglik(self.points)[0]: 0}

    def refit(self, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Refit with the jumps held, but only once for each cell."""
        objective = self.objective
        keys = objective.loglik(np.where(objective.jumps, points, objective.point))
        if new := {key: p for key, p in zip(keys, points, strict=True) if key not in self.rows}:
            starts = np.array([*new.values()])
            tops, heights = objective.refit(starts, np.ones(starts.shape, bool), exact=False)
            self.rows |= {key: row for row, key in enumerate(new, len(self.points))}
            self.points, self.heights = np.r_[self.points, tops], np.r_[self.heights, heights]
        rows = [self.rows[key] for key in keys]
        return np.where(objective.jumps, points, self.points[rows]), self.heights[rows]
