"""An instructor's own quiz: its handout, what that gives away, and its marks."""

import base64
import csv
import json
import lzma
import re
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace

import nbformat
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from nbformat import v4

import course
from course import cli
from course.assign import assign
from course.checking import Choice, Count, Exercise, Number, portable
from course.checking.lineage import Cell
from course.checking.packing import pack
from course.checking.paper import Quiz
from course.checking.verdict import State
from course.errors import CourseError
from course.grading import grade
from course.quiz import beside, load_key, read_quiz
from tests.grading.test_in_a_kernel import sitting


def cell_with(notebook, cell_id):
    return next(cell for cell in notebook.cells if cell.id == cell_id)


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    """The example, moved onto a CSV file of the instructor's and filled with secrets."""
    folder = tmp_path_factory.mktemp("小 テスト")
    file = folder / "第1回.ipynb"
    assert cli.main(["example", str(file)]) == 0
    speed = np.arange(5, 45)
    table = pd.DataFrame({"speed": speed, "distance": speed**2 // 9 + speed % 7, "SECRET": 1})
    table.to_csv(folder / "mine.csv", index=False)
    notebook = nbformat.read(file, 4)
    key = cell_with(notebook, "key")
    key.source = key.source.replace('data_path("cars.csv")', '"mine.csv", usecols=[0, 1]')
    key.source += "\nSECRET = 1"
    answer = cell_with(notebook, "q2-answer")
    answer.source = "# SECRET\n" + answer.source.replace("):\n", '):\n    """SECRET"""\n')
    answer.metadata.tags = ["Answers "]
    setup = cell_with(notebook, "setup")
    setup.source = "%precision 3\n" + setup.source.replace('ID = ""', 'ID = "SECRET"')
    notebook.metadata.widgets = {"SECRET": 1}
    nbformat.write(notebook, file)
    assign(file, folder / "handout.ipynb")
    handout = nbformat.read(folder / "handout.ipynb", 4)
    return SimpleNamespace(file=file, notebook=notebook, handout=handout, table=table)


def checker(handout, student):
    names = {}
    exec(cell_with(handout, "key").source, names)
    return course.Checker(student, names["EXERCISES"])


def practice_copy(quiz):
    key = load_key(quiz.file, read_quiz(quiz.file))
    key.versions = {"Q1": 500}
    with beside(quiz.file):
        return course.unpack(key.name, pack(key))


def saved(check, *answers):
    """A notebook with these checks, run in this order and laid out in the other."""
    cells = [v4.new_code_cell(f"STUDENT_ID = {check.student!r}")]
    for name, answer in answers:
        data = check.result(name, answer)._repr_mimebundle_()
        cells.insert(1, v4.new_code_cell(outputs=[v4.new_output("display_data", data)]))
    return v4.new_notebook(cells=cells)


@pytest.fixture
def graded(tmp_path, quiz):
    def run(files, **options):
        (tmp_path / "in").mkdir(exist_ok=True)
        for name, notebook in files.items():
            nbformat.write(notebook, tmp_path / "in" / f"{name}.ipynb")
        grade(tmp_path / "in", tmp_path / "grades.csv", **({"keys": [quiz.file]} | options))
        with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["file"].removesuffix(".ipynb"): row for row in csv.DictReader(file)}

    return run


def test_the_handout_holds_nothing_of_the_key_or_the_answers(quiz):
    text = nbformat.writes(quiz.handout)
    packed = re.search(r"'([\w+/=]{200,})'", cell_with(quiz.handout, "key").source)[1]
    inside = lzma.decompress(base64.b64decode(packed)).decode()
    for secret in (
        "SECRET",
        "polyfit",
        "thirty_cars",
        "mine.csv",
        "in feet.",
        "that slow",
        "lambda",
    ):
        assert secret not in text.replace(packed, "").replace("stop, in feet.", "") + inside
    exercises = json.loads(inside)["exercises"]
    assert all(keys == {} for each in exercises.values() for _, keys in each["versions"])
    assert exercises["Q2"]["forms"]["Q2b"] == {"options": "ABC", "several": False, "why": {}}
    assert cell_with(quiz.handout, "how-to-answer").source.endswith("The last one saved counts.")
    kept = [cell.id for cell in quiz.notebook.cells if cell.id != "for-the-instructor"]
    assert [cell.id for cell in quiz.handout.cells if cell.id in kept] == kept


def test_a_private_check_says_the_same_of_right_and_wrong(quiz):
    check = checker(quiz.handout, "s1")
    assert {repr(check.result("q2 (B)", letter)) for letter in "ABC"} == {"Q2b: Saved."}
    assert {repr(check.result("Q1a", n * [1.0])) for n in (1, 2, 3)} == {"Q1a: Saved."}
    assert repr(check.result("Q2b", "Z")).startswith("Q2b: Not saved. Give one of the letters")


def test_marks_agree_with_an_independent_calculation_on_each_students_own_data(quiz, graded):
    files, slopes = {}, set()
    for number in range(8):
        check = checker(quiz.handout, f"s{number}")
        cars = check.data("Q1")
        assert len(cars.merge(quiz.table)) == 30
        slope = cars.cov().iloc[0, 1] / cars["speed"].var()
        intercept = cars["distance"].mean() - slope * cars["speed"].mean()
        slopes.add(slope)
        answers = [
            ("Q1a", [slope, intercept]),
            ("Q1b", (slope * 21 + intercept) * (0.3048 if number & 1 else 1)),
            ("Q2a", lambda y, p, n=number: sum((y - p) ** (2 if n & 2 else 4))),
            ("Q2b", "C" if number & 4 else "A"),
        ]
        files[str(number)] = saved(check, *answers)
    rows = graded(files)
    assert len(slopes) == 8
    assert {(r["notebook"], r["out_of"], r["status"]) for r in rows.values()} == {
        ("第1回", "4", "ok")
    }
    assert [int(rows[str(n)]["score"]) for n in range(8)] == [1 + n.bit_count() for n in range(8)]
    assert [row["out_of"] for row in graded({}, only="第1回:Q2").values()] == ["2"] * 8


def test_only_the_last_answer_counts_unless_the_checks_judged(quiz, graded):
    tries = [("Q2b", letter) for letter in "BCAZ"]
    forged = saved(checker(quiz.handout, "s4"), *tries)
    forged = nbformat.reads(nbformat.writes(forged).replace('"seal": ""', '"seal": "1"'), 4)
    practice = course.Checker("s3", practice_copy(quiz))
    rows = graded(
        {
            "wrong last": saved(checker(quiz.handout, "s1"), *tries),
            "right last": saved(checker(quiz.handout, "s2"), *tries[:2], tries[3]),
            "practice": saved(practice, *tries),
            "forged": forged,
        }
    )
    scores = {name: row["score"] for name, row in rows.items()}
    assert scores == {"wrong last": "0", "right last": "1", "practice": "1", "forged": "0"}

    cars = practice.data("Q1")
    assert cars.equals(checker(quiz.handout, "s3").data("Q1"))
    feet = np.polyval(np.polyfit(cars["speed"], cars["distance"], 1), 21)
    assert "This is in feet" in repr(practice.result("Q1b", feet))
    assert practice.result("Q1b", 0.3048 * feet).verdict.state is State.RIGHT
    assert "squared before" in repr(practice.result("Q2b", "B"))


def test_of_several_files_the_latest_counts_and_not_the_best(quiz, graded):
    check = checker(quiz.handout, "s1")
    files = {f"ann_7_{n}_quiz": saved(check, ("Q2b", letter)) for n, letter in enumerate("BCA")}
    assert "ann_7_2_quiz.ipynb counts" in graded(files)["ann_7_0_quiz"]["note"]


def test_a_quiz_is_not_marked_without_its_key_or_on_other_data(quiz, graded, tmp_path):
    work = {"a": saved(checker(quiz.handout, "s1"), ("Q1b", 1)), "blank": quiz.handout}
    assert {row["status"] for row in graded(work, keys=[]).values()} == {"key not given"}
    assert graded(work)["blank"]["status"] == "missing ID; nothing attempted"
    nbformat.write(quiz.notebook, tmp_path / quiz.file.name)
    (quiz.table + 1).to_csv(tmp_path / "mine.csv", index=False)
    row = graded({}, keys=[tmp_path / quiz.file.name])["a"]
    assert (row["score"], row["status"]) == ("", "key has other data")


def test_a_private_answer_that_was_changed_after_saving_is_flagged_even_if_right(quiz, graded):
    handout, check = deepcopy(quiz.handout), checker(quiz.handout, "s1")
    answer, checks = cell_with(handout, "q2-answer"), cell_with(handout, "q2-checks")
    cell_with(handout, "setup").source = 'STUDENT_ID = "s1"'
    answer.source = 'change = "C"'
    check._session = type(check._session)([Cell(answer.source), Cell(checks.source)])
    checks.outputs = saved(check, ("Q2b", "C")).cells[1].outputs
    assert graded({"a": handout}, only="Q2b")["a"]["status"] == "ok"
    answer.source = 'change = "A"'
    assert graded({"a": handout}, only="Q2b")["a"]["status"] == "checks out of date"


SMALL = {
    "key": "from course.checking import *\n"
    "EXERCISES = [Exercise('1', a=Number(lambda _: 2.5, digits=2), b=Choice('B'), c=Choice('A'))]",
    "setup": "import course\nSTUDENT_ID = ''\ncheck = course.Checker(STUDENT_ID, EXERCISES)",
    "answer": "a, b, c = 2.5, 'B', 'A'",
    "checks": "check('1a', a)\ncheck('1b', b)\ncheck('1c', c)",
}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"answer": "a, b = 2.6, 'B'", "checks": "check('1a', a)\ncheck('1b', b)"},
            r"key\.\n1a: your answer is \[2.6\], but the key gives \[2.5\]\.\n1c: no cell has",
        ),
        ({"checks": SMALL["checks"].replace(" b)", " 'B')")}, "would show the answer to 1b\\."),
        ({"answer": "open('quiz.ipynb')"}, "FileNotFoundError.*\nStudents have neither"),
        ({"answer": "import os\nos._exit(1)"}, '"import os" fails .* killed the kernel'),
        ({"key": "EXERCISES = [np.nan]"}, "NameError.*\nThe cells tagged key run alone"),
        ({"key": SMALL["key"].replace("2.5", "float('nan')")}, "1a is None or nan"),
        ({"key": SMALL["key"] + " * 2"}, "the same name"),
        ({"key": SMALL["key"].replace("a=", "shared=lambda: {1}, a=")}, "type set"),
        (
            {
                "key": "import time\nNOW = time.time() % 1\n"
                + SMALL["key"].replace("a=", "shared=lambda: NOW, a=")
            },
            "data for 1a change from one run to the next",
        ),
        ({"key": None}, "no code cell tagged key"),
    ],
)
def test_a_faulty_quiz_is_refused_and_no_handout_is_written(tmp_path, changes, cause):
    sources = {name: code for name, code in (SMALL | changes).items() if code}
    cells = [v4.new_code_cell(code, metadata={"tags": [name]}) for name, code in sources.items()]
    nbformat.write(v4.new_notebook(cells=cells), tmp_path / "quiz.ipynb")
    with pytest.raises(CourseError, match=cause):
        assign(tmp_path / "quiz.ipynb", tmp_path / "handout.ipynb")
    assert [path.name for path in tmp_path.iterdir()] == ["quiz.ipynb"]


