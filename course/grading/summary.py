"""How the class did on each question."""

from collections import Counter
from dataclasses import dataclass

from course.checking.verdict import State, Verdict
from course.grading.assignments import Assignment
from course.grading.marking import Row


@dataclass(frozen=True)
class Tally:
    """How the class did on one question."""

    assignment: Assignment
    question: str
    verdicts: list[Verdict]

    def count(self, state: State) -> int:
        return sum(verdict.state is state for verdict in self.verdicts)

    @property
    def pass_rate(self) -> float:
        return self.count(State.RIGHT) / len(self.verdicts)

    @property
    def slips(self) -> list[tuple[Verdict, int]]:
        """The three commonest slips, each as a verdict that names it, with its count."""
        named = {verdict.slip: verdict for verdict in self.verdicts}
        counts = Counter(verdict.slip for verdict in self.verdicts if verdict.slip)
        return [(named[name], count) for name, count in counts.most_common(3)]

    @property
    def commonest_slips(self) -> str:
        return ", ".join(f"{verdict.slip} ({count})" for verdict, count in self.slips)


def summarise(works: list[Row], assignments: list[Assignment]) -> list[Tally]:
    """A tally for each question."""
    tallies = []
    for assignment in assignments:
        begun = [row for row in works if row.assignment is assignment]
        for name in assignment.counted:
            if verdicts := [row.verdicts[name] for row in begun if name in row.verdicts]:
                tallies.append(Tally(assignment, name, verdicts))
    return tallies
