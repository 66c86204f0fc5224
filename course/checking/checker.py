"""The `check` that students call."""

import difflib
import html
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any

from IPython.display import display

from course.checking import keys, messages, reading, session
from course.checking.exercise import Exercise
from course.checking.kinds import Choice, Function
from course.checking.lineage import ancestry
from course.checking.paper import Paper, Quiz
from course.checking.record import MIME_TYPE, Record, Stamp
from course.checking.source import misread_id, tidy
from course.checking.students import MAX_ID_LENGTH, normalise_id
from course.checking.verdict import State, Unmarkable, Verdict, wrong_form
from course.language import translate, worded

# The text keeps the page's own colour, on a faint tint, so it reads on light and dark pages.
_LOOKS = {
    State.RIGHT: ("✓", "#009e73"),
    State.SAVED: ("●", "#0072b2"),
    State.NOT_YET: ("✗", "#d55e00"),
    State.NOT_SAVED: ("!", "#d55e00"),
    State.NOT_ATTEMPTED: ("○", "#888888"),
}
_LEFT = {
    State.NOT_YET: messages.LEFT_WRONG,
    State.NOT_SAVED: messages.LEFT_UNSAVED,
    State.NOT_ATTEMPTED: messages.LEFT_BLANK,
}


@dataclass(frozen=True, repr=False)
class Result:
    """A check's output: the verdict as text and HTML, and beside them the record.

    `clue` is what only this kernel can tell of a wrong answer, and the grader cannot.
    """

    verdict: Verdict
    record: Record
    clue: str = ""

    @property
    def _heading(self) -> str:
        return f"{self.record.question}: {translate(self.verdict.state.value)}"

    @property
    def _advice(self) -> str:
        if self.clue and self.verdict.message == messages.NO_DIAGNOSIS:
            return self.clue
        return f"{self.verdict.advice} {self.clue}".strip()

    def __repr__(self) -> str:
        return f"{self._heading} {self._advice}".strip()

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        symbol, colour = _LOOKS[self.verdict.state]
        box = (
            f'<div role="status" class="tex2jax_ignore mathjax_ignore" {self.record.to_attribute()}'
            ' style="padding:0.4em 0.8em;'
            f'border-left:4px solid {colour};background:{colour}22;overflow-wrap:anywhere">'
            f'<span aria-hidden="true">{symbol}</span> <strong>{html.escape(self._heading)}'
            f"</strong> {html.escape(self._advice)}</div>"
        )
        return {"text/html": box, MIME_TYPE: self.record.to_json()}


