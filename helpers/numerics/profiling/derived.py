"""Profiles and intervals of a function of the parameters."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask
from helpers.numerics.profiling.branches import shifted
from helpers.numerics.profiling.intervals import (
    LOPSIDED,
    furthest,
    interval_ends,
    require_computable,
)
from helpers.numerics.profiling.jumps import explore, pushed, runs_away
from helpers.numerics.profiling.profiles import FAR, End, Profile, together
from helpers.numerics.profiling.spring import TINY, Derived
from helpers.numerics.searching.symmetries import with_signs_of

BENT = 0.5  # of the interval's half-width: a miss of the tangent that may hide another branch
SIDES = (-1, 1)
SHARES = np.sin(np.linspace(0, np.pi / 2, 13)[1:])  # of the way to an end: closer together near it


def derived_interval(tied: Derived, cut: float) -> tuple[list[float], FloatArray]:
    """The interval of a function of the parameters, and points on the branches that it spans."""
    tied, ends = _walked(tied, cut)
    points, values = np.array([end.point for end in ends]), [_value_at(tied, end) for end in ends]
    is_short = tied.value - tied.base.loglik(points[:, :-1]) < 0.99 * cut
    is_far = np.abs(points - tied.point) > LOPSIDED * (2 * cut) ** 0.5 * tied.widths
    if not (is_short.any() or is_far.any() or _bends(tied, cut)):
        return sorted(values), points
    # No spring leads past a pole or a wrap, over the many decades of a tail's probability, or far
    # along a ridge that bends. The parameters' own profiles lead there.
    slices, endless = _slices(tied, cut)
    poles = dict(pole for i, on in enumerate(slices) for pole in _poles(tied, i, on, cut))
    for row, side in enumerate(SIDES):
        is_outermost = all((side * (on - points[row])[:, -1] <= 0).all() for on in slices)
        if side in (*endless, *poles) or (np.isinf(values[row]) and is_short[row] and is_outermost):
            values[row] = side * np.inf
            continue
        # A spring that has jammed is stretched far beyond the value that the function reached.
        end = ends[row]._replace(value=values[row]) if is_short[row] else ends[row]
        reached = [_across(tied, i, side, cut, end, on) for i, on in enumerate(slices)]
        starts = tied.extended(np.vstack([points, *slices, *reached])[:, :-1])
        points[row] = starts[np.nanargmax(side * starts[:, -1])]
        values[row] = _onwards(tied, points[row], side, cut)
    return sorted(values), np.vstack([points, *slices, *poles.values()])


def _walked(tied: Derived, cut: float) -> tuple[Derived, list[End]]:
    """The ends that the spring reaches from the estimate, and the spring with any jumps held."""
    base, index = tied.base, len(tied.point) - 1
    if not (base.jumps.any() and tied.slack > TINY):
        unmoved = [End(tied.point[-1], tied.point)] * 2
        return tied, interval_ends(tied, [index], cut) if tied.is_suited else unmoved
    # No spring pulls jumps into the corners of their cells.
    corners, heights = explore(base, cut, tied.function)
    tied, cells = tied.at(base.point, tied.jumps), tied.extended(corners)
    walks = zip(SIDES, cells, base.value - heights, strict=False)
    ends = together(tied, [Profile(tied, index, p).end(s, cut, fall) for s, p, fall in walks])
    return tied, [furthest(tied, index, s, cut, e, cells) for s, e in zip(SIDES, ends, strict=True)]


def _bends(tied: Derived, cut: float) -> bool:
    """Whether a function strays far from its tangent, out to the cut along a parameter's ridge."""
    size, reach = len(tied.base.point), (2 * cut) ** 0.5
    moves = reach * (tied.widths[:, None] * tied.ridges)[:size]
    points = tied.point + np.r_[moves, -moves]
    misses = tied.extended(tied.base.clip(points[:, :-1]))[:, -1] - points[:, -1]
    return not (np.abs(misses) < BENT * reach * tied.widths[-1]).all()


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
    # A walk along the spring would return by itself, but a slice holds the parameter that left.
    returns = is_far & (not endless)
    points, held = np.r_[points, 2 * base.point - points[returns]], np.r_[held, held[returns]]
    reach = np.abs((points - base.point) / base.widths)[range(len(held)), held] + 1e-9
    spaced = np.sinh(SHARES[:, None, None] * np.arcsinh(reach[:, None]))  # far off, by factors
    guesses = np.concatenate(points + (1 - spaced / spaced[-1]) * (base.point - points))
    held = np.tile(held, len(SHARES))
    points, heights, _ = base.refit_best(guesses[:, None], held, exact=False)
    points = with_signs_of(base.signs, base.clip, base.loglik, points)
    kept = is_inside(points, np.isinf(spans).any(axis=1) & returns.any())
    kept &= heights > base.value - cut - 1e-4
    return [tied.extended(points[kept & (held == i)]) for i in range(size)], endless


def _across(
    tied: Derived, i: int, side: int, cut: float, end: End, starts: FloatArray
) -> FloatArray:
    """The furthest point that the spring reaches with parameter i held at one of its `starts`."""
    across = tied.holding(i)
    if not (tied.is_suited or (across.quick and tied.slack > TINY)):
        return end.point
    return furthest(across, len(tied.point) - 1, side, cut, end, starts).point


