"""Profile-likelihood intervals: the span of all the points whose log L is within a cut."""

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask, on_side_of
from helpers.numerics.climbing.ascent import NoMaximum
from helpers.numerics.profiling.branches import BLOCK, find_branches, shifted
from helpers.numerics.profiling.jumps import runs_away
from helpers.numerics.profiling.objective import Objective
from helpers.numerics.profiling.profiles import End, Profile, together
from helpers.numerics.searching.symmetries import with_signs_of

LOPSIDED = 2.0  # an end this many times further out than a parabola would put it
MOST_STEPS = 60  # of a change point, from which a slow objective's end is tried


def interval_ends(objective: Objective, indices: list[int], cut: float) -> list[End]:
    """The lower and the upper end for each index in turn.

    A parameter whose sign makes no difference, such as a width that is squared, keeps its own.
    """
    # The search among jumps would spend itself on a mirror image, so theirs are shut out first.
    is_even = np.array(
        [jumps and _is_even(objective, i) for i, jumps in enumerate(objective.jumps)]
    )
    ends = _ends(objective := _halved(objective, is_even), indices, cut)
    is_even = np.zeros_like(is_even)
    for i, lower, upper in zip(indices, ends[::2], ends[1::2], strict=True):
        if lower.value < 0 < upper.value and not objective.has_one_peak:
            is_inside = objective.low[i] < lower.value and upper.value < objective.high[i]
            is_even[i] = _is_even(objective, i, lower.value + upper.value if is_inside else np.inf)
    return _ends(_halved(objective, is_even), indices, cut) if is_even.any() else ends


def _halved(objective: Objective, which: Mask) -> Objective:
    bounds = on_side_of(objective.point, which, objective.low, objective.high)
    return objective.within(*bounds) if which.any() else objective


def _is_even(objective: Objective, i: int, sum_of_ends: float = np.inf) -> bool:
    """Whether the sign of a parameter is idle, and not just by a symmetry of the data."""
    size, width = abs(objective.point[i]), objective.widths[i]
    if not (objective.signs[i] and (room := min(-objective.low[i], objective.high[i])) > 0):
        return False
    line, own = np.tile(objective.point, (20, 1)), np.arange(len(objective.point)) == i
    line[:, i] = np.minimum(size + width * np.sqrt(np.arange(20) / 2), room)
    flipped = np.where(own, -line, line)
    if np.allclose(objective.loglik(line), objective.loglik(flipped), rtol=1e-12, atol=1e-8):
        return objective.is_same_model(line, flipped)
    # A sign may change together with a phase. Then the far end mirrors the near one.
    return bool(abs(sum_of_ends) < 0.1 * width < 0.03 * size)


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
    is_pinned = objective.active_bounds.sum() > 1  # as when one bound silences a parameter
    if reach >= LOPSIDED * (2 * cut) ** 0.5 or is_pinned or objective.is_rough():
        starts = _other_branches(objective, indices, ends, cut)
        ends = [
            furthest(objective, i, side, cut, end, starts[i])
            for (i, side), end in zip(sides, ends, strict=True)
        ]
    # Each keeps to its own ridge: pushed to the others' ends, two peaks could trade names.
    rivals = objective.known_rivals(cut)
    for rival in rivals[(rivals == objective.clip(rivals)).all(axis=1)]:
        fall = objective.value - objective.loglik(rival[None])[0]
        walks = [Profile(objective, i, rival).end(side, cut, fall) for i, side in sides]
        ends = [
            new if side * (new.value - end.value) > 0 else end
            for (_, side), end, new in zip(sides, ends, together(objective, walks), strict=True)
        ]
    require_computable(objective, ends)
    return ends


def require_computable(objective: Objective, ends: list[End]) -> None:
    """An infinite end was reached over level ground, so what fails beyond that is no matter."""
    objective.require_computable(np.array([end.point for end in ends if abs(end.value) < np.inf]))


def require_no_overflow(objective: Objective, ends: list[End]) -> None:
    """Refuse an end of a parameter's interval at which that parameter makes the model overflow."""
    for row, (value, point) in enumerate(ends):
        if objective.low[i := row // 2] < value < objective.high[i]:
            beyond = np.array([point, objective.point])
            move = min(abs(value - objective.point[i]), abs(value)) / 50  # never across 0
            beyond[:, i] = value + (move if row % 2 else -move)
            if all(map(objective.overflows, beyond)):
                raise NoMaximum(point, "overflow")


def _other_branches(
    objective: Objective, indices: list[int], ends: list[End], cut: float
) -> dict[int, FloatArray]:
    """For each index, points from which its profile may reach beyond the `ends` found so far."""
    values, reached = (np.array(part) for part in zip(*ends, strict=True))
    if objective.jumps.any():  # no refit moves a jump, so try those that the other ends reached
        reached = np.r_[reached, (reached + objective.point) / 2]
    else:  # an end beyond 0, or on a bound, may lie on a branch of its own
        is_beyond = values * objective.point[np.repeat(indices, 2)] < 0
        on_bound = values == np.c_[objective.low, objective.high][indices].ravel()
        reached = reached[np.isfinite(values) & (is_beyond | on_bound)]
    rivals = np.r_[find_branches(objective, cut), reached]
    rivals = with_signs_of(objective.signs, objective.clip, objective.loglik, rivals)
    # A ridge that leaves for +∞ comes back from −∞. That alone is no reason to span both,
    # but a parameter that stays finite goes on along it.
    lower, upper = values.reshape(-1, 2).T
    wraps = (lower > 0) & (upper == np.inf) | (upper < 0) & (lower == -np.inf)
    crossed = rivals[:, indices] * objective.point[indices] < 0
    near = rivals[(crossed & ~wraps).any(axis=1) | ~crossed.any(axis=1)]
    spans = zip(indices, upper - lower, strict=True)
    return {i: rivals if span < np.inf else near for i, span in spans}


def furthest(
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
        points, heights = shifted(objective, starts, np.full(len(starts), i), moves)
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
        heights = shifted(objective, rival[None], held, values[allowed] - rival[index])[1]
        falls[allowed] = np.minimum(falls[allowed], objective.value - heights)
    return falls
