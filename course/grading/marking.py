"""Mark one submission, by judging its recorded answers against a key worked out afresh."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from course.checking import source
from course.checking.lineage import Cell, lineage
from course.checking.source import Draft, tidy
from course.checking.students import MAX_ID_LENGTH, normalise_id
from course.checking.verdict import BLANK, State, Verdict
from course.grading.assignments import Assignment, Assignments
from course.grading.finding import Found, is_notebook
from course.grading.status import Status, Ungradable
from course.grading.submission import MAX_PARSED, Check, Submission, Writing, read_submission
from course.language import worded


@dataclass(eq=False)
class Row:
    """One file's line in the grades. A file that cannot be marked has no verdicts and no score."""

    file: str
    student: str = ""
    assignment: Assignment | None = None
    out_of: int | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    statuses: list[Status] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    language: str = ""
    writings: list[Writing] = field(default_factory=list)
    saved_at: float = 0  # When the last answer to a private quiz was saved.
    has_total: bool = False  # Release 1.0's notebooks had no closing total.

    @property
    def score(self) -> int | None:
        return _count_right(self.verdicts) if self.verdicts else None

    @property
    def attempted(self) -> bool:
        return _attempted(self.verdicts)

    @property
    def is_begun(self) -> bool:
        """Whether a student has worked on it: it is neither blank nor the published solutions."""
        is_published = Status.SOLUTIONS in self.statuses and not self.student
        return bool(self.out_of) and Status.BLANK not in self.statuses and not is_published

    @property
    def notebook(self) -> str:
        return self.assignment.name if self.assignment else ""

    def flag(self, status: Status, note: str, **values: object) -> None:
        """Draw the instructor's attention to this file."""
        self.statuses.append(status)
        self.notes.append(worded(note, **values))


def mark(found: Found, assignments: Assignments) -> Row:
    """The row for a file, whatever is in it."""
    row = Row(found.name)
    try:
        content = found.read()
        # One that has only a notebook's name is reported as damaged.
        if not (is_notebook(content) or found.name.lower().endswith(".ipynb")):
            raise Ungradable(
                Status.NOT_A_NOTEBOOK, worded("Open it yourself, or ask for the .ipynb.")
            )
        _fill(row, read_submission(content), assignments)
    except Ungradable as problem:
        row.verdicts = {}
        row.statuses.append(problem.status)
        row.notes.append(str(problem))
    return row


def _fill(row: Row, submission: Submission, assignments: Assignments) -> None:
    student = _student(submission)
    row.student, row.language = student, source.read_language(submission.code)
    row.has_total = any("check.total(" in cell for cell in submission.code)
    if typed := source.misread_id(submission.code, student if submission.checks else None):
        row.student = normalise_id(typed)[:MAX_ID_LENGTH]
        row.flag(Status.UNQUOTED_ID, "Marked on the data for {id}, as Python read it.", id=student)
    if submission.damaged_records:
        row.flag(Status.DAMAGED_RECORD, "Unreadable records: {n}.", n=submission.damaged_records)
    works = _sort_out(row, submission, assignments)
    if not works:
        if not row.statuses:
            row.flag(Status.NO_CHECKS, "It has none of the course's checks.")
        return
    work, *others = works
    row.assignment = work.assignment
    if not work.expected:
        row.flag(Status.NOT_ASSIGNED, "It has none of the questions that were assigned.")
        return
    row.out_of, row.writings = len(work.expected), submission.writings
    is_untouched = all(draft.blank for draft in work.drafts if draft.question in work.tidied)
    if not work.checks and not (is_untouched and not row.statuses):
        if not row.statuses:
            row.flag(Status.OUTPUTS_CLEARED, "No check has output. Ask for it run and saved.")
        return

    # Release 1.0 handed out blank checks under the empty ID, so a blank is anyone's.
    attempts = [check.record for each in works for check in each.checks if check.record.attempted]
    if strangers := sorted({record.student for record in attempts} - {student}):
        ids = listed(f'"{stranger}"' for stranger in strangers)
        row.flag(Status.ID_CHANGED, "Checks that ran under the ID {ids} do not count.", ids=ids)
    elif not student:
        row.flag(Status.NO_ID, "Marked on the data for an empty ID.")
    if submission.has_solutions:
        row.flag(Status.SOLUTIONS, "It holds cells of the solutions or the key.")
    for each in works:
        each.keep_only(student)
    verdicts = work.verdicts()
    if strangers and not _attempted(verdicts):
        return
    _flag_unchecked(row, work, verdicts, submission)
    _flag_forged(row, work, verdicts)
    if _attempted(verdicts):
        row.verdicts, row.saved_at = verdicts, work.saved_at
    elif is_untouched:  # Else a 0 would hide unchecked work.
        row.verdicts = verdicts
        row.flag(Status.BLANK, "Every answer is blank.")
    for other in others:
        if _attempted(verdicts := other.verdicts()):
            score = f"{other.assignment.name}, {_count_right(verdicts)}/{len(verdicts)}"
            row.flag(Status.SEVERAL_CHAPTERS, "Not in the score: {score}.", score=score)