class Checker:
    """Checks one student's answers. The ID chooses their data, and may be left empty.

    The questions are the book's, unless `exercises` gives those of an instructor's quiz.

    >>> check = Checker("s1234")
    >>> check("7.1a", ...)
    7.1a: Not attempted. Replace each ... with your answer, run that cell, then run this one again.
    """

    def __init__(
        self, student_id: object = "", exercises: Quiz | Iterable[Exercise] | None = None
    ) -> None:
        self.student = normalise_id(student_id)
        self._session = session.current()
        # Without quotes, 24E1001 is infinity and 2024-123 is 1901.
        typed = misread_id([cell.code for cell in self._session.cells], self.student)
        if self.student and (
            typed or not (isinstance(student_id, str) or self.student.isdecimal())
        ):
            example = typed or "24E1001"
            raise ValueError(worded(messages.UNQUOTED_ID, value=self.student[:40], id=example))
        if len(self.student) > MAX_ID_LENGTH:
            raise ValueError(worded(messages.LONG_ID, limit=MAX_ID_LENGTH))
        self._session.students.add(self.student)
        self._quiz = Quiz.of(exercises) if isinstance(exercises, Iterable) else exercises
        self._judges = self._quiz is None or self._quiz.judges

    def __call__(self, question: str, answer: Any = ..., *more: Any) -> None:
        """Show the verdict on an answer, and save the answer in the cell's output."""
        result = self.result(question, (answer, *more) if more else answer)
        self._session.note(self.student, result.record.question, result.verdict.state)
        if result.verdict.state is State.NOT_YET and result.verdict.slip != "wrong form":
            result = replace(result, clue=self._clue(result, answer))
        display(result)

    def data(self, exercise: str) -> Any:
        """A fresh copy of this student's data for an exercise such as "2.3"."""
        paper = self._paper(exercise)
        name = _find(exercise, paper.exercises, messages.UNKNOWN_EXERCISE)
        data = paper.data(self.student, paper.exercises[name])
        if data is None:
            raise ValueError(worded(messages.NO_DATA, name=name))
        self._session.fetched_by[name] = self.student
        return data

    def total(self, chapter: int | None = None) -> None:
        """Show how many questions of a chapter or quiz are done, and name the others."""
        if chapter is None and self._quiz is None:
            raise ValueError(worded(messages.WHICH_CHAPTER))
        names = self._paper(chapter).questions
        states = {name: self._session.state(self.student, name) for name in names}
        done = sum(state in (State.RIGHT, State.SAVED) for state in states.values())
        summary = messages.TOTAL if self._judges else messages.SAVED_TOTAL
        print(worded(summary, right=done, total=len(names)))
        left = {label: [n for n in names if states[n] is state] for state, label in _LEFT.items()}
        unseen = [name for name in names if states[name] is None]
        hidden = [name for name in unseen if self._session.was_checked(self.student, name)]
        left[messages.LEFT_HIDDEN] = hidden
        left[messages.LEFT_UNCHECKED] = [name for name in unseen if name not in hidden]
        for label, found in left.items():
            if found:
                print(worded(label, names=", ".join(found)))
        if not self.student:
            print(translate(messages.NO_ID))

    def result(self, question: str, answer: Any) -> Result:
        """The verdict on an answer and its record, without showing them."""
        paper = self._paper(question)
        name = _find(question, paper.questions, messages.UNKNOWN_QUESTION)
        given = None
        try:
            given = paper.questions[name].questions[name].read(answer)
        except Unmarkable as problem:
            verdict = problem.verdict
        except Exception:  # An object of the student's may fail in any way as it is read.
            verdict = wrong_form(messages.WANT_NUMBERS, type=type(answer).__name__).verdict
        else:
            verdict = Verdict(State.SAVED)
            if self._judges:
                key = paper.key(self.student, name)
                verdict, given = key.judge(given), key.for_record(given)
        if not self._judges and verdict.state is State.NOT_YET:
            verdict = replace(verdict, state=State.NOT_SAVED)
        # A right answer counts whatever becomes of its code.
        code = () if verdict.state is State.RIGHT else ancestry(self._session.cells, name)
        attempted = verdict.state is not State.NOT_ATTEMPTED
        return Result(
            verdict, Record(self.student, name, given, attempted, code, self._stamp(name))
        )

    def _paper(self, name: object) -> Paper:
        return self._quiz or Paper(keys.exercises(keys.nearest_chapter(tidy(name))))

    def _stamp(self, question: str) -> Stamp | None:
        if self._quiz is None or not self._quiz.name:
            return None
        digest = self._quiz.digest(self.student, question)
        return Stamp(self._quiz.name, digest, self._quiz.seal, time.time())

    def _clue(self, result: Result, answer: Any) -> str:
        """Why an answer may be wrong although its working is right."""
        name, given = result.record.question, result.record.answer
        paper = self._paper(name)
        exercise = paper.questions[name]
        question = exercise.questions[name]
        if isinstance(question, Function) and not question.uses_data:
            outside = [] if result.verdict.slip else reading.outside_values(answer)
            return worded(messages.OUTSIDE_VALUE, names=", ".join(outside)) if outside else ""
        is_the_same_for_all = isinstance(question, Choice) and not callable(question.right)
        if given is None or is_the_same_for_all or not exercise.is_personal:
            return ""
        if self._session.fetched_by.get(exercise.name) != self.student:
            return worded(messages.NOT_FETCHED, name=exercise.name)
        if not result.verdict.slip and any(
            paper.key(other, name).judge(given).state is State.RIGHT
            for other in self._session.students - {self.student}
        ):
            return worded(messages.OTHER_DATA)
        return ""


def _find(typed: object, known: Collection[str], message: str) -> str:
    """The name as the key spells it."""
    name, names = tidy(typed), {tidy(each): each for each in known}
    if name not in names:
        nearest = max(names, key=lambda other: difflib.SequenceMatcher(None, name, other).ratio())
        raise ValueError(worded(message, name=name, nearest=names[nearest]))
    return names[name]
