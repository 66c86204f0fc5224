"""The feedback: a page for each student, and one of the whole class for the instructor."""

import hashlib
import json
import os
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from course.checking import messages
from course.checking.exercise import Exercise
from course.checking.verdict import State, Verdict
from course.grading.assignments import Assignment
from course.grading.crediting import Class, Student
from course.grading.marking import Row
from course.grading.sheets import status_of
from course.grading.status import FOR_STUDENTS, Status
from course.grading.summary import Tally
from course.language import chosen_language, speaking, translate, worded
from course.paths import BOOK

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals |= {"worded": worded, "State": State}

_SAFE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w[\w@.-]{0,49}")
# Advice to open a hint or run a cell is for someone at work, and names no slip.
_NOT_ADVICE = {messages.NO_DIAGNOSIS, messages.WRONG_CHOICE, messages.BLANK}


def _render(template: str, **values: Any) -> bytes:
    page = _TEMPLATES.get_template(template).render(language=chosen_language(), **values)
    return page.encode(errors="backslashreplace")


def student_pages(group: Class, required: list[Assignment]) -> dict[str, bytes]:
    """Each student's page, by its file name. It has no note or file name: they may name others."""
    pages = {}
    for name, student in group.students.items():
        languages = Counter(row.language for row in student.files if row.language)
        worked = {row.assignment for row in student.files if row.assignment and row.is_begun}
        if shown := sorted({*worked, *required}, key=lambda assignment: assignment.order):
            with speaking(max(languages, key=languages.__getitem__, default=chosen_language())):
                parts = [_part(student, assignment) for assignment in shown]
                pages[_file_name(name)] = _render("student.html", student=name, parts=parts)
    return pages


def _file_name(student: str) -> str:
    """A name that every system takes, and that no other ID gives.

    >>> _file_name("s24-0417"), _file_name("../a")
    ('s24-0417.html', '___a~61b4c98b.html')
    """
    if _SAFE_NAME.fullmatch(student):
        return os.fsdecode(f"{student}.html".encode())  # Even where the locale is ASCII.
    digest = hashlib.sha256(student.encode()).hexdigest()[:8]
    return f"{re.sub(r'[^-0-9a-z]', '_', student[:30])}~{digest}.html"


def _part(student: Student, assignment: Assignment) -> dict[str, Any]:
    """What a student's page says of one assignment."""
    row = student.counted.get(assignment)
    files = [row] if row else student.files_for(assignment)
    statuses = [status for each in files for status in each.statuses] if files else [Status.MISSING]
    notes = [translate(FOR_STUDENTS[s]) for s in dict.fromkeys(statuses) if s in FOR_STUDENTS]
    exercises = []
    owners, verdicts = assignment.paper.questions, row.verdicts if row else {}
    for exercise, names in groupby(verdicts, key=owners.__getitem__):
        own = {name: verdicts[name] for name in names}
        right = [name for name, verdict in own.items() if verdict.state is State.RIGHT]
        others = [(name, v.state, _advice(v)) for name, v in own.items() if name not in right]
        title = _exercise_titles(_notebook(assignment)).get(exercise.name, exercise.name)
        reread = _reread(assignment, exercise) if others else []
        exercises.append({"title": title, "right": right, "others": others, "reread": reread})
    return {"title": _title(assignment), "row": row, "notes": notes, "exercises": exercises}


def _advice(verdict: Verdict) -> str:
    if verdict.slip == "wrong form or error":
        return worded("The check could not read this answer, or your function stopped.")
    return "" if verdict.message in _NOT_ADVICE else verdict.advice


def _describe_slip(verdict: Verdict) -> str:
    letter = re.fullmatch(r"option (.)", verdict.slip)
    return f"{letter[1]}: {_advice(verdict)}" if letter else _advice(verdict) or verdict.slip


@cache
def _headings(language: str) -> dict[str, str]:
    """The book's headings by their numbers: "7" for a chapter, and "7.2" for a section."""
    headings: dict[str, str] = {}
    edition = BOOK / language if (BOOK / language).is_dir() else BOOK / "en"
    for file in sorted(edition.glob("[0-9]*.ipynb")):
        for text in _prose(file).values():
            for title, number in re.findall(r"(?m)^#{1,2} ((\d+(?:\.\d+)?)\b.*)", text):
                headings.setdefault(number, re.sub(r"[$\\`]", "", title))
    return headings