def test_a_helper_written_in_a_handouts_first_cell_is_no_change(quiz, graded):
    handout = deepcopy(quiz.handout)
    setup = cell_with(handout, "setup")
    setup.source = setup.source.replace('ID = ""', 'ID = "s1"') + "\nmine = str.upper"
    cell_with(handout, "q2-answer").source = 'rss = ...\nchange = mine("c")'
    with sitting(handout) as run:
        for name in ("key", "setup", "q2-answer", "q2-checks"):
            run(name)
    assert graded({"a": handout}, only="Q2b")["a"]["status"] == "ok"


def test_the_quiz_itself_is_never_written_over(quiz):
    before = quiz.file.read_bytes()
    assert cli.main(["assign", str(quiz.file), "--out", str(quiz.file)]) == 1
    assert cli.main(["example", str(quiz.file)]) == 1
    assert quiz.file.read_bytes() == before


def test_the_instructor_sees_the_data_and_verdicts_that_a_practice_handout_gives():
    exercises = [
        Exercise("1", data=lambda r: r.normal(size=900), a=Number(np.mean, decimals=3)),
        Exercise("2", data=lambda r: r.randint(9), a=Count(int), b=Choice(lambda n: "AB"[n % 2])),
    ]
    quiz = Quiz.of(exercises)
    quiz.seal = "practice"
    own, handed_out = (
        course.Checker("s1", exercises),
        course.Checker("s1", course.unpack("q", pack(quiz))),
    )
    assert np.array_equal(own.data("1"), handed_out.data("1"))
    for name, answer in [
        ("1a", own.data("1").mean()),
        ("1a", 7),
        ("2a", 0.5),
        ("2b", "A"),
        ("2b", "B"),
    ]:
        assert own.result(name, answer).verdict == handed_out.result(name, answer).verdict


