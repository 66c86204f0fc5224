"""The platform's class list: finding students on it, and handing it back with their marks."""

import csv
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path

from course.checking.students import normalise_id
from course.errors import CourseError
from course.grading.platforms import Sender
from course.language import worded

_BOM = "\ufeff"
_SHORTENED = re.compile(r"\d([.,]\d+)?e\+\d\d")  # How Excel saves a number of 12 digits or more.


@dataclass
class Roster:
    """The file's rows, untouched. A student is known by the normalised ID in their row."""

    file: Path
    rows: list[list[str]]
    delimiter: str
    has_bom: bool
    id_column: int | None = None

    @classmethod
    def read(cls, file: Path) -> "Roster":
        """Read a CSV file in UTF-8, divided by commas, semicolons or tabs."""
        if not file.is_file():
            raise CourseError(worded("There is no file {file}.", file=file))
        try:
            text = file.read_bytes().decode("utf-8")
            if "\0" in text:
                raise UnicodeError
        except UnicodeError:
            message = (
                "{file} is not a CSV file in UTF-8. It may be Shift_JIS (cp932), UTF-16 or a "
                'workbook. In your spreadsheet, save it as "CSV UTF-8".'
            )
            raise CourseError(worded(message, file=file)) from None
        tables = {}
        for delimiter in ",;\t":
            lines = io.StringIO(text.removeprefix(_BOM), newline="")
            try:
                tables[delimiter] = list(csv.reader(lines, delimiter=delimiter, strict=True))
            except csv.Error:
                continue  # Its quotes make no sense with this delimiter.
        delimiter = max(tables, key=lambda each: _regularity(tables[each]), default=",")
        rows = tables.get(delimiter, [])
        is_divided = _regularity(rows) > (0, 0) or len(tables) == 3
        if sum(map(any, rows)) < 2 or not is_divided:
            message = (
                "{file} needs a row of headings and a row for each student, with quotes paired."
            )
            raise CourseError(worded(message, file=file))
        return cls(file, rows, delimiter, text.startswith(_BOM))

    @cached_property
    def header(self) -> int:
        """The row of headings. A title above it fills few cells."""
        filled = [sum(bool(cell.strip()) for cell in row) for row in self.rows]
        return next((n for n, count in enumerate(filled) if count > max(filled) / 2), 0)

    @cached_property
    def _cells(self) -> dict[int, list[str]]:
        """The rows below the headings, by number, with their cells normalised like IDs."""
        width = max(map(len, self.rows))
        return {
            number: [_plain(cell) for cell in row] + [""] * (width - len(row))
            for number, row in enumerate(self.rows)
            if number > self.header and row != self.rows[self.header] and not _is_points(row)
        }

    def find_id_column(self, typed: Collection[str]) -> None:
        """Take as the IDs the column that holds most of those that students typed."""
        columns = list(zip(*self._cells.values(), strict=True))
        headings = [*self.rows[self.header], *[""] * len(columns)]
        ids = set(map(_loose, typed))
        found = [
            {_loose(cell): place for place, cell in enumerate(column) if _loose(cell) in ids}
            for column in columns
        ]
        most = max(map(len, found), default=0)
        best = [column for column, places in enumerate(found) if len(places) == most]
        for heading in (normalise_id(headings[column]) for column in best):
            if _loose(heading) in ids and re.search(r"\d", heading):
                raise CourseError(worded("{file} has no row of headings. Add one.", file=self.file))
        if any(len({found[c][each] for c in best if each in found[c]}) > 1 for each in ids):
            message = "{file}: the students' IDs fit each of the columns {names}. Keep only one."
            names = ", ".join(headings[column] for column in best)
            raise CourseError(worded(message, file=self.file, names=names))
        if most:
            self.id_column = max(best, key=lambda column: len(set(columns[column]) - {""}))
        elif short := next(filter(_SHORTENED.fullmatch, chain(*columns)), None):
            message = (
                "{file}: a spreadsheet has cut the IDs short, as in {cell}. Download the list "
                "again, and use it without saving it from a spreadsheet."
            )
            raise CourseError(worded(message, file=self.file, cell=short.upper()))

    @cached_property
    def students(self) -> dict[str, int]:
        """Each student's ID, with the number of their row."""
        students: dict[str, int] = {}
        for number, cells in self._cells.items():
            if self.id_column is None or not (student := cells[self.id_column]):
                continue
            if students.setdefault(student, number) != number:
                message = "{file} has the ID {id} twice, in rows {first} and {second}. Keep one."
                first, second = students[student] + 1, number + 1
                raise CourseError(
                    worded(message, file=self.file, id=student, first=first, second=second)
                )
        return students

    @cached_property
    def _index(self) -> Mapping[tuple[str, str], set[str]]:
        """The students by each kind of thing that may name them."""
        index = defaultdict(set)
        headings = [normalise_id(heading) for heading in self.rows[self.header]]
        for student, number in self.students.items():
            cells = self._cells[number]
            index["id", _loose(student)].add(student)
            for cell in filter(None, cells):
                index["cell", cell].add(student)
            for name in [*cells, *map("".join, pairwise(cells))]:
                index["name", _letters(name)].add(student)
            if "id" in headings:
                index["canvas", _loose(cells[headings.index("id")])].add(student)
        return dict(index)

    def _look_up(self, kind: str, text: str) -> set[str]:
        return self._index.get((kind, text), set()) if text else set()

    def find(self, typed: str, senders: Collection[str] = ()) -> str | None:
        """The student with this ID, whose leading zeros a spreadsheet may have dropped.

        A file's known sender may also have typed what is theirs alone in another column.
        """
        if typed in self.students:
            return typed
        others = self._look_up("cell", typed)
        found = self._look_up("id", _loose(typed)) or (others if others <= set(senders) else ())
        return next(iter(found)) if len(found) == 1 else None

    def sent_by(self, sender: Sender) -> set[str]:
        """The students whom a platform's name fits. Namesakes make it several."""
        who = normalise_id(sender.who)
        match sender.platform:
            case "Canvas":
                return self._look_up("canvas", _loose(who))
            case "Moodle":
                return self._look_up("name", _letters(who))
            case "Blackboard":
                names = [who[gap.end() :] for gap in re.finditer("_", who)]
            case _:
                names = who.split("@")
        return next(
            (found for name in names if len(found := self._look_up("cell", name)) == 1), set()
        )

    def named_in(self, file: str) -> set[str]:
        """The students whose IDs stand in a path. A short number there is a week or a year."""
        words = re.split(r"[/_\s.()@]", normalise_id(file))
        return {w for w in words if w in self.students and not (w.isdecimal() and len(w) < 5)}

    def with_marks(self, columns: Mapping[str, tuple[int, Mapping[str, int]]]) -> bytes:
        """The file with a column for each notebook, given its points and each student's score.

        A column that it already has, as Canvas's "name (id)" too, takes the new scores.
        """
        rows = [list(row) for row in self.rows]
        table = [row for row in rows[self.header :] if any(row)]
        width = max(map(len, table))
        for row in table:
            row += [""] * (width - len(row))
        for name, (points, scores) in columns.items():
            headings = [re.sub(r" \(\d+\)$", "", heading.strip()) for heading in table[0]]
            if name not in headings:
                headings.append(name)
                for row in table:
                    row.append(name if row is table[0] else "")
            column = headings.index(name)
            for row in filter(_is_points, table):
                row[column] = row[column] or str(points)
            for student, score in scores.items():
                rows[self.students[student]][column] = str(score)
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter).writerows(rows)
        return (_BOM * self.has_bom + text.getvalue()).encode()


def _regularity(rows: list[list[str]]) -> tuple[int, int]:
    """How well a delimiter divides a table: how many rows share a width, and that width."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _is_points(row: list[str]) -> bool:
    return "points possible" in map(normalise_id, row)


def _plain(cell: str) -> str:
    """A cell as an ID. Some lists write ="00101", so that a spreadsheet keeps the zeros."""
    return normalise_id(re.sub(r'^="(.*)"$', r"\1", cell))


def _loose(student: str) -> str:
    """An ID as it is after a spreadsheet, or pandas, has taken it for a number; with plain dashes.

    `normalise_id` must leave these long dashes alone, or saved work would get other data.
    """
    number = re.fullmatch(r"0*(\d+)(\.0+)?", student)
    return number[1] if number else re.sub("[―─]", "-", student)


def _letters(name: str) -> str:
    """A name without its order, accents or punctuation, on which platforms and lists differ."""
    return "".join(sorted(filter(str.isalnum, unicodedata.normalize("NFKD", name))))
