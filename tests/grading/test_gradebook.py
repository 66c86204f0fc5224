"""The class list handed back with marks, and the feedback. The layouts are the platforms' own."""

import csv
import io
import json
import re
from codecs import BOM_UTF8
from html.parser import HTMLParser
from pathlib import Path

import pytest

from course import Checker
from course.errors import CourseError
from course.grading import grade
from course.paths import BOOK

RIGHT = {"7.1c": "C", "7.2d": "B", "7.5d": "BD"}
ONLY = ",".join(RIGHT)
PEOPLE = [
    ("00101", "Ann", "O'Neil", "aoneil"),
    ("00102", "José", "de la Cruz", "j_cruz"),
    ("00103", "花子", "山田", "hyamada"),
    ("00104", "Dan", "Wu", "dwu"),
    ("00105", "Eve", "Wu", "ewu"),
]


def canvas():
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Essay (771)"],
        ["    Points Possible", "", "", "", "", "10.00"],
        *(
            [f"{p[2]}, {p[1]}", f"{9000 + n}", p[0], p[3], "A", "7.50"]
            for n, p in enumerate(PEOPLE)
        ),
    ]
    return rows, lambda n, k: f"{PEOPLE[n][2].lower()}_{9000 + n}_{500 + k}_07_likelihood.ipynb"


def moodle():
    rows = [
        ["First name", "Last name", "ID number", "Institution", "Email address"],
        *([p[1], p[2], p[0], "", f"{p[3]}@example.org"] for p in PEOPLE),
    ]
    return rows, lambda n, k: f"{' '.join(PEOPLE[n][1:3])}_{70 + n}_assignsubmission_file/{k}.ipynb"


def blackboard():
    rows = [
        ["Last Name", "First Name", "Username", "Student ID", "Essay [Total Pts: 10 Score] |31"],
        *([p[2], p[1], p[3], p[0], ""] for p in PEOPLE),
    ]
    return rows, lambda n, k: f"Week_7_{PEOPLE[n][3]}_attempt_2026-04-20-09-15-0{k}_work.ipynb"


def manaba():
    rows = [
        ["統計学"],
        [],
        ["ユーザID", "学籍番号", "氏名"],
        *([p[3], p[0], p[2] + p[1]] for p in PEOPLE),
    ]
    return rows, lambda n, k: f"{PEOPLE[n][0]}@{PEOPLE[n][3]}@{PEOPLE[n][2]}/{k}.ipynb"


def folders():
    return [["id"], *([p[0]] for p in PEOPLE)], lambda n, k: f"{PEOPLE[n][0]}/{k}.ipynb"