def carried(data):
    return portable.decode(json.loads(json.dumps(portable.encode(data))))


@given(
    arrays.arrays(
        st.sampled_from([float, int, bool, "f4", "u1", "U3"]), arrays.array_shapes(min_side=0)
    )
)
def test_an_array_travels_exactly(array):
    np.testing.assert_array_equal(carried(array), array, strict=True)


def test_a_table_travels_exactly():
    table = pd.DataFrame(
        {
            "x": [0.1, np.nan, -np.inf],
            "名前": ["007", None, "é"],
            "n": pd.array([1, None, 3], dtype="Int64"),
            "day": pd.to_datetime(["2024-01-02", None, "2024-03-04"]),
            "size": pd.Categorical(["big", "small", None], ["small", "big"], ordered=True),
            5: [True, False, True],
        }
    )
    for each in (table, table.iloc[[2, 0]], table.set_index(["名前", 5]).iloc[[0, 2]]):
        pd.testing.assert_frame_equal(carried(each), each, check_column_type=False)
    pd.testing.assert_series_equal(carried(table["x"]), table["x"])


RELEASED_KEY = """import numpy as np
from course.checking import *
EXERCISES = [
    Exercise("Q1", data=lambda r: r.randint(10, size=4), a=Count(np.sum), b=Count(np.max)),
    Exercise("Q2", a=Function(lambda x: x * x, probes=[1.5, 2.0]), b=Choice("B")),
]"""


def test_a_quiz_saved_by_release_1_1_still_runs_and_keeps_its_mark(graded, tmp_path):
    sample = nbformat.read(Path(__file__).with_name("format_1_with_quiz.ipynb.json"), 4)
    assert str(checker(sample, "s1").data("Q1")) in cell_with(sample, "data").outputs[0].text
    key = v4.new_notebook(cells=[v4.new_code_cell(RELEASED_KEY, metadata={"tags": ["key"]})])
    nbformat.write(key, tmp_path / "released.ipynb")
    row = graded({"a": sample}, keys=[tmp_path / "released.ipynb"])["a"]
    assert (row["score"], row["out_of"], row["status"]) == ("3", "4", "ok")
