"""Profile-likelihood intervals: the span of all the points whose log L is within a cut."""

from copy import copy
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, sum_of_squares
from helpers.numerics.jumps import explore, runs_away
from helpers.numerics.objective import Derived, Objective
from helpers.numerics.profiles import FAR, BetterMaximum, End, Profile, is_higher, together
from helpers.numerics.symmetries import with_signs_of

BARRIER = 12.0  # a scan turns back at this fall in log L: a maximum beyond it is another story
LOPSIDED = 2.0  # an end this many times further out than a parabola would put it
TINY = 1e-150  # a spring with less slack than this cannot be squared
BLOCK = 10  # points of a scan that are refitted at a time
MOST_STEPS = 60  # of a change point, from which a slow objective's end is tried


def interval_ends(objective: Objective, indices: list[int], cut: float) -> list[End]:
    """The lower and the upper end for each index in turn.

    A parameter whose sign makes no difference, such as a width that is squared, keeps its own.
    """
    ends, point, widths = _ends(objective, indices, cut), objective.point, objective.widths
    crossed = [
        i for i, end in zip(np.repeat(indices, 2), ends, strict=True) if end.value * point[i] < 0
    ]
    if not crossed or objective.has_one_peak:
        return ends
    flipped = np.where(np.eye(len(point))[crossed], -point, point)
    is_even = np.abs(objective.loglik(objective.clip(flipped)) - objective.value) < 1e-8
    is_even &= np.abs(point / widths)[crossed] > 1e-2  # about 0, any peak is symmetric
    # A sign may change together with a phase. Then the far end mirrors the near one.
    spans = dict(zip(indices, np.reshape([end.value for end in ends], (-1, 2)), strict=True))
    is_even |= [abs(spans[i].sum()) < 0.1 * widths[i] < 0.03 * abs(point[i]) for i in crossed]
    if not is_even.any():
        return ends
    half, even = copy(objective), np.isin(range(len(point)), np.array(crossed)[is_even])
    half.low = np.where(even & (point > 0), 0, objective.low)
    half.high = np.where(even & (point < 0), 0, objective.high)
    return _ends(half, indices, cut)


def _ends(objective: Objective, indices: list[int], cut: float) -> list[End]:
    """Following the ridge from the maximum finds them, unless another branch of the profile reaches
    further. If there may be one, each end is tried from each rival, and moved on while it can be.
    """
    sides = [(i, side) for i in indices for side in (-1, 1)]
    ends = together(objective, [Profile(objective, i).end(side, cut) for i, side in sides])
    reach = max(
        abs(end.value - objective.point[i]) / objective.widths[i]
        for (i, _), end in zip(sides, ends, strict=True)
    )
    is_cornered = objective.active_bounds.sum() > 1  # as when one bound silences a parameter
    if reach >= LOPSIDED * (2 * cut) ** 0.5 or is_cornered or objective.is_rough():
        starts = _other_branches(objective, indices, ends, cut)
        ends = [_furthest(objective, *s, cut, e, starts) for s, e in zip(sides, ends, strict=True)]
    # Each keeps to its own ridge: pushed to the others' ends, two peaks could trade names.
    rivals = objective.known_rivals(cut)
    for rival in rivals[(rivals == objective.clip(rivals)).all(axis=1)]:
        fall = objective.value - objective.loglik(rival[None])[0]
        walks = [Profile(objective, i, rival).end(side, cut, fall) for i, side in sides]
        ends = [
            new if side * (new.value - end.value) > 0 else end
            for (_, side), end, new in zip(sides, ends, together(objective, walks), strict=True)
        ]
    _require_computable(objective, ends)
    return ends


def _require_computable(objective: Objective, ends: list[End]) -> None:
    """An infinite end was reached over level ground, so what fails beyond that is no matter."""
    objective.require_computable(np.array([end.point for end in ends if abs(end.value) < np.inf]))


def _other_branches(
    objective: Objective, indices: list[int], ends: list[End], cut: float
) -> FloatArray:
    """Points from which a profile may reach beyond the `ends` found so far."""
    values, reached = (np.array(part) for part in zip(*ends, strict=True))
    if objective.jumps.any():  # no refit moves a jump, so try those that the other ends reached
        reached = np.r_[reached, (reached + objective.point) / 2]
    else:  # an end beyond 0, or on a bound, may lie on a branch of its own
        is_beyond = values * objective.point[np.repeat(indices, 2)] < 0
        on_bound = values == np.c_[objective.low, objective.high][indices].ravel()
        reached = reached[np.isfinite(values) & (is_beyond | on_bound)]
    rivals = np.r_[find_branches(objective, cut), reached]
    rivals = with_signs_of(objective.point, objective.clip, objective.loglik, rivals)
    # A ridge that leaves for +∞ comes back from −∞. That alone is no reason to span both.
    lower, upper = values.reshape(-1, 2).T
    wraps = (lower > 0) & (upper == np.inf) | (upper < 0) & (lower == -np.inf)
    crossed = rivals[:, indices] * objective.point[indices] < 0
    return np.asarray(rivals[(crossed & ~wraps).any(axis=1) | ~crossed.any(axis=1)])


