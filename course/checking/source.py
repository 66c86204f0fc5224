"""What a notebook's code says of its student and its answers. It is read, and never run."""

import ast
import contextlib
import hashlib
import operator
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from course.checking.students import normalise_id
from course.paths import LANGUAGES

# A line that gives an ID: to STUDENT_ID, or in its place to Checker.
_ID_LINE = re.compile(
    r"^(?:STUDENT_ID *(?:: *\w+ *)?=|check *= *course\.Checker\((?!.{0,30}STUDENT_ID)).{1,300}",
    re.MULTILINE,
)
_ARITHMETIC: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_STATEMENT = re.compile(
    r"""
    ^[ \t]*check\(\s*(?:question[ ]*=[ ]*)?["'](?P<question>[^"'\n]{1,40})["']
      (?P<passed>[^)]{0,300})
    | ^def[ ]+(?P<function>\w+).*(?:\n(?:[ \t)].*|$))*+  # with its indented lines
    | \b(?P<bound>\w{1,80}+)[ ]*:=
    | (?:^(?:%time[ ])?|(?<=;))
      (?P<variables>(?:[\w, \t()\[\]*]{1,300}+(?::[^=\n;]{1,80}+|[-+/])?=(?!=))++)[^;\n]*
    """,
    re.MULTILINE | re.VERBOSE,
)
# Not `tokenize`: what it accepts varies with Python's version, and a student's and the grader's
# must find the same fingerprints.
_COMMENT_OR_TEXT = re.compile(
    r"""#.*|(?P<text>("{3}|'{3})(?s:\\.|(?!\2).)*+\2?|(["'])(?:\\(?s:.)|(?!\3).)*+\3?)"""
)
_TOKEN = re.compile(_COMMENT_OR_TEXT.pattern + r"|[()\[\]{}\n]")
_PLACEHOLDER = re.compile(r"(?:[=,]|return) *\.\.\. *(?:#|$)", re.MULTILINE)
_NOT_A_TARGET = re.compile(r"^\s*(?:if|elif|else|for|while|try)\b[^:]*:|:.*")  # Or an annotation.
_NAME = re.compile(r"\w+")


def tidy(name: object) -> str:
    """One spelling for the name of a question or exercise: "2.3a" for "２.３ (A)"."""
    text = unicodedata.normalize("NFKC", str(name)[:40]).lower()
    return re.sub(r"[ ()]", "", text)


def read_ids(cells: list[str]) -> list[str]:
    """Each ID that the code gives as a literal. An empty one gives way to one that is computed."""
    given = [(line, _literal_id(line)) for line in _ID_LINE.findall("\n".join(cells))]
    named = [id for line, id in given if line.startswith("STUDENT_ID")]
    ids = named if any(named) else [id for _, id in given]
    return [id for id in ids if id is not None and (id or None not in ids)]


def misread_id(cells: list[str], student: str | None) -> str:
    """The last ID as it was typed, if it lacks its quotes and Python has made `student` of it.

    `student` is None if no check has run, as when Checker has refused the ID.

    >>> misread_id(['STUDENT_ID = "s%d" % (2024-123)  # me'], "s1901")
    's2024-123'
    >>> misread_id(["STUDENT_ID = 1901"], "1901"), misread_id(["STUDENT_ID = 2024-123"], "s1")
    ('', '')
    """
    for line in _ID_LINE.findall("\n".join(cells))[-1:]:
        for part in ast.walk(_given_id(line)):
            with contextlib.suppress(Exception):  # It is not plain arithmetic.
                typed, read = ast.get_source_segment(line, part) or "", str(_work_out(part))
                made = read if student is None else student
                if typed[0].isdecimal() and read in made and normalise_id(typed) not in made:
                    return made.replace(read, typed, 1)
    return ""


def _given_id(line: str) -> ast.expr:
    """The expression for the ID. One that runs on to the next line is as unknown as a variable."""
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        match ast.parse(line.strip()).body[0]:
            case ast.Assign([ast.Name("check")], ast.Call(_, [id, *_])):
                return id
            case ast.Assign(value=id) | ast.AnnAssign(value=ast.expr() as id):
                return id
    return ast.Name("unknown")


