"""Types and small operations that the numerical methods share."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
Mask = NDArray[np.bool_]
EPSILON = float(np.finfo(float).eps)
CACHE = 2**16  # numbers worked on at a time: few enough to stay in the processor's cache


def norm(vector: FloatArray) -> float:
    """The Euclidean length."""
    return float(vector.dot(vector) ** 0.5)


def sum_of_squares(values: FloatArray) -> FloatArray:
    """Along the last axis; infinite where a value is NaN."""
    return np.asarray(np.fmin(np.vecdot(values, values), np.inf))


def distinct(scores: FloatArray, share: float = 1e-5) -> NDArray[np.intp]:
    """Indices of positive scores from lowest to highest, with one for each plateau or minimum."""
    order = np.argsort(scores, kind="stable")
    return order[np.r_[True, scores[order[1:]] > (1 + share) * scores[order[:-1]]]]


def on_side_of(
    point: FloatArray, which: Mask, low: FloatArray, high: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Bounds that keep the parameters in `which` on the point's side of 0."""
    return np.where(which & (point > 0), 0, low), np.where(which & (point < 0), 0, high)


def roughness(values: FloatArray) -> float:
    """Fourth differences of evenly spaced rows, relative to their second differences.

    It is about 1 or more across a corner or a jump, whatever the spacing. For a smooth function it
    falls with the square of the spacing.

    >>> x = np.linspace(-1, 1, 21)
    >>> roughness(np.abs(x)) > 1 > 0.02 > roughness(np.exp(x))
    True
    """
    second = values[2:] + values[:-2] - 2 * values[1:-1]
    fourth = second[2:] + second[:-2] - 2 * second[1:-1]
    high, low, size = [np.fmax.reduce(np.abs(d), axis=None) for d in (fourth, second, values)]
    return float(high / (low + 1e-10 * size + 1e-300))  # a straight line leaves only rounding


def turns(values: FloatArray) -> NDArray[np.intp]:
    """How often values change direction along the first axis, by more than rounding error.

    >>> int(turns(np.sin(np.arange(10.0))))
    3
    """
    steps, least = np.diff(values, axis=0), 1e-9 * np.abs(values).max(axis=0)
    up, down = steps > least, steps < -least
    return np.asarray(np.count_nonzero(up[1:] & down[:-1] | down[1:] & up[:-1], axis=0))


def jitter(values: FloatArray) -> float:
    """The numerical noise in evenly spaced rows: what sixth differences leave, at most places."""
    sixth = np.diff(values.reshape(len(values), -1), 6, axis=0)
    return float(np.sqrt(np.median(sum_of_squares(sixth)) / 924))  # 924 = Σ C(6, i)²


def jump(function: Callable[[float], Any], a: float, b: float, least: float) -> bool:
    """Whether more than `least` of a function's change from a to b survives halving after halving.

    >>> jump(np.sign, -1, 2, 0.5), jump(np.tanh, -1, 2, 1e-9)
    (True, False)
    """
    ends = [(a, function(a)), (b, function(b))]
    for _ in range(200):
        (a, first), (b, second) = ends
        rounding = 1e-12 * np.linalg.norm(first)  # as of exp(600), from one float to the next
        if not least + rounding < np.linalg.norm(second - first) < np.inf:
            return False
        if (middle := (a + b) / 2) in (a, b):
            break
        between = function(middle)
        is_early = np.linalg.norm(between - first) > np.linalg.norm(second - between)
        ends[int(is_early)] = middle, between
    return True


def is_domain_error(error: Exception) -> bool:
    """Whether an error means that the point is impossible, not that the function has a bug."""
    # math, interp1d and root finders raise plain errors, so only the wording tells them apart.
    wording = (
        r"math domain error|expected a (positive|nonnegative|number|finite|noninteger)"
        r"|f\(a\) and f\(b\) must have|The function value at .* is NaN|A value .*in x_new"
        r"|(all f|F)ailed to converge after|Derivative was zero|Tolerance of .* reached"
    )
    return isinstance(error, ArithmeticError | np.linalg.LinAlgError) or (
        isinstance(error, ValueError | RuntimeError) and re.match(wording, str(error)) is not None
    )
