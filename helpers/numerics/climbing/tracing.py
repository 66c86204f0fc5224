"""What the reader's function does during a call, where its values alone cannot tell."""

import math
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

import numpy as np

from helpers.numerics.arrays import FloatArray

Function = Callable[[FloatArray], float]
# `math` raises one error for log 0 and for log −1, whereas numpy tells them apart.
NUMPY_FOR_MATH = (
    (math.exp, np.exp),
    (math.log, lambda x, base=math.e: np.log(np.float64(x)) / np.log(base)),
)
CALLERS = ("_vectorize_call", "func")  # the parts of np.vectorize that call for each value


def _watch(function: Function, point: FloatArray, see: Callable[[FrameType], None]) -> None:
    """Call the function, and `see` each frame of the reader's code as it starts."""

    def trace(frame: FrameType, *_: object) -> None:
        if not frame.f_globals.get("__name__", "").startswith(("scipy.", "numpy.")):
            see(frame)

    _traced(function, point, trace)


def _traced(function: Function, point: FloatArray, trace: Callable[..., Any]) -> None:
    tracer = sys.gettrace()
    sys.settrace(trace)
    try:
        function(point)
    finally:
        sys.settrace(tracer)


def names_used(function: Function, point: FloatArray) -> set[str]:
    """The names in the code that a call runs, and the real names of the functions among them."""
    names: set[str] = set()

    def see(frame: FrameType) -> None:
        used = [*map(frame.f_globals.get, frame.f_code.co_names), *frame.f_locals.values()]
        aliased = (str(getattr(value, "__name__", "")) for value in used if callable(value))
        names.update(frame.f_code.co_names, aliased)

    _watch(function, point, see)
    return names


def is_truncated(function: Callable[[FloatArray], Any], point: FloatArray) -> bool:
    """Whether np.vectorize makes integers of fractions, as it does if the first value is one."""
    calls: list[list[Any]] = []  # the values so far, for each vectorized call that is under way
    losses: list[bool] = []

    def trace(frame: FrameType, event: str, result: Any) -> Any:
        if frame.f_code is np.vectorize.__call__.__code__:
            if event == "call":
                calls.append([])
            elif event == "return":
                has_fractions = any(isinstance(v, float) and v % 1 > 0 for v in calls.pop())
                losses.append(has_fractions and np.asarray(result).dtype.kind in "biu")
        elif not (calls and frame.f_back and frame.f_back.f_code.co_name in CALLERS):
            return None
        elif event == "return":
            calls[-1].append(result)
        return trace

    _traced(function, point, trace)
    return any(losses)


def with_stand_ins(
    function: Function, point: FloatArray, stand_ins: Iterable[tuple[Any, Any]]
) -> float:
    """The value if, for this one call, each function of math or numpy is replaced by its pair."""
    spaces = {id(vars(module)): vars(module) for module in (math, np)}
    _watch(function, point, lambda frame: spaces.update({id(frame.f_globals): frame.f_globals}))
    swaps = [
        (space, name, original, stand_in)
        for original, stand_in in stand_ins
        for space in spaces.values()
        for name, value in space.items()
        if value is original
    ]
    try:
        for space, name, _, stand_in in swaps:
            space[name] = stand_in
        return function(point)
    finally:
        for space, name, original, _ in swaps:
            space[name] = original


def is_lost(function: Function, point: FloatArray) -> bool:
    """Whether a value is NaN by way of ∞, as 0·log 0 is. A negative number's log is a real edge."""
    if not np.isnan(function(point)):
        return False
    infinities: list[object] = []
    with np.errstate(divide="call", over="call", call=lambda *kind: infinities.append(kind)):
        return with_stand_ins(function, point, NUMPY_FOR_MATH) != -math.inf and bool(infinities)
