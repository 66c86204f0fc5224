"""What can be the matter with a submission. docs/grading.md says what to do about each."""

from enum import StrEnum


class Status(StrEnum):
    """The words of the grades file's status column."""

    OK = "ok"

    # The file gets no score.
    UNREADABLE = "unreadable"
    TOO_LARGE = "too large"
    DAMAGED = "damaged file"
    NOT_A_NOTEBOOK = "not a notebook"
    NO_CHECKS = "not an exercise notebook"
    OUTPUTS_CLEARED = "outputs cleared"
    NEWER_FORMAT = "newer format"
    KEY_FAILED = "answer key failed"
    KEY_MISSING = "key not given"
    KEY_CHANGED = "key has other data"
    NOT_ASSIGNED = "not assigned"
    MISSING = "missing work"

    # The file is scored, but nobody is credited with it.
    NOT_ON_ROSTER = "not on roster"
    WRONG_SENDER = "ID is not the sender's"

    # The file is scored on the answers that can be used, if it has any.
    NO_ID = "missing ID"
    REPEATED_ID = "repeated ID"
    ID_CHANGED = "ID changed"
    CHECKS_MISSING = "checks not run"
    STALE = "checks out of date"
    DAMAGED_RECORD = "damaged record"
    UNKNOWN_QUESTION = "unknown question"
    VERDICT_DIFFERS = "verdict differs"
    UNQUOTED_ID = "ID without quotes"
    LATE = "late"
    BLANK = "nothing attempted"
    SOLUTIONS = "solutions notebook"
    SEVERAL_CHAPTERS = "several chapters"
    OLDER_REVISION = "older revision"
    CHECKPOINT = "checkpoint copy"


_WRONG_ID = "STUDENT_ID in your file is not your ID on the class list. Ask your instructor."
_RUN_AGAIN = "Some answers were not checked as they now stand. Restart, run all and save."

# What a student's own page says of a status.
FOR_STUDENTS = {
    Status.MISSING: "No notebook of yours was found. If you handed one in, ask your instructor.",
    Status.OUTPUTS_CLEARED: "Your notebook was saved without its outputs, which hold the answers.",
    Status.NO_ID: "STUDENT_ID in your file is empty.",
    Status.NOT_ON_ROSTER: _WRONG_ID,
    Status.WRONG_SENDER: _WRONG_ID,
    Status.UNQUOTED_ID: "STUDENT_ID needs quotes. Python read it as another number.",
    Status.ID_CHANGED: "Some checks ran under another ID than yours, and those do not count.",
    Status.REPEATED_ID: "Several files have your ID. At most one of them counts.",
    Status.CHECKS_MISSING: "Some checks have no saved output, and count as having no answer.",
    Status.STALE: _RUN_AGAIN,
    Status.LATE: "This was handed in late.",
}


class Ungradable(Exception):
    """A file cannot be marked. The message is the note for its row."""

    def __init__(self, status: Status, note: str) -> None:
        super().__init__(note)
        self.status = status
