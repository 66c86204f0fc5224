"""Several data sets as one problem: the model is called once for each group."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from helpers.functions import on_arrays, with_values
from helpers.inputs import label_key
from helpers.messages import FitError, check_names, listing
from helpers.numerics.arrays import FloatArray
from helpers.numerics.fitting.minima import Group
from helpers.numerics.squares.problem import Problem
from helpers.parameters import Parameters


class Groups:
    """The `parts` of a problem, one for each label, and the `whole` that they make."""

    def __init__(
        self,
        pooled: Problem,
        parameters: Parameters,
        labels: list[Any],
        numbers: FloatArray,
        columns: list[Any],
    ) -> None:
        self.labels, self.size = labels, len(numbers)
        self.rows = [np.flatnonzero(numbers == i) for i in range(len(labels))]
        # Rows that follow one another are quicker to fill as a slice.
        self._places = [slice(r[0], r[-1] + 1) if r[-1] - r[0] < len(r) else r for r in self.rows]
        self.parts = []
        for i, rows in enumerate(self.rows):
            # The pooled model takes one value for each argument that is not fixed for all groups.
            own = [
                entries[i] if argument in parameters.labels else argument
                for argument, entries in parameters.entries.items()
                if argument in parameters.labels or argument not in parameters.fixed
            ]
            at = [parameters.names.index(name) for name in own if name not in parameters.fixed]
            values = {name: parameters.fixed.get(name) for name in own}
            model = pooled.model
            model = model if len(at) == len(own) else partial(with_values, model, values, len(own))
            x, y, weights = pooled.x[..., rows], pooled.y[rows], pooled.weights[rows]
            x.flags.writeable = False
            part = Problem(model, x, y, weights, pooled.low[at], pooled.high[at])
            self.parts.append(Group(on_arrays(part, columns, parameters.start[at]), at))
        integrates = any(part.integrates for part, _ in self.parts)
        solves = any(part.solves for part, _ in self.parts)
        self.whole = replace(pooled, model=self._model, integrates=integrates, solves=solves)

    def _model(self, x: FloatArray, *params: Any) -> FloatArray:
        values = np.empty(params[0].shape[:-1] + x.shape[-1:])
        for rows, (part, positions) in zip(self._places, self.parts, strict=True):
            if x.shape[-1] > self.size:  # errors in x ask for the curve near each point, many times
                rows = np.arange(x.shape[-1]).reshape(-1, self.size)[:, rows].ravel()
            own = part.x if x is self.whole.x else x[..., rows]
            values[..., rows] = part.model(own, *[params[i] for i in positions])
        return values

    def number(self, group: Any) -> int:
        """Which of the groups has this label."""
        if group is None:
            raise FitError(f"Each group has its own curve. Give `group=`: {listing(self.labels)}.")
        keys = [label_key(label) for label in self.labels]
        if label_key(group) not in keys:
            check_names([group], self.labels, "group")
        return (
            keys.index(label_key(group)) if label_key(group) in keys else self.labels.index(group)
        )
