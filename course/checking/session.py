"""What has happened in this kernel. It outlives a `Checker`, since the first cell may be rerun."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from IPython.core.displaypub import CapturingDisplayPublisher
from IPython.core.getipython import get_ipython

from course.checking.lineage import Cell
from course.checking.verdict import State


@dataclass
class _Output:
    """What a check displayed, and the name of its cell."""

    cell: str
    student: str
    question: str
    state: State
    is_hidden: bool = False


@dataclass
class Session:
    """The cells in the order that they ran, and what the checks and data cells among them did."""

    cells: list[Cell] = field(default_factory=list)
    students: set[str] = field(default_factory=lambda: {""})
    fetched_by: dict[str, str] = field(default_factory=dict)  # exercise: ID
    shell: Any = None
    _outputs: list[_Output] = field(default_factory=list)
    _request: Any = None
    _deleted: set[str] = field(default_factory=set)
    _publisher: Any = None

    @property
    def _running(self) -> Cell:
        return self.cells[-1] if self.cells else Cell("")

    @property
    def _is_capturing(self) -> bool:
        return isinstance(getattr(self.shell, "display_pub", None), CapturingDisplayPublisher)

    def begin_cell(self, _: object = None) -> None:
        """Hear from IPython that code is about to run. A new request wipes its cell's output."""
        request = getattr(self.shell, "parent_header", None)
        if not request or request["header"] == self._request:  # %%capture runs a cell within one.
            return
        self._request, told = request["header"], request.get("metadata") or {}
        cell_id = told.get("cellId") or told.get("colab", {}).get("cell_id")
        cell = Cell(request["content"].get("code", ""), cell_id or "")
        self.cells.append(cell)
        # JupyterLab repeats the list throughout a Run All, even of cells that were put back.
        deleted = set(told.get("deletedCells") or ())
        wiped, self._deleted = {cell.name, *(deleted - self._deleted)}, deleted
        self._outputs = [output for output in self._outputs if output.cell not in wiped]
        self._listen_for_clearing()

    def _listen_for_clearing(self) -> None:
        """IPython has no event for `clear_output`, so it is heard on its way to the editor."""
        if self._publisher or self._is_capturing:
            return
        self._publisher = self.shell.display_pub
        clear = self._publisher.clear_output

        def clear_output(wait: bool = False) -> None:
            self._hide([output for output in self._outputs if output.cell == self._running.name])
            clear(wait)

        self._publisher.clear_output = clear_output

    def _hide(self, outputs: list[_Output]) -> None:
        """Note that these outputs of the running cell will not be saved."""
        if not self._running.id:  # Any other check of their questions may be this cell's old draft.
            asked = {output.question for output in outputs}
            outputs = [output for output in self._outputs if output.question in asked]
        for output in outputs:
            output.is_hidden = True

    def note(self, student: str, question: str, state: State) -> None:
        """Remember the outcome of a check in the running cell."""
        self._outputs.append(_Output(self._running.name, student, question, state))
        if self._is_capturing:
            self._hide(self._outputs[-1:])

    def state(self, student: str, question: str) -> State | None:
        """The best outcome that the notebook shows for a question; None if it shows none."""
        shown = {output.state for output in self._of(student, question) if not output.is_hidden}
        return next((state for state in State if state in shown), None)

    def was_checked(self, student: str, question: str) -> bool:
        """Whether a cell has checked a question, even if its output was captured or cleared."""
        return bool(self._of(student, question))

    def _of(self, student: str, question: str) -> list[_Output]:
        return [o for o in self._outputs if (o.student, o.question) == (student, question)]


@cache
def current() -> Session:
    """The kernel's session, which hears of each cell from now on."""
    session = Session(shell=get_ipython())
    if shell := session.shell:
        # Not `In`, which has each magic rewritten as Python.
        session.cells += map(Cell, shell.history_manager.input_hist_raw)
        session.begin_cell()
        shell.events.register("pre_run_cell", session.begin_cell)
    return session
