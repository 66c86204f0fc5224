"""Follow a profile: hold one parameter at value after value, and refit the others.

A walk along a profile is a generator. It yields guesses at the next point and is sent the refit,
so that `together` can make the refits of many walks in one batch.
"""

import math
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from helpers.numerics.arrays import FloatArray, Mask
from helpers.numerics.profiling.objective import Objective

T = TypeVar("T")
Walk = Generator[tuple[int, list[FloatArray]], tuple[FloatArray, float, float], T]

MOST_GROWTH = 14.0  # in the log of a guess: much further off, log L may be mere rounding error
HALVINGS = 3  # how many times a step along a bending ridge may be halved
FAR = 1e3  # in first steps: a profile that is level this far out sets no limit
BARRIER = 12.0  # a fall in log L so deep that a maximum beyond it is another story
SEAMLESS = 3.0  # in log L: the most by which +∞ and −∞ may differ, and still be one place
BETTER = 1e-3  # the least rise in log L that counts as a better maximum


class BetterMaximum(Exception):
    """A profile rose above the maximum that it started from."""

    def __init__(self, point: FloatArray) -> None:
        self.point = point


def is_higher(objective: Objective, height: float) -> bool:
    """Whether a log L lies above the estimate's by more than loose convergence can explain."""
    return height - objective.value > BETTER + 1e-12 * abs(objective.value)


def is_far(objective: Objective, point: FloatArray) -> Mask:
    """Which parameters have run off, perhaps on their way to infinity."""
    return np.asarray(np.abs(point - objective.point) > FAR * objective.widths)


class End(NamedTuple):
    """One end of an interval: its value, and a point on the ridge, there or as near as is known."""

    value: float
    point: FloatArray


def together(objective: Objective, walks: Sequence[Walk[T]]) -> list[T]:
    """The result of each walk."""
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(range(len(walks)))
    while True:
        requests = {}
        for i, reply in replies.items():
            try:
                requests[i] = walks[i].send(reply)
            except StopIteration as stop:
                results[i] = stop.value
        if not requests:
            return [results[i] for i in range(len(walks))]
        held, guesses = zip(*requests.values(), strict=True)
        points, values, guessed = objective.refit_best(np.array(guesses), held)
        refits = zip(points, values.tolist(), guessed.tolist(), strict=True)
        replies = dict(zip(requests, refits, strict=True))


