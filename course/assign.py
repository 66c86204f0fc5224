"""`course assign`: make the students' handout from an instructor's quiz."""

import re
import tempfile
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode, from_dict, v4
from tqdm import tqdm

from course.checking.exercise import Exercise
from course.checking.packing import pack
from course.checking.paper import Quiz
from course.checking.record import Record
from course.checking.source import read_language
from course.checking.verdict import State
from course.errors import CourseError
from course.language import translate, worded
from course.notebooks.exercises import OPENING, blanked, framed
from course.notebooks.files import METADATA, tags
from course.notebooks.kernel import CellFailure, execute
from course.paths import ROOT
from course.quiz import beside, load_key, read_quiz
from course.writing import require_writable, write_results, write_whole

PRIVATE_OPENING = (
    "Put your student ID between the quotes below, and run every cell in order. Replace each "
    "`...` with your answer, unrounded or to the digits asked for, and run the check under it. "
    "The check saves your answer without saying whether it is right. The last one saved counts."
)
# The grader reads no notebook over 20 MB, and the student's figures need room too.
MAX_PACKED = 15_000_000


def assign(file: Path, out: Path, practice: bool = False) -> None:
    """Write the handout, once it has been tried blank and with the instructor's own answers."""
    notebook = read_quiz(file)
    if out.suffix != ".ipynb" or (out.exists() and out.samefile(file)):
        raise CourseError(worded("Give --out a new file name that ends in .ipynb."))
    require_writable(out)
    quiz = load_key(file, notebook)
    quiz.judges = practice
    with beside(file):
        packed = pack(quiz, _with_progress)
    if len(packed) > MAX_PACKED:
        raise CourseError(
            worded("The data are too large for a handout. Use fewer rows or columns.")
        )

    language = read_language([cell.source for cell in notebook.cells if cell.cell_type == "code"])
    worked = _with_data_for_key(notebook.cells, quiz.name, packed, language)
    # The key is loaded afresh, as it will be for grading.
    _require_right(file, load_key(file, notebook), _run(file, worked))
    cells = blanked(worked, language, with_notes=False)
    for cell in cells:
        cell.source = re.sub(r"(?m)^STUDENT_ID *[:=].*", 'STUDENT_ID = ""', cell.source)
        if "course.unpack(" in cell.source:
            cell.metadata = from_dict({"jupyter": {"source_hidden": True}, "cellView": "form"})
    cells = framed(cells, language, OPENING if practice else PRIVATE_OPENING, "check.total()")
    if given := [record.question for record in _run(file, cells) if record.attempted]:
        message = "The handout would show the answer to {names}. Tag the cell that holds it answer."
        raise CourseError(worded(message, names=", ".join(given)))

    handout = v4.new_notebook(cells=cells, metadata=from_dict(METADATA))
    write_results(out.parent, {out.name: (nbformat.writes(handout) + "\n").encode()})
    done = (
        "Wrote {out}. Questions: {count}. Hand that out, and keep {file} for `course grade --key`."
    )
    print(worded(done, out=out, count=len(quiz.questions), file=file))
    if practice:
        print(worded("Its checks judge, so the right answers can be dug out of it."))


def _with_progress(exercise: Exercise, versions: int) -> Iterable[int]:
    return tqdm(range(versions), desc=exercise.name, delay=2, leave=False, disable=None)


def _with_data_for_key(
    cells: list[NotebookNode], name: str, packed: str, language: str
) -> list[NotebookNode]:
    """The cells that students get, with their answers still in, and the data where the key was."""
    title = translate("The data for this notebook. Run this cell, and leave it as it is.", language)
    code = f"# @title {title}\nimport course\n\nEXERCISES = course.unpack({name!r}, {packed!r})"
    first = next(cell for cell in cells if cell.cell_type == "code" and "key" in tags(cell))
    return [
        v4.new_code_cell(code, id=cell.id) if cell is first else cell
        for cell in cells
        if cell is first or {"key", "solution"}.isdisjoint(tags(cell))
    ]


def _run(file: Path, cells: list[NotebookNode]) -> list[Record]:
    """What the checks save when the cells run as on a student's machine: in an empty folder."""
    notebook = v4.new_notebook(cells=deepcopy(cells))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            execute(notebook, Path(folder))
        except CellFailure as failure:
            message = worded(
                '{file}: the cell "{cell}" fails in the handout with {cause}\n'
                "Students have neither your files nor anything that the key defines or imports, "
                "and their answers begin as `...`. Give them data through check.data, and make the "
                "checker with course.Checker(STUDENT_ID, EXERCISES).",
                file=file,
                cell=failure.cell.source.strip().partition("\n")[0][:60],
                cause=failure.cause,
            )
            raise CourseError(message) from failure
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    records = (Record.from_output(output.get("data", {})) for output in outputs)
    return [record for record in records if record and record.quiz]


def _require_right(file: Path, quiz: Quiz, records: list[Record]) -> None:
    """Refuse a quiz whose own answers fail its key."""
    last = {record.question: record for record in records}
    faults = []
    for name in quiz.questions:
        if (record := last.get(name)) is None:
            faults.append(worded('{name}: no cell has check("{name}", ...).', name=name))
            continue
        with beside(file):
            key, digest = quiz.key(record.student, name), quiz.digest(record.student, name)
        if record.quiz and record.quiz.digest != digest:
            message = (
                "The data for {name} change from one run to the next. "
                "Draw only from the `random` that your data function is given."
            )
            raise CourseError(worded(message, name=name))
        with beside(file):
            if record.answer is not None and key.judge(record.answer).state is State.RIGHT:
                continue
        given = worded("blank or of the wrong form") if record.answer is None else record.answer
        message = "{name}: your answer is {given}, but the key gives {right}."
        faults.append(worded(message, name=name, given=given, right=key.rights[0]))
    if faults:
        heading = worded("The answers in {file} do not pass its key.", file=file)
        raise CourseError("\n".join([heading, *faults]))


def copy_example(out: Path) -> None:
    """Give the instructor a working quiz to change."""
    if out.suffix != ".ipynb" or out.exists():
        raise CourseError(worded("Give a new file name that ends in .ipynb."))
    write_whole(out, (ROOT / "examples" / "quiz.ipynb").read_bytes())
    print(worded("Wrote {out}. Open it in JupyterLab, and make it your own.", out=out))
