"""Mark a folder of submitted notebooks without running any of their code."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from course.errors import CourseError
from course.grading import crediting, pages, sheets
from course.grading.assignments import Assignment, Assignments
from course.grading.finding import find
from course.grading.marking import Row, listed, mark
from course.grading.roster import Roster
from course.grading.status import Status
from course.grading.summary import Tally, summarise
from course.language import worded
from course.writing import require_writable, write_results

__all__ = ["grade"]

_SHOWN = 5


def grade(
    folder: Path,
    out: Path,
    *,
    keys: Sequence[Path] = (),
    only: str | None = None,
    roster: Path | None = None,
    feedback: Path | None = None,
) -> None:
    """Write a row for each file to `out`, and the other sheets beside it. See docs/grading.md."""
    if not folder.exists():
        message = "There is no folder {folder}. Give the one that holds the submissions."
        raise CourseError(worded(message, folder=folder))
    # The suffix also keeps a submission from harm.
    if out.suffix.lower() != ".csv" or out.is_dir():
        message = "Cannot write grades to {out}. Give --out a file name ending in .csv."
        raise CourseError(worded(message, out=out))
    if roster and out.exists() and roster.exists() and out.samefile(roster):
        raise CourseError(worded("--out would replace the roster. Give it another name."))
    class_list = Roster.read(roster) if roster else None
    assignments = Assignments.of(keys, only)
    endings = ["summary.csv", "questions.csv", "gradebook.csv", "class.html"]
    summary, questions, gradebook, class_page = (f"{out.stem}-{ending}" for ending in endings)
    results = [
        out.with_name(name) for name in (out.name, summary, questions, gradebook, class_page)
    ]
    for path in [*results, *([feedback / "page.html"] if feedback else [])]:
        require_writable(path)

    own = [*results, *keys, *filter(None, [roster])]
    if feedback and feedback.resolve() != folder.resolve():
        own += feedback.glob("*.html")
    found = tqdm(
        find(folder, own),
        total=sum(1 for _ in find(folder, own)),
        unit="file",
        leave=False,
        disable=None,
    )
    rows = crediting.without_checkpoints([mark(each, assignments) for each in found])
    if all(Status.NOT_A_NOTEBOOK in row.statuses for row in rows):
        message = "{folder} holds no submitted notebook, so nothing was written."
        raise CourseError(worded(message, folder=folder))
    rows.sort(key=_order)
    crediting.flag_older_revisions(rows)
    if class_list:
        class_list.find_id_column({row.student for row in rows if row.student})
    group = crediting.credit(rows, class_list)
    assigned = _assigned(rows, assignments)
    missing = crediting.missing_work(group, assigned) if class_list else []
    tallies = summarise(group.works, assigned)

    lines = sorted(rows + missing, key=_order)
    files = {
        out.name: sheets.grades_sheet(lines),
        questions: sheets.questions_sheet(rows),
        summary: sheets.summary_sheet(tallies),
    }
    if class_list:
        columns = {each.name: _column(each, rows, group) for each in assigned}
        files[gradebook] = class_list.with_marks(columns)
    if feedback:
        files[class_page] = pages.class_page(group, assigned, tallies, lines)
        personal = pages.student_pages(group, assigned if class_list else [])
    write_results(out.parent, files)
    print(worded("Wrote {files}.", files=", ".join(str(out.with_name(name)) for name in files)))
    if feedback:
        write_results(
            feedback,
            personal,
            outdated="*.html" if feedback.resolve() != out.parent.resolve() else "",
        )
        print(worded("Students' pages in {folder}: {n}.", folder=feedback, n=len(personal)))
    _report(rows, missing, tallies)
    if class_list:
        _report_roster(class_list, group)


def _order(row: Row) -> tuple[object, ...]:
    place = row.assignment.order if row.assignment else ()
    return row.assignment is None, place, row.student, row.file


def _assigned(rows: list[Row], assignments: Assignments) -> list[Assignment]:
    """What the instructor named or someone worked on, and not every notebook of a whole folder."""
    begun = {row.assignment for row in rows if row.assignment and row.is_begun}
    return sorted({*begun, *assignments.named}, key=lambda assignment: assignment.order)


def _column(
    assignment: Assignment, rows: list[Row], group: crediting.Class
) -> tuple[int, dict[str, int]]:
    """The points that an assignment is out of, and the scores that count."""
    totals = [row.out_of for row in rows if row.assignment is assignment and row.out_of]
    counted = {name: student.counted.get(assignment) for name, student in group.students.items()}
    scores = {name: row.score or 0 for name, row in counted.items() if row}
    return max(totals, default=len(assignment.counted)), scores


def _report(rows: list[Row], missing: list[Row], tallies: list[Tally]) -> None:
    scored = sum(row.score is not None for row in rows)
    print(worded("Scored {scored} of {files} files.", scored=scored, files=len(rows)))
    if statuses := Counter(status for row in rows for status in set(row.statuses)):
        counts = ", ".join(f"{name} ({n})" for name, n in sorted(statuses.items()))
        print(worded("To look at: {statuses}", statuses=counts))
    for note in sorted({row.notes[-1] for row in rows if Status.KEY_MISSING in row.statuses})[
        :_SHOWN
    ]:
        print(f"  {sheets.as_text(note)}")
    for name in dict.fromkeys(row.notebook for row in missing):
        students = listed(row.student for row in missing if row.notebook == name)
        print(worded("Missing {notebook}: {students}", notebook=name, students=students))
    hardest = sorted((t for t in tallies if t.pass_rate < 1), key=lambda tally: tally.pass_rate)
    if hardest:
        print(worded("Lowest pass rates:"))
    for tally in hardest[:_SHOWN]:
        print(f"  {tally.question:7}{tally.pass_rate:4.0%}  {tally.commonest_slips}".rstrip())


def _report_roster(roster: Roster, group: crediting.Class) -> None:
    if roster.id_column is None:
        message = "No student's ID is in any column of {file}, so nobody is credited."
        print(worded(message, file=roster.file))
    elif not group.checked_senders:
        message = "The files' names match nothing in {file}, so the typed IDs were taken on trust."
        print(worded(message, file=roster.file))