def _student(submission: Submission) -> str:
    """The ID in the code. The last attempt's ID decides if the code has several, or none."""
    declared = [student[:MAX_ID_LENGTH] for student in source.read_ids(submission.code)]
    records = sorted((check.record for check in submission.checks), key=lambda r: r.attempted)
    if records and (not declared or records[-1].student in declared):
        return records[-1].student
    return declared[-1] if declared else ""


@dataclass
class _Work:
    """The part of a notebook that belongs to one assignment."""

    assignment: Assignment
    checks: list[Check] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)

    @property
    def tidied(self) -> set[str]:
        return set(map(tidy, self.expected))

    @property
    def saved_at(self) -> float:
        records = (c.record for c in self.checks if not self.assignment.allows_retries(c.record))
        return max((record.quiz.time for record in records if record.quiz), default=0)

    def keep_only(self, student: str) -> None:
        """Drop the attempts that were checked under another ID."""
        self.checks = [
            c for c in self.checks if c.record.student == student or not c.record.attempted
        ]

    def candidates(self, name: str) -> list[Check]:
        """The attempts that may earn a question's mark, the latest first."""
        tries = [c for c in self.checks[::-1] if c.record.question == name and c.record.attempted]
        if all(self.assignment.allows_retries(check.record) for check in tries):
            return tries
        return [check for check in tries if check.record.answer is not None][:1] or tries[:1]

    def verdicts(self) -> dict[str, Verdict]:
        """Right if any candidate is, and otherwise the verdict on the latest."""
        verdicts = {}
        for name in self.expected:
            judged = [self.assignment.judge(c.record, c.shown_right) for c in self.candidates(name)]
            verdicts[name] = min(judged, key=lambda v: v.state is not State.RIGHT, default=BLANK)
        return verdicts


def _sort_out(row: Row, submission: Submission, assignments: Assignments) -> list[_Work]:
    """The file's assignments: first the one with the most attempts, or else the most questions."""
    quizzes = {check.record.quiz.name for check in submission.checks if check.record.quiz}
    if lacking := sorted((quizzes | {submission.quiz}) - {"", *assignments.quizzes}):
        note = worded("It answers a quiz. Add --key {name}.ipynb.", name=lacking[0][:MAX_ID_LENGTH])
        raise Ungradable(Status.KEY_MISSING, note)
    checks, drafts = defaultdict(list), defaultdict(list)
    unknown = set()
    for check in submission.checks:
        name, quiz = check.record.question, check.record.quiz
        if (
            owner := assignments.find(quiz.name if quiz else "", name)
        ) and name in owner.paper.questions:
            checks[owner].append(check)
        else:
            unknown.add(name)
    if unknown:
        row.flag(Status.UNKNOWN_QUESTION, "No key has {names}.", names=listed(sorted(unknown)))
    for draft in source.read_drafts(submission.code):
        if owner := assignments.find(submission.quiz, draft.question):
            drafts[owner].append(draft)

    works, sizes = [], Counter[Assignment]()
    for owner in {*checks, *drafts}:
        named = {check.record.question for check in checks[owner]}
        named |= {owner.spelling[draft.question] for draft in drafts[owner]}
        works.append(_Work(owner, checks[owner], drafts[owner], owner.expected(named)))
        sizes[owner] = len(named)

    def rank(work: _Work) -> tuple[object, ...]:
        attempted = {check.record.question for check in work.checks if check.record.attempted}
        owner = work.assignment
        return not work.expected, -len(attempted), -sizes[owner], owner.order

    return sorted(works, key=rank)


