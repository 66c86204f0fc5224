"""Read what the grader needs from a notebook."""

import ast
import json
import re
from dataclasses import dataclass, field
from typing import Any

from course.checking.record import NewerFormat, Record
from course.checking.verdict import State
from course.grading.status import Status, Ungradable
from course.language import translate, worded
from course.notebooks.exercises import BLANK_WRITING
from course.paths import LANGUAGES

# Parsed JSON takes about 100 bytes for each list or object, so this bounds the memory.
MAX_CONTAINERS = 1_000_000
# The same for the search through the code. A chapter's solutions have about 10,000 characters.
MAX_CODE = 1_000_000
# And, far lower, for the code that is parsed to follow an answer from cell to cell.
MAX_PARSED = 50_000
# And for the written answers, which are kept until the whole class is marked.
MAX_WRITING = 50_000

_PACKED = re.compile(r"""course\.unpack\(\s*('[^'\\\n]*'|"[^"\\\n]*"|'[^'\n]*'),\s*['"][\w+/=]*""")


@dataclass(frozen=True)
class Check:
    """A record, the code cell that holds it, and whether it was shown as right."""

    record: Record
    cell: int
    shown_right: bool


@dataclass(frozen=True)
class Writing:
    """A written answer: its cell's id, the heading above it, and what the student wrote."""

    cell_id: str
    heading: str
    text: str


@dataclass
class Submission:
    """A notebook's code cells with their execution counts, its checks, and its written answers."""

    code: list[str]
    counts: list[int]
    quiz: str = ""
    checks: list[Check] = field(default_factory=list)
    writings: list[Writing] = field(default_factory=list)
    damaged_records: int = 0
    has_solutions: bool = False


def read_submission(content: bytes) -> Submission:
    """Parse a notebook, with its checks in the order that they ran. Raises Ungradable."""
    if content.count(b"[") + content.count(b"{") > MAX_CONTAINERS:
        note = worded("It has over {limit:,} lists and objects.", limit=MAX_CONTAINERS)
        raise Ungradable(Status.TOO_LARGE, note)
    try:
        return _read_cells(json.loads(content)["cells"])
    except NewerFormat:
        note = worded("A newer release of the course made it. Upgrade, and grade again.")
        raise Ungradable(Status.NEWER_FORMAT, note) from None
    except (ValueError, SyntaxError, RecursionError) as error:
        note = worded("It is not valid JSON: {cause}", cause=error)
        raise Ungradable(Status.DAMAGED, note) from None
    except (TypeError, KeyError, AttributeError):
        note = worded("It is JSON, but not laid out as a notebook.")
        raise Ungradable(Status.DAMAGED, note) from None


def _read_cells(cells: Any) -> Submission:
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    sources = ["".join(cell.get("source", "")) for cell in code]
    packed = next(filter(None, map(_PACKED.search, sources)), None)
    submission = Submission(
        code=[_PACKED.sub("", each) for each in sources],
        counts=[n if type(n := cell.get("execution_count")) is int else 0 for cell in code],
        quiz=ast.literal_eval(packed[1]) if packed else "",
        writings=read_writings(cells),
        has_solutions=any({"solution", "key"} & set(_tags(cell)) for cell in cells),
    )
    if sum(map(len, submission.code)) > MAX_CODE:
        note = worded("It has over {limit:,} characters of code.", limit=MAX_CODE)
        raise Ungradable(Status.TOO_LARGE, note)
    for position, cell in enumerate(code):
        for output in cell.get("outputs") or []:
            _read_output(output.get("data", {}), position, submission)
    # Execution counts start again with the kernel, so a quiz, where order matters, has a clock.
    submission.checks.sort(
        key=lambda c: (c.record.quiz.time if c.record.quiz else 0, submission.counts[c.cell])
    )
    return submission


def _tags(cell: Any) -> Any:
    return cell.get("metadata", {}).get("tags", [])


def _read_output(data: Any, position: int, submission: Submission) -> None:
    try:
        record = Record.from_output(data)
    except NewerFormat:
        raise
    except ValueError:
        submission.damaged_records += 1
        return
    if record:
        shown = "".join(data.get("text/plain", "")) + "".join(data.get("text/html", ""))
        words = (translate(State.RIGHT.value, language) for language in LANGUAGES)
        is_right = any(f"{record.question}: {word}" in shown for word in words)
        submission.checks.append(Check(record, position, is_right))


def read_writings(cells: Any) -> list[Writing]:
    """The text of each Markdown cell tagged `answer`, unless it is as it was handed out."""
    writings, heading, room = [], "", MAX_WRITING
    for cell in (cell for cell in cells if cell["cell_type"] == "markdown"):
        text = "".join(cell.get("source", ""))
        if "answer" not in _tags(cell):
            heading = [heading, *re.findall(r"(?m)^#{2,3} (.{1,200})", text)][-1]
            continue
        for language in LANGUAGES:
            text = text.replace(translate(BLANK_WRITING, language), "").strip()
        if text and room:
            cell_id = cell.get("id") or cell["metadata"].get("id", "")  # Colab keeps it there.
            writings.append(Writing(str(cell_id), heading, text[:room] + "…" * (len(text) > room)))
            room = max(0, room - len(text))
    return writings