def _furthest(
    objective: Objective, i: int, side: int, cut: float, end: End, starts: FloatArray
) -> End:
    """The end, moved on for as long as a refit from one of the `starts` stays within the cut."""
    if not objective.quick:
        starts, most = starts[np.argsort(-side * starts[:, i])], BLOCK
        if objective.jumps.any():  # any step may reach furthest, as one with few points does
            firsts = np.unique(starts[:, objective.jumps], axis=0, return_index=True)[1]
            starts, most = starts[np.sort(firsts)], MOST_STEPS
        starts = starts[:most]
    for _ in range(10 if len(starts) else 0):
        if end.value == (objective.high if side > 0 else objective.low)[i]:
            break
        beyond = end.value + side * 1e-3 * objective.widths[i]
        moves = side * np.maximum(side * (beyond - starts[:, i]), 0)
        points, heights = _shifted(objective, starts, np.full(len(starts), i), moves)
        is_beyond = side * (points[:, i] - end.value) > 0  # a move from very far off is rounded
        if not len(within := np.flatnonzero(is_beyond & (heights > objective.value - cut))):
            break
        best = max(within, key=lambda row: (side * points[row, i], heights[row]))
        walk = Profile(objective, i, points[best]).end(side, cut, objective.value - heights[best])
        (end,) = together(objective, [walk])
        if objective.jumps.any() and runs_away(objective, i, end.value):
            return end._replace(value=(objective.high if side > 0 else objective.low)[i])
    return end


def profile_falls(objective: Objective, index: int, values: FloatArray, cut: float) -> FloatArray:
    """How far the profile lies below the maximum at each value, on its highest branch."""
    falls, distances = np.full(len(values), np.inf), values - objective.point[index]
    allowed = (objective.low[index] <= values) & (values <= objective.high[index])
    order = np.argsort(np.abs(distances))  # outwards, so that each refit starts from its neighbour
    sides = [order[(allowed & side)[order]] for side in (distances < 0, distances >= 0)]
    walks = [Profile(objective, index).falls(values[rows].tolist()) for rows in sides]
    falls[np.concatenate(sides)] = np.concatenate(together(objective, walks))
    rivals = objective.known_rivals(cut)
    rivals = np.r_[rivals, find_branches(objective, cut)] if objective.is_rough() else rivals
    for rival in rivals if allowed.any() else ():
        held = np.full(allowed.sum(), index)
        heights = _shifted(objective, rival[None], held, values[allowed] - rival[index])[1]
        falls[allowed] = np.minimum(falls[allowed], objective.value - heights)
    return falls


def derived_interval(tied: Derived, cut: float) -> list[float]:
    """The interval of a function of the parameters."""
    base, index, centre = tied.base, len(tied.point) - 1, tied.point[-1]
    if not tied.slack > TINY:
        ends = [End(centre, tied.point)] * 2
    elif base.jumps.any():  # no spring pulls jumps into the corners of their cells
        corners, heights = explore(base, cut, tied.function)
        tied, starts = tied.at(base.point, tied.jumps), tied.extended(corners[:2])
        walks = zip((-1, 1), starts, base.value - heights, strict=False)
        ends = together(tied, [Profile(tied, index, p).end(s, cut, fall) for s, p, fall in walks])
        cells = tied.extended(corners)
        ends = [
            _furthest(tied, index, s, cut, e, cells) for s, e in zip((-1, 1), ends, strict=True)
        ]
    else:
        ends = interval_ends(tied, [index], cut)
    points = np.array([end.point for end in ends])
    falls, usual = base.value - base.loglik(points[:, :-1]), LOPSIDED * (2 * cut) ** 0.5
    values = [_value_at(tied, end) for end in ends]
    # No spring leads past a pole or a wrap, or over the many decades of a tail's probability.
    # The parameters' own ends may lie there.
    if falls.min() < 0.99 * cut or np.abs(points[:, -1] - centre).max() > usual * tied.widths[-1]:
        limits, outline = map(
            np.array, zip(*interval_ends(base, [*range(index)], cut), strict=True)
        )
        # On its way, a walk may have slipped to a twin, such as another turn of a phase.
        kept = np.isclose(outline.clip(*limits.reshape(-1, 2).T), outline).all(axis=1)
        starts = tied.extended(np.r_[points[:, :-1], outline[kept]])
        endless = tied.extended(outline[kept & np.isinf(limits)])
        for row, side in enumerate((-1, 1)):
            furthest = np.nanargmax(side * starts[:, -1])
            if any(_grows_with(tied, point, side) for point in endless):
                values[row] = side * np.inf
            elif furthest != row or abs(values[row]) < np.inf or falls[row] > 0.99 * cut:
                values[row] = _onwards(tied, starts[furthest], side, cut)
    return [min(values), max(values)]