def _flag_unchecked(
    row: Row, work: _Work, verdicts: dict[str, Verdict], submission: Submission
) -> None:
    """Flag the questions whose mark might change if their checks were run now."""
    ran = {check.record.question for check in work.checks}
    blank = {d.question for d in work.drafts} - {d.question for d in work.drafts if not d.blank}
    if missing := [name for name in verdicts if name not in ran and tidy(name) not in blank]:
        row.flag(Status.CHECKS_MISSING, "No saved check for {names}.", names=listed(missing))
    stale = []
    prints = list(map(source.known_fingerprints, submission.code))
    for name, verdict in verdicts.items():
        drafts = {d.cell: d for d in work.drafts if d.question == tidy(name) and not d.blank}
        tries = {c.cell: c for c in work.checks if c.record.question == name and c.record.attempted}
        if verdict.state is State.RIGHT:
            tries = {n: c for n, c in tries.items() if not work.assignment.allows_retries(c.record)}
        elif name in ran and drafts.keys() - tries.keys():
            stale.append(name)
        if any(_has_changed(c, drafts.get(c.cell), prints, submission) for c in tries.values()):
            stale.append(name)
    if stale:
        note = "The code has an answer that its check has not seen: {names}."
        row.flag(Status.STALE, note, names=listed(dict.fromkeys(stale)))


def _has_changed(
    check: Check, draft: Draft | None, prints: list[set[str]], submission: Submission
) -> bool:
    """Whether the code of an answer is no longer what its check saw."""
    if not (seen := set(check.record.code)):
        # Release 1.0 saved no fingerprints, and execution counts can tell only within one sitting.
        counts = submission.counts
        return bool(draft and 0 < counts[check.cell] < max(counts[n] for n in draft.sources))
    if not seen <= set[str]().union(*prints):
        return True
    # Its cells are all still there, but one that it never saw may set one of their names anew.
    above = submission.code[: check.cell + 1]
    if sum(map(len, above)) > MAX_PARSED:
        return False
    known, anew = set[str](), set[int]()
    for position, cell in enumerate(above):
        if seen & prints[position]:
            known |= source.defined(cell)
        elif known and known & source.defined(cell):
            anew.add(position)
    return bool(anew and anew & lineage(list(map(Cell, above)), check.record.question))


def _flag_forged(row: Row, work: _Work, verdicts: dict[str, Verdict]) -> None:
    lost = {name for name, verdict in verdicts.items() if verdict.state is not State.RIGHT}
    if forged := lost & {check.record.question for check in work.checks if check.shown_right}:
        note = "Shown as right, but the saved answer is not: {names}."
        row.flag(Status.VERDICT_DIFFERS, note, names=listed(sorted(forged)))


def _attempted(verdicts: dict[str, Verdict]) -> bool:
    return any(verdict is not BLANK for verdict in verdicts.values())


def _count_right(verdicts: dict[str, Verdict]) -> int:
    return sum(verdict.state is State.RIGHT for verdict in verdicts.values())


def listed(names: Iterable[str]) -> str:
    """A list short enough for a note, even of names that a student made up."""
    every = [name[:MAX_ID_LENGTH] for name in names]
    return ", ".join(every[:8]) + (f", … (+{len(every) - 8})" if len(every) > 8 else "")
