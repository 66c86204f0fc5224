"""Which cells an answer comes from. Their code is parsed, and never run.

A check asks it of the cells in the order that they ran, and the grader of those down the page.
"""

import ast
import dis
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from course.checking.reading import globals_read
from course.checking.source import defined, fingerprint, tidy

# IPython's own syntax: what comes before Python that it runs, and then whole lines.
_WRAPPER = re.compile(r"\A\s*%%.*|^([ \t]*)%time +", re.MULTILINE)
_MAGIC = re.compile(r"^([ \t]*(?:\w+ *= *)?)(?:[%!?].*|[\w.]+\?+ *$)", re.MULTILINE)
# The methods of lists, dicts, sets and arrays that change their object.
_IN_PLACE = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"}
_IN_PLACE |= {"update", "setdefault", "add", "discard", "fill"}
# The course's own names change no answer, though their cell may gain imports as the work goes on.
_GIVEN = {"check", "EXERCISES"}


class Cell(NamedTuple):
    """A cell's code, and the editor's id for the cell if it gives one."""

    code: str
    id: str = ""

    @property
    def name(self) -> str:
        return self.id or self.code


@dataclass
class _Effects:
    """What a cell does with names. `changes` are those whose earlier value lives on."""

    reads: set[str] = field(default_factory=set)
    sets: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    functions: dict[str, set[str]] = field(default_factory=dict)  # What each reads when called.
    checks: dict[str, set[str]] = field(default_factory=dict)  # What each question is passed.

    def with_calls(self, names: set[str]) -> set[str]:
        """These names, and all that is read by the cell's own functions among them."""
        while more := {n for name in names for n in self.functions.get(name, ())} - names:
            names = names | more
        return names


def ancestry(cells: Sequence[Cell], question: str) -> tuple[str, ...]:
    """The fingerprints of an answer's `lineage`, as its record saves them."""
    return tuple(sorted({fingerprint(cells[each].code) for each in lineage(cells, question)}))


def lineage(cells: Sequence[Cell], question: str) -> set[int]:
    """The positions of the last cell, which checks a question, and of those its answer needs.

    >>> code = ["n = 5", "other = 1", "mean = 20 / n", 'check("9.1a", mean)']
    >>> sorted(lineage([Cell(each) for each in code], "9.1a"))
    [0, 2, 3]
    """
    if not cells:
        return set()
    last = len(cells) - 1
    own = _effects(cells[last].code)
    # Each name, with the position of a cell that reads it.
    pending = {(last, name) for name in own.reads.union(own.checks.get(tidy(question), ()))}
    found, followed = {last}, set[tuple[int, str]]()
    # For a name and a cell's id, its last change. An earlier one is an old draft of that cell, and
    # cells that have no id cannot be told from drafts of one another.
    latest = {(name, cells[last].id): last for name in own.changes}
    while pending:
        followed.add(wanted := max(pending))
        reader, name = wanted
        for position in range(reader)[::-1] if name not in _GIVEN else ():
            code, id = cells[position]
            effects = _effects(code)
            is_change = name in effects.changes
            is_draft = is_change and latest.get((name, id), position) > position
            if is_draft or not (is_change or name in effects.sets):
                continue
            found.add(position)
            latest = {(each, id): position for each in effects.changes} | latest
            pending |= {(position, each) for each in effects.reads - {name}}
            pending |= {(reader, each) for each in effects.functions.get(name, ())}
            if not is_change:
                break
        pending -= followed
    return found


@lru_cache(maxsize=2000)
def _effects(cell: str) -> _Effects:
    python = _WRAPPER.sub(r"\1", cell)
    for code in (python, _MAGIC.sub(r"\1...", python)):
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            return _add_up(ast.parse(code).body)
    return _Effects(sets=defined(cell))  # It may be written for a later Python than the grader's.


def _add_up(statements: Iterable[ast.stmt]) -> _Effects:
    cell = _Effects()
    for statement in statements:
        code = compile(
            ast.Module([statement], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        )
        reads = set(globals_read(code))
        inputs = cell.with_calls(reads) - cell.sets
        cell.changes |= (reads - cell.sets).intersection(_changed(statement))
        match statement:
            case ast.Import() | ast.ImportFrom():
                continue
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(question), *_])):
                cell.checks.setdefault(tidy(question), set()).update(inputs)
            case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                cell.functions[name] = reads
                # A default is worked out once, as the function is made.
                cell.reads |= (reads - cell.sets).intersection(_in_defaults(statement))
            case _:
                cell.reads |= inputs
        cell.sets |= {s.argval for s in dis.get_instructions(code) if s.opname == "STORE_NAME"}
        cell.sets.update(*(n.names for n in ast.walk(statement) if isinstance(n, ast.Global)))
    cell.changes |= cell.sets & cell.reads  # As in x = round(x).
    return cell


def _in_defaults(function: ast.stmt) -> Iterator[str]:
    for node in ast.walk(function):
        if isinstance(node, ast.arguments):
            yield from (each.id for each in ast.walk(node) if isinstance(each, ast.Name))


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The names whose values are changed in place, as by table["x"] = 1 or found.append(1)."""
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(part, _, ast.Store() | ast.Del()) | ast.Attribute(
                part, _, ast.Store()
            ):
                pass
            case ast.Expr(ast.Call(ast.Attribute(part, method), _, options)) if (
                method in _IN_PLACE or any(option.arg == "inplace" for option in options)
            ):
                pass
            case _:
                continue
        while isinstance(part, ast.Subscript | ast.Attribute):
            part = part.value
        if isinstance(part, ast.Name):
            yield part.id
