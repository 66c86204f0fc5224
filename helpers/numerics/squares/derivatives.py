"""Derivatives of a curve by its parameters, in any units, to nearly full precision."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from helpers.numerics.arrays import CACHE, EPSILON, FloatArray, Mask, jump, norm
from helpers.numerics.squares.problem import Problem, Weighted

SMOOTH = 0.1  # a bend this small rules out a corner
JUMP = 1.5  # a bend this large means that the curve moved on one side only
ENOUGH = 1e-9  # a relative error that only an ill-conditioned problem would notice


class Derivative(NamedTuple):
    """The derivative of the weighted curve by one parameter, from a finite difference."""

    slope: FloatArray
    length: float
    step: float
    bend: float  # relative change of slope across the step: near 1 at a kink, at any step
    error: float = np.inf  # relative, from bending and rounding together


def differences(
    problem: Problem, params: FloatArray, at: Weighted, steps: dict[int, float]
) -> list[Derivative]:
    """A difference for each parameter in `steps`, from one batch of curves."""
    values, lows, highs = params.tolist(), problem.low.tolist(), problem.high.tolist()
    rows, moves, taken = [values], [], []
    for j, step in steps.items():
        value, low, high = values[j], lows[j], highs[j]
        longest = min((high - low) / 2, (0.4 * abs(value) or 1.0) if problem.integrates else np.inf)
        taken.append(step := min(max(step, 8 * EPSILON * abs(value)), longest))
        # Unequal steps, since equal ones cannot see an odd function bend.
        first = step if value + step <= high else -step
        second = -0.6 * first if low <= value - 0.6 * first <= high else 0.5 * first
        for moved in (value + first, value + second):
            rows.append([*values[:j], moved, *values[j + 1 :]])
            moves.append([moved - value or np.inf])
    # Columns of parameters may round differently from single numbers, so they need their own base.
    curves = problem.curves(np.array(rows if problem.broadcasts else rows[1:]), at.x)
    changes = curves[1:] - curves[0] if problem.broadcasts else curves - at.curve
    changes *= at.weights / np.array(moves)
    turns = changes[1::2] - changes[::2]
    shares = [
        [a / (a - b) if a != b else 0] for (a,), (b,) in zip(moves[::2], moves[1::2], strict=True)
    ]
    slopes = changes[::2] + turns * shares
    lengths = np.sqrt(np.vecdot(slopes, slopes))
    bends = np.sqrt(np.vecdot(turns, turns)) / lengths
    return list(map(Derivative, slopes, lengths.tolist(), taken, bends.tolist()))


def derivative(
    problem: Problem,
    params: FloatArray,
    at: Weighted,
    j: int,
    tried: Derivative,
    noise: float,
    goal: float,
) -> Derivative:
    """Improve on a difference, until its error meets the `goal` or can be made no smaller.

    No fixed step will do: a peak at 1e9 needs a tiny relative step, and a coefficient of a
    polynomial a huge one. `noise` is the size of the rounding error in the weighted curve.
    """
    best, value = None, float(params[j])
    for _ in range(8):
        slope, length, step, bend, _ = tried
        if not length < np.inf:
            factor = 1e-3
        elif length == 0 and best and best.bend > SMOOTH:  # a wide step moved it, a narrow one not
            best = best._replace(bend=2 * JUMP)
            break
        elif length == 0 and step <= 0.3 * abs(value):
            factor = 0.4 * abs(value) / (step or 1)
        elif length == 0:
            factor = 1e4 if value else 1e16  # a value of 0 gives no hint of its scale
        else:
            rounding = noise / (step * length) + EPSILON
            if not best or bend**2 + rounding < best.error:
                best = Derivative(slope, length, step, bend, bend**2 + rounding)
            straight = bend < 4 * rounding
            factor = min(rounding / EPSILON, 1e6) if straight else (rounding / bend**2) ** (1 / 3)
            if best.error < goal or 0.1 < factor < 30:
                break
        (tried,) = differences(problem, params, at, {j: step * factor})
        if tried.step == step:
            break

    def moved(move: float) -> FloatArray:
        return at.weights * problem.curve(
            problem.clip(params + move * np.eye(len(params))[j]), at.x
        )

    if best and best.bend < SMOOTH:
        return best
    if best and best.length * max(best.step, size := problem.sizes(params)[j]) > 1e3 * noise:
        hair = min(1e-7 * size, 1e-6 * problem.gaps.min())
        moves = max(hair, 30 * EPSILON * abs(value)) * np.array([-1, 1, -100, 100])
        near, far = np.reshape([norm(moved(move) - moved(0)) for move in moves], (2, 2))
        # A cusp, as of a square root, counts as a jump. A step that only left a plateau does not,
        # nor does rounding error, which is no larger further off.
        is_cusp = ((far / 30 < near) & (near < far / 3) & (near > 1e7 * noise)).any()
        if is_cusp and (at.x is not None or value in (problem.low[j], problem.high[j])):
            return best._replace(bend=JUMP)  # a true x moves with it, and a bound holds it anyway
        # From a bound both steps go the same way, and so a jump bends no more than a corner.
        if is_cusp or any(jump(moved, 0, s * best.step, 1e10 * noise) for s in (-1, 1)):
            return best._replace(bend=2 * JUMP)
        if best.bend <= JUMP:
            return best
        if ((1e3 * noise < near) & (near < far / 30)).all():  # a corner at the tip of a peak
            return best._replace(bend=JUMP)
    return Derivative(np.zeros(len(at.curve)), 0.0, 1e-5 * abs(value) or 1e-5, 0.0)


class Linearisation:
    """The weighted curve near `params`, as its value plus jacobian · (change of params)."""

    def __init__(
        self,
        problem: Problem,
        params: FloatArray,
        previous: "Linearisation | None" = None,
        *,
        at: Weighted | None = None,
        goal: float = 0.0,
        noise: float = 0.0,
    ) -> None:
        at = at or problem.weigh(params)
        self.params, self.at, self.misfit = params, at, float(at.deviance) ** 0.5
        steps = previous.steps if previous else [1e-5 * abs(p) or 1e-5 for p in params.tolist()]
        least = max(noise, EPSILON * norm(at.weights * at.curve))
        self.noise: float = max(previous.noise if previous else 0.0, least)
        batch, columns = max(1, CACHE // 4 // len(at.curve)), []
        for i in range(0, len(params), batch):
            columns += differences(problem, params, at, dict(enumerate(steps[i : i + batch], i)))
        for _ in range(3):
            assumed = self.noise
            columns = [
                derivative(problem, params, at, j, column, assumed, goal)
                for j, column in enumerate(columns)
            ]
            slopes, lengths, steps, bends, self.errors = zip(*columns, strict=True)
            self.lengths, self.jumps = np.array(lengths), np.array([b > JUMP for b in bends])
            # Terms that cancel, as in a polynomial, round more coarsely than their sum suggests.
            self.noise = max(least, EPSILON * norm(params * self.lengths * ~self.jumps))
            if not self.noise > 30 * assumed:
                break
        self.steps: Sequence[float] = steps
        self.jacobian = np.array(slopes).T
        self.deviance = self.misfit**2 if self.misfit > 2 * self.noise else 0.0


def is_broken(problem: Problem, local: Linearisation) -> bool:
    """Whether one of the `jumps` is a visible break in the curve, and no mere cusp."""

    def curve(step: FloatArray, share: float) -> FloatArray:
        return problem.curve(problem.clip(local.params + share * step), local.at.x)

    steps, least = np.diag(local.steps)[local.jumps], 1e-3 * np.ptp(local.at.curve)
    return any(jump(partial(curve, step), 0, side, least) for step in steps for side in (-1, 1))


def in_small_steps(problem: Problem, local: Linearisation) -> Mask:
    """Which parameters move a point of the curve by step after step, with level ground between.

    A true jump passes each point once or twice, and a true staircase stands out from the scatter.
    """
    suspects = local.jumps | (local.lengths == 0)
    for j in suspects.nonzero()[0]:
        shares = np.add.outer([1, 1 + 1e-11], np.linspace(-0.1, 0.1, 17))[..., None]
        line = np.where(np.arange(len(suspects)) == j, shares * local.params, local.params)
        here, beside = problem.curves(problem.clip(line))
        changes = np.diff(here, axis=0)
        net_steps = np.sum(np.sign(changes), axis=0, where=abs(changes) > 1e-5 * abs(here).max())
        is_stepped = ((abs(net_steps) > 8) & (here == beside).all(axis=0)).any()
        scatter = np.std(problem.y - local.at.curve)
        suspects[j] = is_stepped and np.median(np.diff(np.unique(here))) < scatter
    return np.asarray(suspects)
