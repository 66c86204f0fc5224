"""Profiles and intervals of a function of the parameters."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask
from helpers.numerics.profiling.intervals import (
    LOPSIDED,
    furthest,
    interval_ends,
    require_computable,
)
from helpers.numerics.profiling.jumps import explore, runs_away
from helpers.numerics.profiling.profiles import FAR, End, Profile, together
from helpers.numerics.profiling.spring import TINY, Derived
from helpers.numerics.searching.symmetries import with_signs_of

SIDES = (-1, 1)
SHARES = np.sin(np.linspace(0, np.pi / 2, 13)[1:])  # of the way to an end: closer together near it


def derived_interval(tied: Derived, cut: float) -> list[float]:
    """The interval of a function of the parameters."""
    base, index = tied.base, len(tied.point) - 1
    if (
        base.jumps.any() and tied.slack > TINY
    ):  # no spring pulls jumps into the corners of their cells
        corners, heights = explore(base, cut, tied.function)
        tied, cells = tied.at(base.point, tied.jumps), tied.extended(corners)
        walks = zip(SIDES, cells, base.value - heights, strict=False)
        ends = together(tied, [Profile(tied, index, p).end(s, cut, fall) for s, p, fall in walks])
        ends = [furthest(tied, index, s, cut, e, cells) for s, e in zip(SIDES, ends, strict=True)]
    elif tied.is_suited:
        ends = interval_ends(tied, [index], cut)
    else:
        ends = [End(tied.point[-1], tied.point)] * 2
    points, values = np.array([end.point for end in ends]), [_value_at(tied, end) for end in ends]
    is_short = base.value - base.loglik(points[:, :-1]) < 0.99 * cut
    is_far = np.abs(points - tied.point) > LOPSIDED * (2 * cut) ** 0.5 * tied.widths
    # No spring leads past a pole or a wrap, over the many decades of a tail's probability, or far
    # along a ridge that bends. The parameters' own profiles lead there.
    if is_short.any() or is_far.any():
        slices, endless = _slices(tied, cut)
        endless += [side for i, on in enumerate(slices) for side in _poles(tied, i, on, cut)]
        for row, side in enumerate(SIDES):
            is_outermost = all((side * (on - points[row])[:, -1] <= 0).all() for on in slices)
            if side in endless or (np.isinf(values[row]) and is_short[row] and is_outermost):
                values[row] = side * np.inf
            else:
                reached = [
                    _across(tied, i, side, cut, ends[row], on) for i, on in enumerate(slices)
                ]
                starts = tied.extended(np.vstack([points, *slices, *reached])[:, :-1])
                values[row] = _onwards(tied, starts[np.nanargmax(side * starts[:, -1])], side, cut)
    return [min(values), max(values)]


def _slices(tied: Derived, cut: float) -> tuple[list[FloatArray], list[int]]:
    """Points along each parameter's profile; and the sides on which the function has no limit."""
    base, size = tied.base, len(tied.base.point)
    limits, points = map(np.array, zip(*interval_ends(base, [*range(size)], cut), strict=True))
    spans, held = limits.reshape(-1, 2), np.arange(size).repeat(2)

    def is_inside(points: FloatArray, excused: Any = False) -> Mask:
        """On its way, a walk may have slipped to a twin, such as another turn of a phase."""
        return np.asarray((np.isclose(points.clip(*spans.T), points) | excused).all(axis=1))

    is_far = np.isinf(limits) & is_inside(points)
    endless = [side for side in SIDES if any(_grows_with(tied, p, side) for p in points[is_far])]
    # A ridge that leaves for +∞ comes back from −∞, as when a slow decay straightens and then bends
    # the other way. A function that stays finite, such as a prediction, goes on along it.
    returns = is_far & (not endless)
    points, held = np.r_[points, 2 * base.point - points[returns]], np.r_[held, held[returns]]
    reach = np.abs((points - base.point) / base.widths)[range(len(held)), held] + 1e-9
    spaced = np.sinh(SHARES[:, None, None] * np.arcsinh(reach[:, None]))  # far off, by factors
    guesses = np.concatenate(points + (1 - spaced / spaced[-1]) * (base.point - points))
    held = np.tile(held, len(SHARES))
    points, heights, _ = base.refit_best(guesses[:, None], held, exact=False)
    points = with_signs_of(base.point, base.clip, base.loglik, points)
    kept = is_inside(points, np.isinf(spans).any(axis=1) & returns.any())
    kept &= heights > base.value - cut - 1e-4
    return [tied.extended(points[kept & (held == i)]) for i in range(size)], endless


def _across(
    tied: Derived, i: int, side: int, cut: float, end: End, starts: FloatArray
) -> FloatArray:
    """The furthest point that the spring reaches with parameter i held at one of its `starts`."""
    if not tied.is_suited:
        return end.point
    across = copy(tied)
    across.held = tied.held | (np.arange(len(tied.point)) == i)
    return furthest(across, len(tied.point) - 1, side, cut, end, starts).point


def _grows_with(tied: Derived, far: FloatArray, side: int) -> bool:
    """Whether a function gains as much in each decade of the way to a parameter's infinite end."""
    way = tied.base.point + np.outer([0, 0.01, 0.1, 1], far - tied.base.point)
    first, second, third = side * np.diff(tied.extended(way)[:, -1])
    return bool(first > 0 and third > 0.9 * second > tied.widths[-1] / 2)


def _poles(tied: Derived, i: int, profile: FloatArray, cut: float) -> Iterator[int]:
    """The sides on which a function becomes infinite between points of parameter i's profile."""
    path = np.r_[[tied.point], profile]
    path = path[path[:, i].argsort()]
    changes = np.r_[0, np.nan_to_num(np.abs(np.diff(path[:, -1]))), 0]
    for first in np.flatnonzero((changes[1:-1] > changes[:-2]) & (changes[1:-1] >= changes[2:])):
        pair = path[first : first + 2]
        for _ in range(40):  # keep the half over which the function changes more
            three = np.insert(pair, 1, tied.extended(pair[:, :-1].mean(axis=0)[None]), axis=0)
            pair = three[np.abs(np.diff(three[:, -1])).argmax() :][:2]
        is_huge = np.abs(pair[:, -1]) > 1e6 * np.abs(path[first : first + 2, -1]).max()
        yield from np.sign(pair[is_huge & (tied.base.loglik(pair[:, :-1]) > tied.value - cut), -1])


def _onwards(tied: Derived, start: FloatArray, side: int, cut: float) -> float:
    """The end that is reached from `start`, with a spring that suits the function there."""
    there = tied.at(start[:-1], tied.held)
    if not TINY < there.slack < np.inf:
        return float(start[-1])
    (end,) = together(there, [Profile(there, len(start) - 1).end(side, cut)])
    require_computable(there, [end])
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