def work(student, right=3, language="en", words=""):
    """A notebook with so many of three answers right."""
    setup = f'STUDENT_ID = {student!r}\ncourse.setup("{language}")'
    answers = [(name, RIGHT[name] if n < right else "A") for n, name in enumerate(RIGHT)]
    outputs = [{"data": Checker(student).result(*each)._repr_mimebundle_()} for each in answers]
    cells = [
        {"cell_type": "code", "source": setup, "outputs": outputs},
        {"cell_type": "markdown", "source": "## Exercise 7.1. Seeds"},
        {"cell_type": "markdown", "source": words, "metadata": {"tags": ["answer"]}},
    ]
    return json.dumps({"cells": cells})


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run(files, roster)` grades them, and gives each file's status and the gradebook's rows."""
    monkeypatch.chdir(tmp_path)

    def graded(files, roster, delimiter=","):
        for name, content in files.items():
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            Path("in", name).write_text(content, encoding="utf-8")
        if roster is not None:
            Path("class.csv").write_bytes(roster)
        path = None if roster is None else Path("class.csv")
        grade(Path("in"), Path("g.csv"), only=ONLY, roster=path, feedback=Path("pages"))
        with Path("g.csv").open(encoding="utf-8-sig", newline="") as file:
            statuses = {
                row["file"] or row["student"]: row["status"] for row in csv.DictReader(file)
            }
        if roster is None:
            return statuses, None
        with Path("g-gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
            return statuses, list(csv.reader(file, delimiter=delimiter))

    return graded


def marks(gradebook):
    return [row[-1] for row in gradebook[-len(PEOPLE) :]]


@pytest.mark.parametrize("platform", [canvas, moodle, blackboard, manaba, folders])
def test_a_class_list_comes_back_unchanged_with_each_students_own_mark(run, platform):
    rows, name = platform()
    files = {
        name(0, 0): work("００１０１ ", 2),
        name(1, 0): work("00102", 3),
        name(1, 1): work("00102", 1),
        name(2, 0): work("00101", 3),  # A classmate's ID, who also handed work in.
        name(3, 0): work("00105", 3),  # The ID of one who did not.
    }
    statuses, gradebook = run(files, as_csv(rows))
    assert marks(gradebook) == ["2", "3", "", "", ""]
    assert [new[: len(old)] for old, new in zip(rows, gradebook, strict=True)] == rows
    assert [row[-1] for row in gradebook if row].count("07_likelihood") == 1
    wrong = "ID is not the sender's"
    expected = ["ok", "repeated ID", "repeated ID", wrong, wrong, "missing work"]
    assert statuses == dict(zip([*files, "00105"], expected, strict=True))


def test_canvas_gets_its_points_and_its_late_work_is_named(run):
    rows, name = canvas()
    files = {name(0, 0).replace("_9000", "_LATE_9000"): work("00101"), name(1, 0): work("j_cruz")}
    files |= {name(2, 0): work(""), name(3, 0): work("00999"), "gone_9999_1_a.ipynb": work("00105")}
    statuses, gradebook = run(files | {name(4, 0).replace("ipynb", "pdf"): "%PDF"}, as_csv(rows))
    assert [row[-1] for row in gradebook] == ["07_likelihood", "3", "3", "3", "", "", ""]
    expected = ["late", "ok", "missing ID", "not on roster", "ID is not the sender's"]
    assert [statuses[file] for file in files] == expected
    assert "No notebook, but see wu_9004" in Path("g.csv").read_text(encoding="utf-8")


def test_files_that_share_an_id_and_may_be_two_peoples_credit_nobody(run):
    rows, _ = folders()
    files = {"a.ipynb": work("00101", 1), "b.ipynb": work("00101", 3), "c.ipynb": work("00103", 0)}
    files |= {"d.ipynb": work("00102", 2), "d (1).ipynb": work("00102", 2)}
    files |= {"al_1_5_a.ipynb": work("00104"), "bo_2_6_a.ipynb": work("00104")}
    assert marks(run(files, as_csv(rows))[1]) == ["", "2", "0", "", ""]


@pytest.mark.parametrize(
    ("encoding", "dialect"),
    [
        ("utf-8-sig", {}),
        ("utf-8", {"delimiter": ";"}),
        ("utf-8", {"delimiter": ";", "quoting": csv.QUOTE_ALL}),
        ("utf-8-sig", {"delimiter": "\t", "lineterminator": "\n"}),
    ],
)
def test_a_roster_as_spreadsheets_save_it(run, encoding, dialect):
    rows, name = canvas()
    roster = as_csv(rows, encoding, **dialect)
    _, gradebook = run({name(2, 0): work("00103")}, roster, dialect.get("delimiter", ","))
    assert ([row[:-1] for row in gradebook], marks(gradebook)) == (rows, ["", "", "3", "", ""])
    assert Path("g-gradebook.csv").read_bytes().startswith(BOM_UTF8) == roster.startswith(BOM_UTF8)


def test_zeros_that_a_spreadsheet_dropped_still_match_unless_that_is_a_guess(run):
    files = {"a.ipynb": work("00101"), "b.ipynb": work("07")}
    _, gradebook = run(files, b"id\n101\n7\n007\n")
    assert gradebook[1:] == [["101", "3"], ["7", ""], ["007", ""]]
    assert run({}, b"id\n101.0\n")[1][1:] == [["101.0", "3"]]


@pytest.mark.parametrize("cell", [b'="00101"', b'"=""00101"""'])
def test_an_id_that_is_wrapped_to_keep_its_zeros_matches(run, cell):
    _, gradebook = run({"a.ipynb": work("00101")}, b"id,name\n" + cell + b",A\n")
    assert gradebook[1:] == [['="00101"', "A", "3"]]


@pytest.mark.parametrize("dash", "-－ー−―─")
def test_any_dash_of_a_japanese_keyboard_matches(run, dash):
    _, gradebook = run({"a.ipynb": work(f"24{dash}101")}, b"id,name\n24-101,A\n24-102,B\n")
    assert [row[-1] for row in gradebook[1:]] == ["3", ""]


def test_last_weeks_gradebook_serves_as_the_roster(run):
    rows, name = canvas()
    rows[0][-1] = "07_likelihood (88)"
    _, gradebook = run({name(0, 0): work("00101", 2)}, as_csv(rows))
    assert [row[5:] for row in gradebook[:4]] == [
        ["07_likelihood (88)"],
        ["10.00"],
        ["2"],
        ["7.50"],
    ]


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        (as_csv(manaba()[0][:4], "cp932"), "Shift_JIS.*CSV UTF-8"),
        (as_csv(folders()[0], "utf-16"), "UTF-16"),
        (b"", "needs a row of headings"),
        (b'name,id\n"Ann,00101\nJo,00102\n', "quotes paired"),
        (b"Ann,00101\nJo,00102\n", "no row of headings"),
        (b"name,id\nAnn,00101\nJo,00101\n", "00101 twice, in rows 2 and 3"),
        (b"name,id\nAnn,2.02401E+11\nJo,2.02401E+11\n", r"cut the IDs short, as in 2.02401E\+11"),
        (b"seat,id\n101,102\n102,101\n", "columns seat, id"),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused_by_its_cause(run, roster, cause):
    with pytest.raises(CourseError, match=cause):
        run({"a.ipynb": work("00101")}, roster)
    assert not Path("g.csv").exists()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.words = set(), []
        self.feed(re.sub(r"(?s)<style>.*?</style>", "", Path(path).read_text(encoding="utf-8")))
        self.text = " ".join(" ".join(self.words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.words.append(data)


def test_each_student_reads_their_own_marks_and_slips_and_nobody_elses(run):
    rows, name = canvas()
    files = {name(0, 0): work("00101", 0), name(3, 0): work("00101"), name(1, 0): work("00102")}
    run(files | {name(2, 0): work("00103", 0, "ja")}, as_csv(rows))
    pages = {path.stem: Page(path).text for path in Path("pages").glob("*.html")}
    assert sorted(pages) == [person[0] for person in PEOPLE]
    for student, text in pages.items():
        assert set(re.findall(r"\b00\d{3}\b|900\d", text)) == {student}
    assert re.search(r"0 / 3 Exercise 7\.1\. .* Not right 7\.1c — The likeli", pages["00101"])
    assert "Reread: 7." in pages["00101"]
    assert "3 / 3" in pages["00102"] and "Reread" not in pages["00102"]
    assert "No mark STUDENT_ID in your file is not your ID" in pages["00104"]
    assert "No mark No notebook of yours was found" in pages["00105"]
    assert "不正解 7.1c — 尤度はデータの確率である" in pages["00103"] or not (BOOK / "ja").is_dir()
    summary = Page("g-class.html").text
    assert "4 began it, and their median is 1.5 of 3" in summary
    assert "7.1c 50% 2 × A: The likelihood is a probability" in summary


def test_what_students_type_stays_text(run, tmp_path):
    words = '<script>alert(1)</script><img src=x> {{ 7 * 7 }} & "so"'
    typed = ["<img src=x>", "../../up", "con", "a/b", "a_b", "山" * 100]
    run({f"{n}.ipynb": work(each, words=words) for n, each in enumerate(typed)}, None)
    pages = list(tmp_path.rglob("*.html"))
    assert sorted(path.parent.name for path in pages) == sorted([tmp_path.name] + ["pages"] * 6)
    assert all(Page(path).tags.isdisjoint({"script", "img"}) for path in pages)
    assert Page("g-class.html").text.count(words) == len(typed)


def test_a_page_of_an_earlier_run_goes_unless_it_was_edited(run):
    run({f"{name}.ipynb": work(name) for name in ("s1", "s2", "s3")}, None)
    Path("pages/s2.html").write_text("Well done.", encoding="utf-8")
    for name in ("s1", "s2"):
        Path("in", f"{name}.ipynb").unlink()
    run({}, None)
    assert sorted(path.name for path in Path("pages").glob("*.html")) == ["s2.html", "s3.html"]


def test_solutions_in_a_students_folder_set_the_class_no_work(tmp_path):
    folder, roster = tmp_path / "in" / "00101", tmp_path / "class.csv"
    folder.mkdir(parents=True)
    (folder / "a.ipynb").write_text(work("00101"), encoding="utf-8")
    (folder / "b.ipynb").write_bytes(next(BOOK.glob("en/solutions/06_*.ipynb")).read_bytes())
    roster.write_bytes(b"id\n00101\n")
    grade(folder.parent, tmp_path / "g.csv", roster=roster, feedback=tmp_path / "pages")
    assert (tmp_path / "g-gradebook.csv").read_bytes().split() == [b"id,07_likelihood", b"00101,3"]
    assert "No mark" not in Page(tmp_path / "pages" / "00101.html").text


def test_no_id_that_a_student_types_stops_the_class_from_being_marked(run):
    rows, name = canvas()
    files = {name(0, 0): work("A"), name(1, 0): work("SIS User ID"), name(2, 0): work("00103")}
    assert marks(run(files, as_csv(rows))[1]) == ["", "", "3", "", ""]