class Profile:
    """One side of one parameter's profile, and the points found on it so far."""

    def __init__(self, objective: Objective, index: int, origin: FloatArray | None = None) -> None:
        self.objective, self.index = objective, index
        origin = objective.point if origin is None else origin
        self.origin = float(origin[index])
        # The distance, the point, and its trend: as a straight line, and as an exponential.
        self.path = [(0.0, origin, objective.ridges[index], objective.ridges[index])]

    def behind(self, value: float) -> tuple[FloatArray, FloatArray, FloatArray]:
        """The nearest point short of `value`. One beyond it may have slipped onto another ridge."""
        distance = abs(value - self.origin)
        return max((p for p in self.path if p[0] <= distance), key=lambda p: p[0])[1:]

    def fall(self, value: float, halvings: int = HALVINGS, cut: float = 0.0) -> Walk[float]:
        """How far the profile at `value` lies below the maximum. Within a `cut`, at most that."""
        (last, trend, growth), i = self.behind(value), self.index
        move = value - float(last[i])
        # An amplitude often has to change by a factor to make up for a shift or a rate.
        size = np.where(last == 0, np.inf, last)
        factor = np.exp(np.clip(move * growth / size, -MOST_GROWTH, MOST_GROWTH))
        guesses = [last + move * trend, last * factor, last.copy()]
        for guess in guesses:
            guess[i] = value
        point, height, guessed = yield i, guesses
        # A guess that was far off the ridge shows a bend: take two steps.
        if halvings and height > guessed + self.objective.BEND:
            yield from self.fall(value - move / 2, halvings - 1, cut)
            return (yield from self.fall(value, halvings - 1, cut))
        if 0.9 * cut < self.objective.value - height < BARRIER:  # a walk may end from within
            point, height = yield from self.returned(point, height)
        if is_higher(self.objective, height):
            raise BetterMaximum(point)
        fall = self.objective.value - height
        if move and fall < math.inf:
            ratio = point / size
            change = np.where(ratio > 0, point * np.log(ratio), point - last)
            self.path.append(
                (abs(value - self.origin), point, (point - last) / move, change / move)
            )
        return math.inf if math.isnan(fall) else fall

    def returned(self, point: FloatArray, height: float) -> Walk[tuple[FloatArray, float]]:
        """The best of a refit and its returns from infinity, if a parameter has run off there.

        Out there it has no slope to bring it back. Nor need it come back from the same side: as a
        rate passes through 0, its time constant leaves for +∞ and returns from −∞.
        """
        objective, home, found = self.objective, self.objective.point, point
        if not (far := is_far(objective, found)).any() or far[self.index]:
            return point, height
        way = (found - home) / np.abs((found - home) / objective.widths)[far].min()
        here, opposite = objective.loglik(np.array([found, np.where(far, 2 * home - found, found)]))
        for side in (1, -1) if abs(here - opposite) < SEAMLESS else (1,):
            guesses = [np.where(far, home + side * reach * way, found) for reach in (1, 6, 36)]
            other, reached, _ = yield self.index, guesses
            if reached > height + BETTER and (side > 0 or not is_higher(objective, reached)):
                point, height = other, reached
        return point, height

    def falls(self, values: Sequence[float]) -> Walk[list[float]]:
        """The fall at each of `values`, which should run outwards."""
        falls = []
        for value in values:
            falls.append((yield from self.fall(value)))
        return falls

    def end(self, side: int, cut: float, fall: float = 0.0) -> Walk[End]:
        """Where the fall, which is `fall` at the origin, reaches `cut`; or else the bound.

        Level ground that ends in an overflow, as of a Hill curve's xʰ, sets no limit.
        """
        bound = float((self.objective.high if side > 0 else self.objective.low)[self.index])
        end = yield from self._crossing(side, cut, fall, bound)
        move, own = end.value - self.origin, np.arange(len(end.point)) == self.index
        is_far_out = abs(self.origin) < abs(move) < math.inf
        if is_far_out and self.objective.overflows(end.point + own * move / 10):
            falls = yield from self.falls([self.origin + move * share for share in (0.45, 0.9)])
            if levels_off([*enumerate(falls, 1)], cut):
                return End(bound, self.behind(self.origin + 0.9 * move)[0])
        return end

    def _crossing(self, side: int, cut: float, fall: float, bound: float) -> Walk[End]:
        """The root of the fall is nearly straight, so secants on it need three or four refits.

        Bisection takes over when they stray.
        """
        objective, origin = self.objective, self.origin
        room, step = abs(bound - origin), math.sqrt(2 * cut) * float(objective.widths[self.index])
        within, outside = [(0.0, fall)], math.inf
        last, last_miss, distance = 0.0, math.sqrt(max(fall, 0) / cut) - 1, min(step, room / 2)
        # A step across 0 could clear a barrier, as from a huge rate to a hugely negative one.
        to_zero = -0.999 * side * origin if -side * origin > 1e-3 * step else math.inf
        for attempt in range(200 if room else 0):
            distance = min(distance, to_zero) if within[-1][0] < to_zero else distance
            value = bound if distance == room else origin + side * distance
            fall = yield from self.fall(value, cut=cut)
            miss = math.sqrt(max(fall, 0) / cut) - 1
            if miss >= 0:
                outside = distance
            else:
                within.append((distance, fall))
                if distance == room or (distance > FAR * step and levels_off(within, cut)):
                    return End(bound, self.behind(value)[0])
            slope, inside = (miss - last_miss) / (distance - last), within[-1][0]
            guess = distance - miss / slope if 0 < slope < math.inf else math.inf
            # A secant's error is about the product of its two misses.
            if abs(miss * last_miss) < 2e-7 and abs(guess - distance) < 1e-3 * distance:
                (point, trend, _), move = self.behind(value), side * (min(guess, room) - distance)
                ran_off = np.delete(is_far(objective, point), self.index).any()
                if ran_off and was_level(within, step, cut):
                    return End(bound, point)  # refits that cannot keep up have ended it
                is_short = np.abs(move * trend / objective.widths).max() < 0.01  # or it may bend
                return End(value + move, objective.clip(point + is_short * move * trend))
            last, last_miss = distance, miss
            if outside == math.inf:
                distance = min(guess, distance * (4 if attempt < 8 else 100), room, 1e300)
            elif inside < guess < outside and (attempt < 8 or attempt % 2):
                distance = guess
            else:
                distance = (inside + outside) / 2 if inside else outside / 10
            if distance == last or outside - inside <= 1e-10 * inside + 1e-12 * step:
                break
        # The profile jumps over the cut. That sets no limit at an open bound such as sigma = 0,
        # nor far out or after level ground, where what ends it is an overflow or a failed refit.
        inside, fall = within[-1]
        value = origin + side * inside
        has_failed = (inside > FAR * step and fall < 0.99 * cut) or was_level(within, step, cut)
        unlimited = outside >= room or (has_failed and not objective.jumps.any())
        return End(bound if unlimited else value, self.behind(value)[0])


def was_level(within: list[tuple[float, float]], step: float, cut: float) -> bool:
    """Whether a profile levelled off anywhere beyond its first steps."""
    return any(d > 3 * step and levels_off(within[: i + 1], cut) for i, (d, _) in enumerate(within))


def levels_off(within: list[tuple[float, float]], cut: float) -> bool:
    """Whether a profile, given as (distance, fall), has become level short of the cut.

    It has if one doubling of the distance, or more, used under 1% of what was left to fall.

    >>> levels_off([(d, 1 - math.exp(-d)) for d in (0, 2, 8, 32)], cut=2)
    True
    >>> levels_off([(d, d / 20) for d in (0, 2, 8, 32)], cut=2)
    False
    """
    far, fall = within[-1]
    nearer = [earlier for distance, earlier in within if 0 < distance <= far / 2]
    return bool(nearer) and abs(fall - nearer[-1]) < 0.01 * (cut - fall)
