"""Whose work each file is, and which of a student's files counts. Nobody is credited by a guess."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from course.grading import platforms
from course.grading.assignments import Assignment
from course.grading.marking import Row, listed
from course.grading.roster import Roster
from course.grading.status import Status
from course.language import worded

_CHECKPOINT = re.compile(r"\.ipynb_checkpoints/|-checkpoint(?=\.ipynb$)", re.IGNORECASE)


def without_checkpoints(rows: list[Row]) -> list[Row]:
    """Drop Jupyter's checkpoint copies, except one that stands in for a student's own file."""
    kept = [row for row in rows if not _CHECKPOINT.search(row.file)]
    present = {label for row in kept for label in _labels(row)}
    with_marks = {label for row in kept if row.score for label in _labels(row)}
    for row in (row for row in rows if _CHECKPOINT.search(row.file)):
        # Outside Jupyter's own folder it was handed in, so only its own original stands for it.
        is_handed_in = ".ipynb_checkpoints/" not in row.file
        is_alone = _labels(row).isdisjoint(with_marks if row.score else present)
        if is_alone and (row.score or is_handed_in):
            row.flag(Status.CHECKPOINT, "No other file holds this work.")
            kept.append(row)
        elif is_handed_in and _CHECKPOINT.sub("", row.file) not in present:
            kept.append(row)
    return kept


def _labels(row: Row) -> set[object]:
    """What a checkpoint may share with its original: the file's name, or the ID and notebook."""
    name = _CHECKPOINT.sub("", row.file)
    return {name, (row.student, row.assignment)} if row.student else {name}


@dataclass
class Student:
    """The files that are a student's, and the one that counts for each assignment."""

    files: list[Row] = field(default_factory=list)
    counted: dict[Assignment, Row] = field(default_factory=dict)

    def files_for(self, assignment: Assignment | None) -> list[Row]:
        return [row for row in self.files if row.assignment is assignment]


@dataclass
class Class:
    """The students by ID, and one file for each piece of work that was begun, credited or not."""

    students: dict[str, Student]
    works: list[Row] = field(default_factory=list)
    checked_senders: bool = False


def credit(rows: list[Row], roster: Roster | None) -> Class:
    """Give each file to its student, and flag those that cannot be given."""
    senders = _senders(rows, roster) if roster else {}
    students = defaultdict(Student, {name: Student() for name in roster.students} if roster else {})
    groups: defaultdict[tuple[Assignment, str | Row], list[Row]] = defaultdict(list)
    for row in rows:
        if any(sender.late for sender in platforms.senders(row.file)):
            row.flag(Status.LATE, "The platform marks it as late.")
        owner = _owner(row, roster, senders.get(row)) if roster else row.student
        if not owner and len(senders.get(row, ())) == 1:
            students[min(senders[row])].files.append(row)
        elif owner:
            students[owner].files.append(row)
        if row.assignment:
            groups[row.assignment, owner or row].append(row)

    result = Class(dict(students), checked_senders=bool(senders))
    for (assignment, name), group in groups.items():
        scored = [row for row in group if row.attempted] or [row for row in group if row.verdicts]
        # Of a private quiz, the latest: else a file for each option would be sure of the mark.
        best = max(scored, key=lambda row: (row.saved_at, row.score), default=None)
        is_settled = _is_one_students(scored, senders)
        if len(group) > 1:
            _flag_repeats(group, best if is_settled else None)
        if best and best.is_begun:  # Any other says nothing of a question's difficulty.
            result.works.append(best)
        if best and is_settled and isinstance(name, str):
            students[name].counted[assignment] = best
    return result


def _senders(rows: list[Row], roster: Roster) -> dict[Row, set[str]]:
    """Who may have sent each file whose name tells. An empty set is someone not on the roster."""
    names = {row: platforms.senders(row.file) for row in rows}
    known = {sender: roster.sent_by(sender) for each in names.values() for sender in each}
    # A roster without the column that a platform names files by can confirm nobody.
    comparable = {sender.platform for sender, students in known.items() if students}
    found = {}
    for row, each in names.items():
        if fits := [known[sender] for sender in each if sender.platform in comparable]:
            found[row] = next(filter(None, fits), set())
        elif named := roster.named_in(row.file):
            found[row] = named
    return found


def _owner(row: Row, roster: Roster, senders: set[str] | None) -> str | None:
    if not row.student:
        return None
    owner = roster.find(row.student, senders or ())
    if owner is None:
        row.flag(Status.NOT_ON_ROSTER, "Nobody is credited with it.")
    elif senders is not None and owner not in senders:
        sender = listed(sorted(senders)) or worded("someone who is not on the roster")
        note = "Its name says that {sender} sent it. Nobody is credited."
        row.flag(Status.WRONG_SENDER, note, sender=sender)
        return None
    return owner


def _is_one_students(files: list[Row], confirmed: dict[Row, set[str]]) -> bool:
    """Whether files with one ID are known to come from one person, or else hold the same marks."""
    if len(files) < 2 or all(len(confirmed.get(row, ())) == 1 for row in files):
        return True
    names = {tuple((s.who, s.serial) for s in platforms.senders(row.file)) for row in files}
    if len(names - {()}) > 1:
        return False
    return () not in names or all(row.verdicts == files[0].verdicts for row in files)


def _flag_repeats(group: list[Row], counted: Row | None) -> None:
    for row in group:
        if counted:
            note, other = "{n} files share it; {file} counts.", counted
        else:
            note = "{n} files share it, such as {file}. None is credited until you leave only one."
            other = group[1] if row is group[0] else group[0]
        row.flag(Status.REPEATED_ID, note, n=len(group), file=other.file)


def flag_older_revisions(rows: list[Row]) -> None:
    """Flag a file that is out of less than it might be, unless the whole class's are that old."""
    most: defaultdict[Assignment | None, int] = defaultdict(int)
    for row in rows:
        most[row.assignment] = max(most[row.assignment], row.out_of or 0)
    for row in rows:
        if row.assignment and row.verdicts:
            lacking = [name for name in row.assignment.counted if name not in row.verdicts]
            if lacking and (row.has_total or len(row.verdicts) < most[row.assignment]):
                note = "Not in the file, so not in out_of: {names}."
                row.flag(Status.OLDER_REVISION, note, names=listed(lacking))


def missing_work(group: Class, assignments: list[Assignment]) -> list[Row]:
    """A row for each assignment that a student has no notebook for."""
    rows = []
    for name, student in group.students.items():
        for assignment in assignments:
            if not student.files_for(assignment):
                rows.append(row := Row("", name, assignment))
                if others := [each.file for each in student.files_for(None)]:
                    row.flag(Status.MISSING, "No notebook, but see {files}.", files=listed(others))
                else:
                    row.flag(Status.MISSING, "Nothing was handed in.")
    return rows
