"""Errors in x: each point's distance, in error bars, to the nearest place on the curve."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from helpers.numerics.arrays import FloatArray, sum_of_squares
from helpers.numerics.squares.problem import Problem, Weighted

STENCIL = 1e-3  # the step for the curve's slope and bend
FURTHEST = 6.0  # the longest shift of x at which a nearer place is sought
CHORDS = 16  # into which the curve is then cut
PARABOLIC = 0.1  # of a distance: a curve that keeps so close to its parabola comes no nearer


class Place(NamedTuple):
    """A place on the curve for each point. All but `curve` are in that point's error bars."""

    residual: FloatArray
    shift: FloatArray  # of x
    curve: FloatArray
    miss: FloatArray  # of y
    slope: FloatArray
    bend: FloatArray


def errors_in_x(
    xerr: FloatArray, problem: Problem, points: FloatArray, near: Weighted | None
) -> Weighted:
    """Near that place the curve is a line, and the point's variance is yerr² + (slope · xerr)²."""
    x = problem.x if problem.measured_x is None else problem.measured_x

    def curves(shifts: FloatArray, model: Problem = problem) -> tuple[FloatArray, FloatArray]:
        """The curve at each of several shifts, and how far it misses y there."""
        places = (x + shifts * xerr).swapaxes(0, -2)
        values = model.curves(points, places.reshape(*points.shape[:-1], -1))
        values = values.reshape(places.shape).swapaxes(0, -2)
        return values, (values - problem.y) * problem.weights

    guess = 0 if near is None or near.x is None else (near.x - x) / (xerr + 1e-300)
    at = _by_newton(curves, np.zeros((*points.shape[:-1], len(xerr))) + guess)
    # Past a corner or up a steep flank, the curve may come nearer still.
    reach, anywhere = np.fmin(np.abs(at.residual), FURTHEST), problem.elsewhere(x)
    moves = (ends := np.array([-reach, reach])) - at.shift
    strays = curves(ends, anywhere)[1] - at.miss - moves * (at.slope + moves * at.bend / 2)
    if (strays * strays > (PARABOLIC * reach + 1e-3) ** 2 * (1 + at.slope * at.slope)).any():
        shifts = np.linspace(-reach, reach, CHORDS + 1)
        distances, starts = _nearest_chord(shifts, curves(shifts, anywhere)[1])
        if (distances**2 < at.residual**2 - 0.01).any():
            other = _by_newton(curves, starts)
            at = Place(*np.where(other.residual**2 < at.residual**2 - 1e-6, other, at))
    weights = problem.weights / np.sqrt(1 + at.slope * at.slope)
    return Weighted(
        at.curve, weights, at.residual, sum_of_squares(at.residual), x + at.shift * xerr
    )


def _nearest_chord(shifts: FloatArray, misses: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The distance to the lines that join some places, and the shift at that line's nearer end."""
    places = shifts + 1j * misses
    chords = np.diff(places, axis=0)
    distances = np.fmin(abs(places[1:] - chords * (places[1:] / chords).real.clip(0, 1)), np.inf)
    ends = np.where(abs(places[1:]) < abs(places[:-1]), shifts[1:], shifts[:-1])
    return distances.min(axis=0), np.choose(distances.argmin(axis=0), ends)


def _by_newton(curves: Callable[[FloatArray], Any], trial: FloatArray) -> Place:
    """The nearest place that can be reached from a trial shift without moving away."""
    best: Any = [np.inf]
    step = trial
    for attempt in range(50):
        three, (left, miss, right) = curves(np.add.outer([-STENCIL, 0, STENCIL], trial))
        slope, bend = (right - left) / (2 * STENCIL), (right + left - 2 * miss) / STENCIL**2
        here = miss * miss + trial * trial, trial, three[1], miss, slope, bend
        lost = ~(here[0] <= best[0] * (1 + 1e-13))
        best = np.where(lost, best, here) if (retreats := attempt and lost.any()) else here
        square, shift, curve, miss, slope, bend = best
        stiffness = 1 + slope * slope
        newton = (miss * slope + shift) / -np.maximum(stiffness + miss * bend, stiffness / 4)
        step = np.where(lost, step / 3, newton) if retreats else newton
        if not np.fmax.reduce(step * step * stiffness, axis=None) > 1e-11:
            break
        trial = shift + step
    # To first order, the last step changes neither the line nor the distance to it.
    slope = slope + bend * step
    residual = (slope * shift - miss) / np.sqrt(1 + slope * slope)
    if (at_corner := square > residual * residual + 1e-6).any():
        # With no tangent there, the line at right angles to the way to the point takes its place.
        residual = np.where(at_corner, -np.copysign(square**0.5, miss), residual)
        slope = np.where(at_corner, -shift / (miss + np.copysign(1e-9, miss)), slope)
    return Place(residual, shift, curve, miss, slope, bend)
