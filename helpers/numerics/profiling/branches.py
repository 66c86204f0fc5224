"""Scan the profiles for other branches: ridges that do not lead to the maximum."""

from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, roughness, sum_of_squares
from helpers.numerics.profiling.jumps import explore
from helpers.numerics.profiling.objective import ROUGH, Objective
from helpers.numerics.profiling.profiles import BARRIER, BetterMaximum, is_higher

BLOCK = 10  # points of a scan that are refitted at a time


def find_branches(objective: Objective, cut: float) -> FloatArray:
    """Points within about the cut that may lie on other branches of the profiles.

    A twin, such as the same peak with its width negated, is no rival: of several maxima of one
    height, only the nearest counts, with the points that lead to it.
    """
    if objective.base:
        return objective.extended(find_branches(objective.base, cut))
    if objective.has_one_peak:
        return np.empty((0, len(objective.point)))
    points, heights, is_top, walks = scan(objective)
    is_worth = objective.quick or objective.jumps.any() or _corners(objective)[walks // 2]
    chosen = is_top | (heights > objective.value - cut) & is_worth
    points = np.r_[[objective.point], points[chosen]]
    heights, walks = np.r_[objective.value, heights[chosen]], np.r_[-1, walks[chosen]]
    tops, top_heights = _settled(objective, points)
    cells, cell_heights = explore(objective, cut)
    if is_higher(objective, (all_heights := np.r_[top_heights, cell_heights]).max()):
        raise BetterMaximum(np.r_[tops, cells][all_heights.argmax()])
    # Along the axes, since across a thin ridge a twin may be well within the standard errors.
    inverse = np.linalg.pinv(objective.axes / objective.widths[:, None])
    distances = np.sqrt(sum_of_squares((tops - objective.point) / objective.widths @ inverse.T))
    twins = np.abs(top_heights[:, None] - top_heights) < 1e-4
    if objective.jumps.any():  # steps through discrete data often tie, but with other levels
        levels = np.abs(tops / objective.widths)[:, ~objective.jumps]
        twins &= (np.abs(levels[:, None] - levels) < 0.05).all(axis=2)
    genuine = distances < np.where(twins, distances, np.inf).min(axis=1) + 1
    # A scan that has come to a twin of the maximum would only repeat itself from there on.
    for row in np.flatnonzero(twins[0] & ~genuine):
        genuine[row:] &= walks[row:] != walks[row]
    # If a twin mirrors a parameter, as a falling sigmoid does, all that lies across 0 is a mirror.
    mirrors = np.abs(tops + objective.point)[twins[0] & ~genuine] < 0.05 * objective.widths
    mirrored = mirrors.any(axis=0) & (np.abs(objective.point) > objective.widths / 2)
    genuine &= ~(points * objective.point < 0)[:, mirrored].any(axis=1)
    elsewhere = genuine & (distances > 0.1)
    rivals = np.r_[points[genuine], tops[elsewhere]]
    heights = np.r_[heights[genuine], top_heights[elsewhere]]
    return np.asarray(np.r_[rivals[heights > objective.value - cut][1:], cells])


def _corners(objective: Objective) -> Mask:
    """Which parameters give log L corners. Between each two lies another ridge."""
    lines = np.linspace(-2, 2, 65)[:, None] * np.diag(objective.widths)[:, None]
    heights = objective.loglik(objective.point + lines)
    return np.array([roughness(h) > ROUGH for h in np.where(heights > -np.inf, heights, np.nan)])


def _settled(objective: Objective, points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The tops above the points. Twins are told by their height, so it must have stopped rising."""
    tops, heights = points.copy(), np.full(len(points), -np.inf)
    rows = np.arange(len(points))
    for _ in range(BLOCK if objective.quick else 3):
        before, free = heights[rows], np.ones(tops[rows].shape, dtype=bool)
        tops[rows], heights[rows] = objective.refit(tops[rows], free, exact=False)
        if not len(rows := rows[heights[rows] > before + 1e-6]):
            break
    return tops, heights


def scan(objective: Objective) -> tuple[FloatArray, FloatArray, Mask, Any]:
    """Rough profiles of every parameter, out to the barrier on each side.

    Gives the points, their log L, which of them are tops, and which walk each is on.
    """
    size, block = len(objective.point), BLOCK if objective.quick else 1
    ladders = {}
    for i, side in ((i, side) for i in range(size) for side in (-1, 1)):
        room = side * ((objective.high if side > 0 else objective.low)[i] - objective.point[i])
        ladder = objective.ladder(i, side)
        # The bound of a change point is often an observation, and then a step of its own.
        at_bound = [room] if objective.jumps[i] and 0 < room < np.inf else []
        ladders[i, side] = side * np.r_[ladder[ladder < room], at_bound]
    found = {key: (np.empty((0, size)), np.array([objective.value])) for key in ladders}
    while ladders := {key: moves for key, moves in ladders.items() if len(moves)}:
        held = np.array([i for (i, _), moves in ladders.items() for _ in moves[:block]])
        moves = np.concatenate([moves[:block] for moves in ladders.values()])
        points, heights = shifted(objective, np.tile(objective.point, (len(held), 1)), held, moves)
        for key, moves in ladders.items():
            rows = (held == key[0]) & (key[1] * (points - objective.point)[:, key[0]] > 0)
            open_ = np.logical_and.accumulate(heights[rows] > objective.value - BARRIER)
            before, lower = found[key]
            found[key] = np.r_[before, points[rows][open_]], np.r_[lower, heights[rows][open_]]
            ladders[key] = moves[block:] if open_.all() else moves[:0]
    places, profiles = zip(*found.values(), strict=True)
    rises = [np.diff(np.r_[profile, -np.inf]) > 1e-6 for profile in profiles]
    is_top = np.concatenate([rise[:-1] & ~rise[1:] for rise in rises])
    walks = np.repeat(range(len(places)), [len(points) for points in places])
    return np.concatenate(places), np.concatenate([p[1:] for p in profiles]), is_top, walks


def shifted(
    objective: Objective, starts: FloatArray, held: Any, moves: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Rough refits, with each row's `held` parameter moved, from along its ridge or from beside."""
    directions = np.stack([objective.ridges[held], np.eye(starts.shape[1])[held]], axis=1)
    guesses = starts[:, None] + moves[:, None, None] * directions
    return objective.refit_best(guesses, held, exact=False)[:2]
