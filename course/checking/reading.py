"""Turn whatever a student passes into plain numbers or letters, or say why that cannot be done."""

import contextlib
import copy
import dis
import inspect
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from numbers import Number
from types import CodeType
from typing import Any

import numpy as np

from course.checking import messages
from course.checking.slips import Values
from course.checking.verdict import BLANK, State, Unmarkable, Verdict, not_yet, wrong_form

MAX_VALUES = 5000
_MAX_DEPTH = 5
_NOT_NUMBERS = (bool, bytes, set, np.bool_, np.complexfloating, np.datetime64, np.timedelta64)


def is_blank(answer: object) -> bool:
    """Whether this is a placeholder: `...`, None, or text that holds nothing else."""
    return (
        answer is ... or answer is None or (isinstance(answer, str) and not answer.strip(" .…　"))
    )


def read_numbers(answer: Any, names: Sequence[str] = ()) -> Values:
    """The answer as a flat array. Values that carry the given names are put in that order.

    >>> read_numbers(["１/４", (2, np.array(3.0))]).tolist()
    [0.25, 2.0, 3.0]
    >>> read_numbers({"b": 5, "a": 2}, names=["a", "b"]).tolist()
    [2.0, 5.0]
    """
    if names and hasattr(answer, "keys") and np.ndim(answer) < 2:
        answer = _in_order(answer, names)
    values = list(islice(_flatten(answer, _MAX_DEPTH), MAX_VALUES + 1))
    if len(values) > MAX_VALUES:
        raise wrong_form(messages.TOO_MANY, limit=MAX_VALUES)
    return np.array(values, dtype=float)


def _in_order(answer: Any, names: Sequence[str]) -> Any:
    found = {_plain(str(name)): value for name, value in answer.items()}
    wanted = [_plain(name) for name in names]
    if sorted(found) == sorted(wanted):
        return [found[name] for name in wanted]
    if isinstance(answer, Mapping):
        raise wrong_form(messages.WANT_NAMES, wanted=", ".join(names), found=", ".join(found)[:80])
    return answer  # A Series with other labels is read by position.


def _flatten(answer: Any, depth: int) -> Iterator[float]:
    if is_blank(answer):
        raise Unmarkable(BLANK)
    if isinstance(answer, str):
        words = re.split(r"[,、;]?\s+|[、;]", _plain(answer).strip("[]() ").replace(" / ", "/"))
        yield from map(_parse_number, words)
    elif inspect.isroutine(answer):
        raise wrong_form(messages.WANT_VALUE)
    elif isinstance(answer, _NOT_NUMBERS) or depth == 0:
        raise wrong_form(messages.WANT_NUMBERS, type=type(answer).__name__)
    elif isinstance(answer, Iterable):
        for item in _items(answer):
            yield from _flatten(item, depth - 1)
    else:
        try:
            yield float(answer)
        except OverflowError:
            yield np.inf
        except (TypeError, ValueError):
            raise wrong_form(messages.WANT_NUMBERS, type=type(answer).__name__) from None


def _items(answer: Iterable[Any]) -> Iterable[Any]:
    if isinstance(answer, Mapping):
        return answer.values()
    return np.asarray(answer).flat if hasattr(answer, "__array__") else answer


def _parse_number(text: str) -> float:
    top, slash, bottom = text.replace("−", "-").replace("∞", "inf").partition("/")
    try:
        return float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        raise wrong_form(messages.NOT_A_NUMBER, text=repr(text[:40])) from None


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip().casefold()


def read_letters(answer: Any) -> str:
    """The options chosen, as sorted capitals. Anything that is not text gives "?".

    >>> read_letters(" (ｃ) and a."), read_letters(["B"])
    ('AC', 'B')
    """
    collection = isinstance(answer, list | tuple | set | frozenset) or np.ndim(answer) > 0
    items = list(islice(answer, MAX_VALUES)) if collection else [answer]
    if all(map(is_blank, items)):
        raise Unmarkable(BLANK)
    text = " ".join(item if isinstance(item, str) else "?" for item in items)
    return "".join(
        sorted(set(re.sub(r"\band\b|[\sと,、。・.;:&+'\"()\[\]「」]", "", _plain(text)).upper()))
    )


def read_function(function: Any, probes: Sequence[tuple[Any, ...]], names: Sequence[str]) -> Values:
    """What a student's function returns for each probe, end to end in one array."""
    if is_blank(function):
        raise Unmarkable(BLANK)
    if not callable(function):
        raise wrong_form(messages.WANT_FUNCTION)
    # Our probes are not the student's calls, so what they print or warn of would only confuse.
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        results = [_call(function, probe, names) for probe in probes]
    try:
        return read_numbers(results)
    except Unmarkable as problem:
        if problem.verdict is not BLANK:
            raise
    if any(map(np.isscalar, results)):  # Only some of its branches return a value.
        raise Unmarkable(not_yet(messages.SOME_RETURNS))
    raise Unmarkable(Verdict(State.NOT_ATTEMPTED, messages.BLANK_FUNCTION))


def outside_values(function: Any) -> list[str]:
    """The notebook's variables that a function reads, if they hold numbers or tables of them."""
    if not inspect.isfunction(function):
        return []
    values = {name: function.__globals__.get(name) for name in globals_read(function.__code__)}
    return [
        name
        for name, value in values.items()
        if isinstance(value, Number | list | tuple) or hasattr(type(value), "__array__")
    ]


def globals_read(code: CodeType) -> Iterator[str]:
    """The global names that a function or a cell reads, and has not first set itself."""
    bound, inner = set[str](), list[str]()
    for step in dis.get_instructions(code):
        if step.opname == "STORE_NAME":
            bound.add(step.argval)
        elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval not in bound:
            yield step.argval
        elif isinstance(step.argval, CodeType):  # A comprehension, or a function that runs later.
            inner += globals_read(step.argval)
    yield from (name for name in inner if name not in bound)


def arguments(probe: tuple[Any, ...]) -> list[Any]:
    """A probe's arguments as numpy values, and fresh ones, since a function may change them."""
    return [
        np.array(x) if isinstance(x, list) else np.float64(x) if type(x) is float else copy.copy(x)
        for x in probe
    ]


def _call(function: Callable[..., Any], probe: tuple[Any, ...], names: Sequence[str]) -> Any:
    try:
        return function(*arguments(probe))
    except (Exception, SystemExit) as error:
        # A function written for a grid, of all its arguments or of one, may not take a lone number.
        lone = [place for place, x in enumerate(probe) if isinstance(x, float)]
        for grids in (lone, *([place] for place in lone)):
            given = enumerate(arguments(probe))
            with contextlib.suppress(Exception, SystemExit):
                return function(*(np.array([x]) if place in grids else x for place, x in given))
        raise _explain(error, names) from None


def _explain(error: BaseException, names: Sequence[str]) -> Unmarkable:
    if "ellipsis" in str(error):  # It calls on an earlier answer, which is still blank.
        return Unmarkable(BLANK)
    never_entered = error.__traceback__ is not None and error.__traceback__.tb_next is None
    if isinstance(error, TypeError) and never_entered:
        return wrong_form(messages.WRONG_ARGUMENTS, arguments=", ".join(names))
    text = f"{type(error).__name__}: {error}"[:200]
    return Unmarkable(not_yet(messages.RAISED, error=text))