def _grows_with(tied: Derived, far: FloatArray, side: int) -> bool:
    """Whether a function gains as much in each decade of the way to a parameter's infinite end."""
    way = tied.point + np.outer([0, 0.01, 0.1, 1], far - tied.point)
    first, second, third = side * np.diff(tied.extended(way[:, :-1])[:, -1])
    return bool(first > 0 and third > 0.9 * second > tied.widths[-1] / 2)


def _onwards(tied: Derived, start: FloatArray, side: int, cut: float) -> float:
    """The end that is reached from `start`, with a spring that suits the function there."""
    there = tied.at(start[:-1], tied.held)
    if not TINY < there.slack < np.inf:
        return float(start[-1])
    (end,) = together(there, [Profile(there, len(start) - 1).end(side, cut)])
    _require_computable(there, [end])
    # Far out on a ridge the spring's steps may be so short that any ground seems level.
    reached, value = tied.function(end.point[:-1]), _value_at(there, end)
    if np.isinf(value) and abs(reached - tied.point[-1]) < FAR * tied.widths[-1]:
        value = reached
    return float(side * np.fmax(side * start[-1], side * value))


def _value_at(tied: Derived, end: End) -> float:
    """The function at the end of a walk, or ±∞ if it sets no limit."""
    reached, (target, centre) = tied.function(end.point[:-1]), (end.point[-1], tied.point[-1])
    # A function that the spring cannot pull along has come to the end of its own range.
    is_unlimited = np.isinf(end.value) and abs(reached - target) < 0.1 * abs(target - centre)
    is_unlimited |= tied.jumps.any() and runs_away(tied, len(end.point) - 1, reached)
    if is_unlimited:
        return float((reached - centre) * np.inf)
    # Far out on a ridge, the point is one short step from the end.
    rest = (end.value - target) / (target - centre) if centre != target != end.value else 0
    return float(reached + (reached - centre) * rest if abs(rest) < 0.01 else reached)


def derived_falls(tied: Derived, values: FloatArray) -> FloatArray:
    """`profile_falls` for a function. Each target is moved on by the spring's stretch."""
    falls, index = [], len(tied.point) - 1
    profiles = {side: Profile(tied, index) for side in (False, True)}
    order = np.argsort(np.abs(values - tied.point[-1]))
    for value in values[order]:
        profile, target = profiles[value > tied.point[-1]], value
        for _ in range(8):
            (fall,) = together(tied, [profile.fall(target)])
            miss = value - tied.function(profile.behind(target)[0][:-1])
            if reached := abs(miss) <= 1e-4 * tied.slack:
                break
            target += miss
        falls.append(fall if reached or abs(miss) < 0.1 * tied.slack else np.inf)
    return np.array(falls)[np.argsort(order)]


def find_branches(objective: Objective, cut: float) -> FloatArray:
    """Points within about the cut that may lie on other branches of the profiles.

    A twin, such as the same peak with its width negated, is no rival: of several maxima of one
    height, only the nearest counts, with the points that lead to it.
    """
    if isinstance(objective, Derived):
        return objective.extended(find_branches(objective.base, cut))
    if objective.has_one_peak:
        return np.empty((0, len(objective.point)))
    points, heights, is_top, walks = scan(objective)
    chosen = is_top | (heights > objective.value - cut) & (objective.quick or objective.jumps.any())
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
        points, heights = _shifted(objective, np.tile(objective.point, (len(held), 1)), held, moves)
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


def _shifted(
    objective: Objective, starts: FloatArray, held: Any, moves: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Rough refits, with each row's `held` parameter moved, from along its ridge or from beside."""
    directions = np.stack([objective.ridges[held], np.eye(starts.shape[1])[held]], axis=1)
    guesses = starts[:, None] + moves[:, None, None] * directions
    return objective.refit_best(guesses, held, exact=False)[:2]