def _literal_id(line: str) -> str | None:
    with contextlib.suppress(Exception):
        return normalise_id(ast.literal_eval(_given_id(line)))
    return None


def _work_out(node: Any) -> Any:
    """The value of arithmetic on numbers. The plus sign refuses text, which * could make huge."""
    if isinstance(node, ast.BinOp):
        return _ARITHMETIC[type(node.op)](_work_out(node.left), _work_out(node.right))
    return +ast.literal_eval(node)


def read_language(cells: list[str]) -> str:
    """The language that the code sets up."""
    codes = re.findall(r"""course\.setup\((?:language=)?["'](\w+)""", "\n".join(cells))
    return next((code for code in codes if code in LANGUAGES), "en")


def fingerprint(cell: str) -> str:
    """A short name for a cell's code. Comments and spacing do not change it; indenting does.

    >>> fingerprint("a=1") == fingerprint("a = 1  # sure\\n") != fingerprint("a = 2")
    True
    """
    lines = filter(str.strip, _COMMENT_OR_TEXT.sub(r"\g<text>", cell).splitlines())
    code = [(len(line) - len(line.lstrip()), "".join(line.split())) for line in lines]
    return hashlib.sha256(ascii(code).encode()).hexdigest()[:6]


def known_fingerprints(cell: str) -> set[str]:
    """What a record may call a cell. Release 1.1 took a # in a string for a comment too."""
    return set(map(fingerprint, {cell, re.sub("#.*", "", cell)}))


def defined(cell: str) -> set[str]:
    """The names that a cell assigns, or makes functions of."""
    return {name for match in _statements(cell) for name in _defined(match)}


@dataclass(frozen=True)
class Draft:
    """A check in the code: its question and cell, and the cells of the names it is passed."""

    question: str
    cell: int
    sources: frozenset[int]
    blank: bool


def read_drafts(cells: list[str]) -> list[Draft]:
    """Each check in the code cells, and whether its answer is still `...`.

    >>> read_drafts(["mean = 3.2\\nsd = ...", 'check("9.1b", sd)'])
    [Draft(question='9.1b', cell=1, sources=frozenset({0}), blank=True)]
    """
    statements = [
        (match, (position, bool(_PLACEHOLDER.search(match[0]))))
        for position, cell in enumerate(cells)
        for match in _statements(cell)
    ]
    # A name means its nearest definition above the check or, if cells were moved, its first.
    names = {name: place for match, place in reversed(statements) for name in _defined(match)}
    drafts = []
    for match, place in statements:
        names.update(dict.fromkeys(_defined(match), place))
        if match["question"]:
            question, passed = tidy(match["question"]), _passed(match)
            parts = [names[name] for name in passed if name in names] or [place]
            sources, blanks = zip(*parts, strict=True)
            drafts.append(Draft(question, place[0], frozenset(sources), any(blanks)))
    return drafts


def _statements(cell: str) -> Iterator[re.Match[str]]:
    """A cell's checks and definitions. A line inside brackets or quotes starts none."""
    depth = 0

    def joined(token: re.Match[str]) -> str:
        nonlocal depth
        text = token[0]
        depth += (text in "([{") - (text in ")]}")
        if text == "\n":
            return " " if depth > 0 else text
        return "" if text[0] == "#" else text.replace("\n", " ").replace(";", " ")

    code = _TOKEN.sub(joined, cell)
    return _STATEMENT.finditer(cell if depth else code)


def _defined(statement: re.Match[str]) -> list[str]:
    targets = statement["function"] or statement["bound"] or statement["variables"] or ""
    # Neither plot(x, color=...) nor x[i] = ... makes a variable.
    plain = takewhile(lambda target: not re.match(r"[^:]*?\w *[(\[]", target), targets.split("="))
    return [name for target in plain for name in _NAME.findall(_NOT_A_TARGET.sub("", target))]


def _passed(statement: re.Match[str]) -> list[str]:
    return [n for n in _NAME.findall(_COMMENT_OR_TEXT.sub("", statement["passed"])) if n != "check"]