def _prose(file: Path) -> dict[str, str]:
    """A notebook's Markdown cells by id."""
    cells = enumerate(json.loads(file.read_bytes())["cells"])
    return {
        cell.get("id", f"cell-{position}"): "".join(cell["source"])
        for position, cell in cells
        if cell["cell_type"] == "markdown"
    }


def _notebook(assignment: Assignment) -> Path | None:
    """The notebook that sets an assignment, in the chosen language if there is one."""
    return (
        _translated(assignment.file, chosen_language()) if assignment.chapter else assignment.file
    )


@cache
def _translated(file: Path | None, language: str) -> Path | None:
    translated = file and BOOK / language / "solutions" / file.name
    return translated if translated and translated.exists() else file


@cache
def _exercise_titles(file: Path | None) -> dict[str, str]:
    """A notebook's headings, by the exercise that each names."""
    titles = re.findall(r"(?m)^#{2,3} (.*)", "\n".join(_prose(file).values()) if file else "")
    return {_exercise_in(title): re.sub(r"[$\\`]", "", title) for title in reversed(titles)}


def _exercise_in(heading: str) -> str:
    """The name in a heading such as "Exercise 7.1. Seeds" or "Q1. Cars"."""
    found = re.search(r"[A-Za-z]*\d+(?:\.\d+)?", heading)
    return found[0] if found else ""


def _title(assignment: Assignment) -> str:
    return _headings(chosen_language()).get(str(assignment.chapter), assignment.name)


def _reread(assignment: Assignment, exercise: Exercise) -> list[str]:
    """The headings of the sections that an exercise names, or else its own words or its chapter."""
    places = [place.strip() for place in exercise.reread.split(",")]
    headings = _headings(chosen_language())
    if all(place in headings for place in places):
        return [headings[place] for place in places]
    return [exercise.reread or _title(assignment)] if exercise.reread or assignment.chapter else []


def class_page(
    group: Class, assigned: list[Assignment], tallies: list[Tally], rows: list[Row]
) -> bytes:
    """The results as bars, the files to look at, and the written answers by question."""
    parts = []
    for assignment in assigned:
        works = [row for row in group.works if row.assignment is assignment]
        scores = Counter(row.score or 0 for row in works)
        out_of = max((row.out_of or 0 for row in works), default=0)
        questions = [
            (tally, [(count, _describe_slip(verdict)) for verdict, count in tally.slips])
            for tally in tallies
            if tally.assignment is assignment
        ]
        parts.append(
            {
                "title": _title(assignment),
                "students": len(works),
                "out_of": out_of,
                "median": statistics.median(scores.elements()) if works else 0,
                "histogram": [scores[score] for score in range(out_of + 1)],
                "questions": questions,
                "writings": list(_writings(assignment, rows)),
            }
        )
    quiet = {Status.BLANK, Status.NOT_ASSIGNED}
    flagged = [
        (r, status_of(r))
        for r in rows
        if r.statuses and (r.student or quiet.isdisjoint(r.statuses))
    ]
    return _render("class.html", parts=parts, flagged=flagged)


def _writings(assignment: Assignment, rows: list[Row]) -> Iterator[dict[str, Any]]:
    """Each written question in the notebook's order, with its prompt and everyone's answers."""
    file = _notebook(assignment)
    prose = _prose(file) if file else {}
    answers = defaultdict(list)
    for row in (row for row in rows if row.assignment is assignment):
        for writing in row.writings:
            # An editor that changes cells' ids still leaves the heading above the answer.
            is_known = writing.cell_id in prose
            answers[is_known, writing.cell_id if is_known else writing.heading].append(
                (row, writing.text)
            )

    owners = assignment.paper.questions
    left_out = set(assignment.paper.exercises) - {owners[name].name for name in assignment.counted}
    heading = prompt = ""
    for cell_id, text in prose.items():
        is_assigned = _exercise_in(heading) not in left_out
        if (own := answers.pop((True, cell_id), None)) and is_assigned:
            yield {"heading": heading, "prompt": prompt, "model": text, "answers": own}
        heading = [heading, *re.findall(r"(?m)^#{2,3} (.*)", text)][-1]
        prompt = re.sub(r"(?s)<details>.*?</details>|\*\*|(?m:^#+ [^\n]*)", "", text).strip()
    for (_, heading), own in answers.items():
        yield {"heading": heading, "prompt": "", "model": "", "answers": own}