def _grows_with(tied: Derived, far: FloatArray, side: int) -> bool:
    """Whether a function gains as much in each decade of the way to a parameter's infinite end."""
    way = tied.base.point + np.outer([0, 0.01, 0.1, 1], far - tied.base.point)
    first, second, third = side * np.diff(tied.extended(way)[:, -1])
    return bool(first > 0 and third > 0.9 * second > tied.widths[-1] / 2)


def _poles(
    tied: Derived, i: int, profile: FloatArray, cut: float
) -> Iterator[tuple[int, FloatArray]]:
    """Each side on which a function is infinite along parameter i's profile, and the way there."""
    path = profile[profile[:, i].argsort()]  # without the estimate, which may be on the pole
    changes = np.r_[0, np.nan_to_num(np.abs(np.diff(path[:, -1]))), 0]
    for first in np.flatnonzero((changes[1:-1] > changes[:-2]) & (changes[1:-1] >= changes[2:])):
        pairs = [path[first : first + 2]]
        for _ in range(40):  # keep the half over which the function changes more
            middle = tied.extended(pairs[-1][:, :-1].mean(axis=0)[None])
            three = np.insert(pairs[-1], 1, middle, axis=0)
            pairs.append(three[np.abs(np.diff(three[:, -1])).argmax() :][:2])
        for way in np.swapaxes(pairs, 0, 1):
            is_huge = abs(way[-1, -1]) > 1e6 * np.abs(pairs[0][:, -1]).max()
            if is_huge and tied.base.loglik(way[-1:, :-1])[0] > tied.value - cut:
                yield int(np.sign(way[-1, -1])), way[:15]


def _onwards(tied: Derived, start: FloatArray, side: int, cut: float) -> float:
    """The end that is reached from `start`, with a spring that suits the function there."""
    there = tied.at(start[:-1], tied.held)
    if not TINY < there.slack < np.inf:
        return float(start[-1])
    # Standard errors that dwarf the parameters would leave the spring far too slack.
    there.stiffen(abs(start[-1] - tied.point[-1]))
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


def derived_falls(tied: Derived, values: FloatArray, cut: float) -> FloatArray:
    """`profile_falls` for a function. Each value is also tried from the interval's branches."""
    if not tied.slack:  # a constant
        return np.where(values == tied.point[-1], 0, np.inf)
    falls, index = np.empty(len(values)), len(tied.point) - 1
    profiles = {side: Profile(tied, index) for side in (False, True)}
    seen = derived_interval(tied, cut)[1] if tied.is_rough() or _bends(tied, cut) else None
    # A spring jams at a corner or a wall, unless the parameter that places it is held.
    springs = [tied, *(h for h in map(tied.holding, range(index)) if h.quick and not tied.quick)]
    for row in np.argsort(np.abs(values - tied.point[-1])):
        value = values[row]
        falls[row] = _fall(tied, profiles[value > tied.point[-1]], value)
        if seen is None:
            continue
        starts = seen[np.abs(seen[:, -1] - value).argsort()]
        for spring in springs:
            some = starts[: None if spring.quick else 4]
            falls[row] = _least_fall(spring, some, value, falls[row])
        if falls[row] == np.inf and (there := tied.at(starts[0, :-1], tied.held)).slack > TINY:
            falls[row] = _fall(there, Profile(there, index), value)  # many decades away
    return np.minimum(falls, _falls_by_cell(tied, values, cut)) if tied.jumps.any() else falls


def _falls_by_cell(tied: Derived, values: FloatArray, cut: float) -> FloatArray:
    """Within a cell the jumps move the function at no cost. From its corners the spring goes on."""
    base, falls = tied.base, []
    cells, heights = explore(base, cut, tied.function)
    lowest, highest = (tied.extended(pushed(base, tied.function, s, cells)) for s in SIDES)
    tied = tied.at(base.point, tied.jumps)
    for value in values:
        starts = np.where(value < lowest[:, -1:], lowest, highest)
        moves = value - np.clip(value, lowest[:, -1], highest[:, -1])
        fall = base.value - heights[moves == 0].max(initial=-np.inf)
        costs = np.square(moves / tied.widths[-1]) / 2 - heights
        rows = [r for r in costs.argsort() if moves[r] and base.value - heights[r] < fall][:20]
        falls.append(_least_fall(tied, starts[rows], value, fall) if rows else fall)
    return np.array(falls)


def _least_fall(tied: Derived, starts: FloatArray, value: float, known: float) -> float:
    """The fall at a value from the best of several starts, if it is less than the one `known`."""
    index = len(tied.point) - 1
    points, heights = shifted(tied, starts, np.full(len(starts), index), value - starts[:, -1])
    best = np.where(heights > -np.inf, tied.loglik(points), -np.inf).argmax()
    if tied.value - heights[best] > known - 0.01:
        return known
    return min(known, _fall(tied, Profile(tied, index, points[best]), value))


def _fall(tied: Derived, profile: Profile, value: float, ties: int = 4) -> float:
    """The fall where the function itself has this value: the target moves on by the stretch.

    If the function has grown so flat that this is slow, the spring is tied again.
    """
    target = value
    for _ in range(5):
        (fall,) = together(tied, [profile.fall(target)])
        point = profile.behind(target)[0][:-1]
        if abs(miss := value - tied.function(point)) <= 1e-4 * tied.slack:
            return fall
        target += miss
    if ties and TINY < (there := tied.at(point, tied.held)).slack < tied.slack / 2:
        return _fall(there, Profile(there, profile.index), value, ties - 1)
    return fall if abs(miss) < 0.1 * tied.slack else np.inf
