"""The grader, on a notebook that a kernel really ran and on what can happen to such a file.

format_1.ipynb.json stands for the notebooks that students have saved, so it is never regenerated.
Its suffix keeps nbval and the formatter away from it.
"""

import csv
import io
import json
import re
import unicodedata
import zipfile
from pathlib import Path

import pytest

from course import Checker
from course.checking import Exercise, Number, keys
from course.checking.lineage import Cell, ancestry
from course.checking.paper import Paper
from course.checking.record import MIME_TYPE, Record
from course.errors import CourseError
from course.grading import finding, grade, sheets
from course.notebooks.copies import data_files
from course.paths import BOOK

HERE = Path(__file__).parent
SAMPLE = (HERE / "format_1.ipynb.json").read_text(encoding="utf-8")
STUDENT = "s24-0417"
TYPED_ID = "Ｓ24-0417"
SCORE = 11
APPLE_DOUBLE = b"\x00\x05\x16\x07\x00\x02\x00\x00Mac OS X        "


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def graded(tmp_path):
    """`graded({name: content})` hands the files in, and gives each one's row by its name."""

    def run(files):
        for name, content in files.items():
            path = tmp_path / "提出 物" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content) if isinstance(content, dict) else content
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        grade(tmp_path / "提出 物", tmp_path / "grades.csv")
        return {row["file"]: row for row in read_csv(tmp_path / "grades.csv")}

    return run


@pytest.fixture
def outcome(graded):
    """The score and status of one file, handed in beside a sound one that it must not disturb."""

    def run(content):
        rows = graded({"a.ipynb": content, "z.ipynb": notebook("other", {"7.1c": "C"})})
        assert rows["z.ipynb"]["score"] == "1"
        return rows["a.ipynb"]["score"], rows["a.ipynb"]["status"]

    return run


def cell(source, count=None, outputs=()):
    return {"cell_type": "code", "source": source, "execution_count": count, "outputs": [*outputs]}


def check_cell(student, name, answer, count=99):
    result = Checker(student).result(name, answer)
    data = {"text/plain": repr(result), **result._repr_mimebundle_()}
    return cell(f'check("{name}", x)', count, [{"output_type": "display_data", "data": data}])


def notebook(student, answers):
    checks = [check_cell(student, name, answer) for name, answer in answers.items()]
    return {"cells": [cell(f"STUDENT_ID = {student!r}"), *checks]}


def sample_with(*cells):
    return {"cells": [*cells, *json.loads(SAMPLE)["cells"]]}


def sample_with_record(name, **changes):
    sample = json.loads(SAMPLE)
    outputs = (output for each in sample["cells"] for output in each["outputs"])
    records = (output.get("data", {}).get(MIME_TYPE, {}) for output in outputs)
    next(record for record in records if record.get("question") == name).update(changes)
    return sample


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


def test_a_notebook_saved_in_format_1_keeps_its_mark(graded, tmp_path):
    assert graded({"a.ipynb": SAMPLE})["a.ipynb"] == {
        "student": STUDENT,
        "notebook": "07_likelihood",
        "score": str(SCORE),
        "out_of": "18",
        "status": "ok",
        "file": "a.ipynb",
        "note": "",
    }
    summary = read_csv(tmp_path / "grades-summary.csv")
    assert {row["question"]: row["commonest_slips"] for row in summary if row["right"] == "0"} == {
        "7.1a": "constant dropped (1)",
        "7.1c": "option A (1)",
        "7.2a": "product underflowed (1)",
        "7.3b": "wrong form or error (1)",
        "7.4c": "",
        "7.4d": "",
        "7.5b": "moment estimate for maximum likelihood (1)",
    }


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        {"cells": json.loads(SAMPLE)["cells"][::-1]},
        SAMPLE.replace("Right.", "正解。"),
        SAMPLE.replace(TYPED_ID, " s24-0417 "),
        SAMPLE.replace("Not yet.", "Well done."),
        sample_with(cell('# STUDENT_ID = "example"\n# check("7.9a", 1)')),
        sample_with(check_cell(STUDENT, "7.2d", "A", count=1)),
        sample_with(check_cell(STUDENT, "7.2d", ..., count=99)),
    ],
    ids=["BOM", "UTF-16", "moved", "ja", "retyped", "reworded", "comment", "earlier", "blank"],
)
def test_harmless_changes_leave_the_mark(outcome, content):
    assert outcome(content) == (str(SCORE), "ok")


CLEARED = {"cells": [each | {"outputs": []} for each in json.loads(SAMPLE)["cells"]]}
CASES = {
    "cut short": (SAMPLE[:5000], "", "damaged file"),
    "empty": ("", "", "damaged file"),
    "binary": (b"\x89PNG\xff\xfe\x00", "", "damaged file"),
    "a list": ("[1, 2]", "", "damaged file"),
    "odd cells": ({"cells": [1, None]}, "", "damaged file"),
    "deep": ("[" * 100_000, "", "damaged file"),
    "crowded": ("[" + "[]," * 1_000_000 + "[]]", "", "too large"),
    "endless code": (sample_with(cell("a=1\n" * 300_000)), "", "too large"),
    "a chapter": ({"cells": [cell("1 + 1")]}, "", "not an exercise notebook"),
    "cleared": (CLEARED, "", "outputs cleared"),
    "newer": (sample_with_record("7.1b", format=2), "", "newer format"),
    "a friend's": (SAMPLE.replace(TYPED_ID, "s9"), "", "ID changed"),
    "part re-run": (
        sample_with(cell("STUDENT_ID = 's9'  # mine"), check_cell("s9", "7.1c", "C")),
        1,
        "ID changed; checks not run",
    ),
    "cell deleted": ({"cells": json.loads(SAMPLE)["cells"][:-1]}, SCORE - 3, "checks not run"),
    "forged verdict": (SAMPLE.replace("Not yet.", "Right."), SCORE, "verdict differs"),
    "forged field": (sample_with_record("7.1a", verdict="right"), SCORE, "ok"),
    "forged nan": (sample_with_record("7.1b", answer=["nan"]), SCORE - 1, "verdict differs"),
    "forged empty": (sample_with_record("7.1b", answer=[]), SCORE - 1, "verdict differs"),
    "forged letters": (sample_with_record("7.5d", answer="ABCD"), SCORE - 1, "verdict differs"),
    "bad record": (
        sample_with_record("7.1b", answer=[{}]),
        SCORE - 1,
        "damaged record; checks not run",
    ),
    "unknown": (
        sample_with_record("7.1b", question="7.99z"),
        SCORE - 1,
        "unknown question; checks not run",
    ),
    "put right": (sample_with(check_cell(STUDENT, "7.1c", "C")), SCORE + 1, "ok"),
    "put wrong": (sample_with(check_cell(STUDENT, "7.2d", "A")), SCORE, "ok"),
}


@pytest.mark.parametrize("case", CASES)
def test_each_mishap_gets_the_right_mark_or_a_status(outcome, case):
    content, score, status = CASES[case]
    assert outcome(content) == (str(score), status)


def test_a_slip_learnt_since_the_check_takes_away_no_mark(graded):
    key = Paper(keys.exercises(20)).key("w1", "20.2b")
    wald = next(value for slip, value in key.slipped if slip.name == "Wald for profile")
    files = {}
    for name, answer, was_right in [("old", wald, 1), ("new", wald, 0), ("far", wald + 0.02, 1)]:
        files[name] = json.dumps(notebook("w1", {"20.2b": answer}))
        assert "Not yet." in files[name]
        files[name] = files[name].replace("Not yet.", "Right.") if was_right else files[name]
    rows = graded(files)
    assert {name: row["score"] for name, row in rows.items()} == {
        "old": "1",
        "new": "0",
        "far": "0",
    }
    assert [name for name, row in rows.items() if "verdict differs" in row["status"]] == ["far"]


@pytest.mark.parametrize("members", [{}, {"work/": ""}, {".DS_Store": "x"}])
def test_an_archive_with_no_work_gets_a_row(graded, members):
    rows = graded({"a.zip": archive(members), "b.ipynb": SAMPLE})
    assert rows["a.zip"]["status"] == "not a notebook"


@pytest.mark.parametrize(("typed", "score"), [("", "1"), ("s2", "")])
def test_an_id_typed_into_the_checker_counts_if_there_is_no_other(outcome, typed, score):
    setup = cell(f'STUDENT_ID = "{typed}"\ncheck = course.Checker("s1")')
    assert outcome({"cells": [setup, check_cell("s1", "7.1c", "C")]})[0] == score


@pytest.mark.parametrize(
    ("code", "score"),
    [
        ("check = course.Checker(STUDENT_ID)", ""),
        ("check = course.Checker(my_id)", "1"),
        ('check = course.Checker("2024123",\n    EXERCISES)', "1"),
        ('check = course.Checker(student_id="2024123")', "1"),
        ("STUDENT_ID = str(2024123)", "1"),
    ],
)
def test_an_id_left_empty_gives_way_to_one_that_the_code_works_out(outcome, code, score):
    setup = cell(f'STUDENT_ID = ""\n{code}')
    assert outcome({"cells": [setup, check_cell("2024123", "7.1c", "C")]})[0] == score


def test_copied_numbers_fail_under_another_id(outcome):
    score, status = outcome(SAMPLE.replace(TYPED_ID, "s9").replace(STUDENT, "s9"))
    assert (score, status) == ("4", "verdict differs")  # Two choices and two functions remain.


def test_the_published_notebooks_are_recognised(graded):
    folders = ("exercises", "solutions")
    files = {
        f"{f}.ipynb": (BOOK / "en" / f / f"07_likelihood_{f}.ipynb").read_bytes() for f in folders
    }
    blank, solved = graded(files).values()
    assert (blank["score"], blank["status"]) == ("0", "missing ID; nothing attempted")
    assert solved["score"] == solved["out_of"]
    assert solved["status"] == "missing ID; solutions notebook"


def handout(student, name=None):
    """Exercises with an ID typed in: today's, or else release 1.0's, blank checks and all."""
    file = BOOK / "en" / "exercises" / f"{name}_exercises.ipynb"
    text = (file if name else HERE / "handout_1.ipynb.json").read_text(encoding="utf-8")
    cells = json.loads(text.replace(r"STUDENT_ID = \"\"", f"STUDENT_ID = {student}"))["cells"]
    return {"cells": [each | {"source": "".join(each["source"])} for each in cells]}


def edit(handed_out, start, **changes):
    """Change the cell whose code starts so."""
    next(each for each in handed_out["cells"] if each["source"].startswith(start)).update(changes)
    return handed_out


def test_every_untouched_handout_scores_nothing_and_says_why(graded):
    names = [path.stem.removesuffix("_exercises") for path in BOOK.glob("en/exercises/*.ipynb")]
    rows = graded({f"{name}.ipynb": handout("'s1'", name=name) for name in names}).values()
    assert {(row["score"], row["status"]) for row in rows} == {("0", "nothing attempted")}


@pytest.mark.parametrize("name", [None, "07_likelihood"])
@pytest.mark.parametrize("student", ["'s1'", "input()"])
def test_checks_left_as_handed_out_are_no_cause_for_a_flag(outcome, student, name):
    begun = edit(handout(student, name), "meaning =", source="meaning = 'C'", execution_count=2)
    edit(begun, 'check("7.1c"', **check_cell("s1", "7.1c", "C", count=3))
    assert outcome(begun) == ("1", "ok")


@pytest.mark.parametrize(
    ("start", "source"),
    [
        ("meaning =", "meaning = 'C'"),
        ("meaning =", "meaning = ...\nif True:\n    meaning = 'C'  # or ..."),
        ("def normal_loglik", "def normal_loglik(\n  m, s, x\n):\n\n  return 0\nlogliks = ..."),
        ('check("7.1c"', 'check("7.1c", "C")'),
    ],
)
def test_answers_that_were_never_checked_are_not_a_zero(outcome, start, source):
    assert outcome(edit(handout("'s1'"), start, source=source)) == ("", "checks out of date")


@pytest.mark.parametrize(
    ("checked", "count", "expected"),
    [
        ("A", 49, ("0", "checks out of date")),
        ("A", 51, ("0", "ok")),
        ("C", 49, ("1", "ok")),
    ],
)
def test_an_answer_run_again_after_its_check_failed_is_flagged(outcome, checked, count, expected):
    work = edit(handout("'s1'"), "meaning =", source="meaning = 'C'", execution_count=50)
    edit(work, 'check("7.1c"', outputs=check_cell("s1", "7.1c", checked)["outputs"])
    assert outcome(edit(work, 'check("7.1c"', execution_count=count)) == expected


@pytest.mark.parametrize(("name", "status"), [("colour", "ok"), ("shade", "checks out of date")])
def test_a_fingerprint_that_ended_at_a_hash_in_a_string_is_still_known(outcome, name, status):
    code = f'{name} = "#d55e00"; meaning = "A"  # or B'
    work = edit(handout("'s1'"), "meaning =", source=code)
    record = Record("s1", "7.1c", "A", code=("cb3746", "eedbc1"))  # As release 1.1 saved it.
    edit(work, 'check("7.1c"', outputs=[{"data": {MIME_TYPE: record.to_json()}}])
    assert outcome(work) == ("0", status)


def test_a_longer_blank_chapter_pasted_in_does_not_take_the_row(outcome):
    pasted = handout(repr(STUDENT), name="08_bernoulli")["cells"]
    assert outcome(sample_with(*pasted)) == (str(SCORE), "ok")


def test_no_code_is_run(outcome, tmp_path):
    trace = tmp_path / "ran"
    code = cell(f"STUDENT_ID = open({str(trace)!r}, 'w').name")
    assert outcome(sample_with(code)) == (str(SCORE), "ok")
    assert not trace.exists()


def test_a_repeated_id_is_flagged_and_counts_once_in_the_summary(graded, tmp_path):
    files = {"1.ipynb": notebook("A1", {"7.1c": "A"}), "2.ipynb": notebook(" ａ1", {"7.1c": "C"})}
    others = {f"{name}.ipynb": notebook(name, {"7.1c": name[0]}) for name in ("a2", "a3", "b4")}
    rows = graded(files | others)
    assert [name for name, row in rows.items() if "repeated ID" in row["status"]] == list(files)
    assert [rows[name]["score"] for name in files] == ["0", "1"]
    tally = read_csv(tmp_path / "grades-summary.csv")[2]
    assert (tally["question"], tally["students"], tally["pass_rate"]) == ("7.1c", "4", "0.25")
    assert tally["commonest_slips"] == "option A (2), option B (1)"


def test_files_are_found_as_platforms_deliver_them(graded):
    litter = dict.fromkeys(["__MACOSX/._a.ipynb", "._a.ipynb", "._all.zip"], APPLE_DOUBLE)
    litter["data/cars.csv"] = "speed"
    litter[".workspaces/default-37a8.jupyterlab-workspace"] = "{}"
    # Python marks names as UTF-8 unless they are ASCII, so a cp932 name is patched in afterwards.
    windows = archive({"XXXX.ipynb": SAMPLE}).replace(b"XXXX", "課題".encode("cp932"))
    rows = graded(
        {
            unicodedata.normalize("NFD", "学生_1_file/データ (1).IPYNB"): SAMPLE,
            "b.ipynb.json": SAMPLE,
            "d/" * 60 + "deep.ipynb": SAMPLE,
            "all.ZIP": archive({"x/a.ipynb": SAMPLE, "y/own.zip": windows, **litter}),
            **litter,
        }
    )
    assert {name: row["score"] for name, row in rows.items()} == dict.fromkeys(
        [
            "学生_1_file/データ (1).IPYNB",
            "b.ipynb.json",
            "d/" * 60 + "deep.ipynb",
            "all.ZIP/x/a.ipynb",
            "all.ZIP/y/own.zip/課題.ipynb",
        ],
        str(SCORE),
    )


def test_notebooks_are_known_by_content_and_other_work_gets_a_row(graded):
    renamed = ["07_likelihood.ipynb のコピー", "07_likelihood.ipynb - Jane", "homework", "a.pdf"]
    others = ["work.tar.gz", "answers.pdf", "answers.py", "answers.txt", "settings.json"]
    receipts = {f"HW_s{n}_attempt_2026-04-20-09-15-0{n}.txt": "Name: A" for n in range(6)}
    rows = graded(dict.fromkeys(renamed, SAMPLE) | dict.fromkeys(others, "{}") | receipts)
    assert {name: row["score"] or row["status"] for name, row in rows.items()} == {
        **dict.fromkeys(renamed, str(SCORE)),
        **dict.fromkeys(others, "not a notebook"),
    }


@pytest.mark.parametrize("zipped", [False, True])
def test_work_that_is_named_like_litter_gets_a_row(graded, zipped):
    names = ["._x", "._x.ipynb", "cars.csv", "._d/a.ipynb", "trees.csv/a.ipynb", "reportlist.xls"]
    files = dict.fromkeys(names, SAMPLE) | {"._a.pdf": "%PDF", "._b.zip": archive({"b": SAMPLE})}
    files |= {name.as_posix(): file.read_bytes() for name, file in data_files().items()}
    rows = graded({"all.zip": archive(files)} if zipped else files)
    assert {name.removeprefix("all.zip/"): row["score"] for name, row in rows.items()} == {
        **dict.fromkeys([*names, "._b.zip/b"], str(SCORE)),
        "._a.pdf": "",
    }


def test_untouched_notebooks_are_left_out_of_the_summary(graded, tmp_path):
    whole = {
        f"{student}/{file.name}": file.read_bytes()
        for student in "ab"
        for file in BOOK.glob("en/exercises/0[78]*.ipynb")
    }
    graded(whole | {"c.ipynb": SAMPLE, "d.ipynb": handout("'s4'")})
    summary = read_csv(tmp_path / "grades-summary.csv")
    assert {(row["notebook"], row["students"]) for row in summary} == {("07_likelihood", "1")}


def test_the_solutions_as_published_are_nobodys_work(graded, tmp_path):
    files = {path.name: path.read_bytes() for path in BOOK.glob("en/solutions/0[67]_*.ipynb")}
    rows = graded(files | {"a.ipynb": notebook("s1", {"7.1c": "A"})})
    assert len(rows) == 3
    summary = read_csv(tmp_path / "grades-summary.csv")
    assert {(r["notebook"], r["students"], r["right"]) for r in summary} == {
        ("07_likelihood", "1", "0")
    }


@pytest.mark.parametrize(
    ("typed", "read", "meant"),
    [
        ("2024-123", "1901", "2024-123"),
        ("str(2024-123)", "1901", "2024-123"),
        ('"%s" % (2024-123)', "1901", "2024-123"),
        ('f"学S{24-417}"', "学s-393", "学s24-417"),
        ("2024/8", "253.0", "2024/8"),
        ("24E1001", "inf", "24e1001"),
    ],
)
def test_an_id_that_python_misread_is_flagged_and_keeps_its_marks(graded, typed, read, meant):
    work = notebook(read, {"7.1c": "C"})
    work["cells"][0] = cell(f"STUDENT_ID = {typed}")
    row = graded({"a.ipynb": work})["a.ipynb"]
    assert (row["student"], row["score"]) == (meant, "1")
    assert row["status"].startswith("ID without quotes")


@pytest.mark.parametrize("checked_as", ["", "friend"])
@pytest.mark.parametrize("typed", ["2024-123", "str(2024-123)"])
def test_an_id_without_quotes_does_not_claim_another_ids_answers(graded, typed, checked_as):
    work = notebook(checked_as, {"7.1c": "C"})
    work["cells"][0] = cell(f"STUDENT_ID = {typed}")
    row = graded({"a.ipynb": work})["a.ipynb"]
    assert row["student"] == checked_as


def test_an_id_with_a_type_annotation_is_read_like_any_other(outcome):
    plain, annotated = (
        outcome({"cells": [cell(f'{target} = "s2"'), check_cell("s1", "7.1c", "C")]})
        for target in ("STUDENT_ID", "STUDENT_ID: str")
    )
    assert annotated == plain == ("", "ID changed")


@pytest.mark.parametrize("typed", ["2024-123", "str(2024-123)"])
def test_a_student_whose_id_was_refused_is_still_named(graded, typed):
    row = graded({"a.ipynb": handout(typed, "07_likelihood")})["a.ipynb"]
    assert (row["student"], row["score"], row["status"]) == ("2024-123", "", "ID without quotes")


def test_an_id_without_quotes_may_be_put_right_in_the_checker(outcome):
    setup = cell('STUDENT_ID = 2024-123\ncheck = course.Checker("2024-123")')
    assert outcome({"cells": [setup, check_cell("2024-123", "7.1c", "C")]}) == (
        "1",
        "checks not run",
    )


def test_an_edited_result_is_never_lost(graded, tmp_path):
    out = tmp_path / "grades.csv"
    graded({"a.ipynb": SAMPLE})
    graded({"b.ipynb": SAMPLE})
    assert not list(tmp_path.glob("*edited*"))
    edits = []
    for number in (1, 2):
        edits.append(out.read_bytes() + f"by hand,{number}".encode())
        out.write_bytes(edits[-1])
        assert len(graded({})) == 2
    assert [path.read_bytes() for path in sorted(tmp_path.glob("grades-edited-*.csv"))] == edits


def test_results_kept_among_the_submissions_are_not_taken_for_work(tmp_path):
    (tmp_path / "a.ipynb").write_text(SAMPLE, encoding="utf-8")
    for _ in range(2):
        grade(tmp_path, tmp_path / "grades.csv", feedback=tmp_path / "feedback")
    assert [row["file"] for row in read_csv(tmp_path / "grades.csv")] == ["a.ipynb"]


def test_work_in_the_folder_for_feedback_is_not_passed_over(tmp_path):
    (tmp_path / "week").mkdir()
    (tmp_path / "week" / "a.ipynb").write_text(SAMPLE, encoding="utf-8")
    for _ in range(2):
        grade(tmp_path, tmp_path / "grades.csv", feedback=tmp_path / "week")
    assert [row["file"] for row in read_csv(tmp_path / "grades.csv")] == ["week/a.ipynb"]


def test_each_mark_on_each_question_is_listed(graded, tmp_path):
    graded({"a.ipynb": SAMPLE})
    rows = {row["question"]: row for row in read_csv(tmp_path / "grades-questions.csv")}
    assert (len(rows), sum(int(row["mark"]) for row in rows.values())) == (18, SCORE)
    assert (rows["7.1c"]["outcome"], rows["7.1c"]["slip"]) == ("not_yet", "option A")


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        ("7.1,7.3", ("3", "6", "ok")),
        ("７．１ｂ、 7.2 ", ("4", "5", "ok")),
        ("7, 8.1", (str(SCORE), "18", "ok")),
        ("8", ("", "", "not assigned")),
    ],
)
def test_only_what_was_assigned_counts(tmp_path, only, expected):
    (tmp_path / "a.ipynb").write_text(SAMPLE, encoding="utf-8")
    grade(tmp_path, tmp_path / "grades.csv", only=only)
    [row] = read_csv(tmp_path / "grades.csv")
    assert (row["score"], row["out_of"], row["status"]) == expected


@pytest.mark.parametrize("only", ["7.99", "7.1-7.3", "", "99", "8:7.1"])
def test_an_exercise_that_does_not_exist_cannot_be_assigned(tmp_path, only):
    with pytest.raises(CourseError, match="--only: there is no"):
        grade(tmp_path, tmp_path / "grades.csv", only=only)


def test_a_download_can_be_graded_without_unpacking(tmp_path):
    (tmp_path / "all.zip").write_bytes(archive({"a.ipynb": SAMPLE}))
    grade(tmp_path / "all.zip", tmp_path / "new" / "grades.csv")
    assert [row["score"] for row in read_csv(tmp_path / "new" / "grades.csv")] == [str(SCORE)]


@pytest.mark.parametrize("folder", ["work", "ゼミ", unicodedata.normalize("NFD", "ゼミ")])
@pytest.mark.parametrize("slash", "/\\")
def test_names_in_an_archive_are_read_alike_from_every_system(graded, folder, slash):
    files = {"07.ipynb": SAMPLE, ".ipynb_checkpoints/07-checkpoint.ipynb": SAMPLE, "data/": ""}
    zipped = archive({f"{folder}/{name}".replace("/", slash): c for name, c in files.items()})
    assert list(graded({"a.zip": zipped})) == [
        unicodedata.normalize("NFC", f"a.zip/{folder}/07.ipynb")
    ]


def test_a_notebook_that_was_renamed_to_zip_is_marked(graded):
    rows = graded({"a.zip": SAMPLE, "all.zip": archive({"b.zip": SAMPLE})})
    assert [rows[name]["score"] for name in ("a.zip", "all.zip/b.zip")] == [str(SCORE)] * 2


def test_oversized_files_and_bad_archives_get_rows(graded):
    big = SAMPLE + " " * finding.MAX_BYTES
    nested = archive({"b.zip": archive({"c.zip": archive({"a.ipynb": SAMPLE})})})
    files = {
        "big.ipynb": big,
        "big.zip": archive({"a.ipynb": big}),
        "cut.zip": b"PK",
        "a.zip": nested,
    }
    assert {name: (row["score"], row["status"]) for name, row in graded(files).items()} == {
        "big.ipynb": ("", "too large"),
        "big.zip/a.ipynb": ("", "too large"),
        "cut.zip": ("", "damaged file"),
        "a.zip/b.zip/c.zip": ("", "unreadable"),
    }


def test_links_are_reported_and_not_followed(graded, tmp_path):
    graded({"a.ipynb": SAMPLE})
    (tmp_path / "提出 物" / "b.ipynb").symlink_to("a.ipynb")
    (tmp_path / "提出 物" / "loop").symlink_to(".")
    statuses = {name: row["status"] for name, row in graded({}).items()}
    assert statuses == {"a.ipynb": "ok", "b.ipynb": "unreadable", "loop": "unreadable"}


def test_a_checkpoint_counts_only_when_it_is_the_only_copy(graded):
    rows = graded(
        {
            "a/x.ipynb": SAMPLE,
            "a/.ipynb_checkpoints/x-checkpoint.ipynb": notebook("", {"7.1c": "C"}),
            "a/.ipynb_checkpoints/before-renaming-checkpoint.ipynb": SAMPLE,
            "b/x-checkpoint.ipynb": notebook("s2", {"7.1c": "C"}),
            "c/x-checkpoint.ipynb": SAMPLE[:5000],
            "d/x.ipynb": handout("'s3'"),
            "d/.ipynb_checkpoints/x-checkpoint.ipynb": notebook("s3", {"7.1c": "C"}),
            "d/.ipynb_checkpoints/Untitled-checkpoint.ipynb": {"cells": []},
        }
    )
    assert {name: row["status"] for name, row in rows.items()} == {
        "c/x-checkpoint.ipynb": "damaged file; checkpoint copy",
        "d/x.ipynb": "nothing attempted; repeated ID",
        "d/.ipynb_checkpoints/x-checkpoint.ipynb": "checks not run; checkpoint copy; repeated ID",
        "a/x.ipynb": "ok",
        "b/x-checkpoint.ipynb": "checks not run; checkpoint copy",
    }


def test_a_checkpoint_that_was_handed_in_gets_a_row_unless_it_lies_beside_its_original(graded):
    begun, done = notebook("s1", {"7.1c": "A"}), notebook("s1", {"7.1c": "C"})
    files = {"doe_11_22_x.ipynb": SAMPLE, "roe_12_23_x-checkpoint.ipynb": SAMPLE}
    rows = graded(files | {"a/x.ipynb": done, "a/x-checkpoint.ipynb": begun})
    assert set(rows) == {*files, "a/x.ipynb"}
    assert {rows[name]["status"] for name in files} == {"repeated ID"}


@pytest.fixture
def add_exercise(monkeypatch):
    """Add an exercise to the course, as a later release might."""

    def add(chapter, exercise):
        known = {7: keys.exercises(7)}
        known[chapter] = known.get(chapter, {}) | {exercise.name: exercise}
        monkeypatch.setattr(keys, "chapters", lambda: sorted(known))
        monkeypatch.setattr(keys, "exercises", known.get)

    return add


def test_a_question_added_later_counts_only_in_later_notebooks(graded, add_exercise):
    add_exercise(7, Exercise("7.50", a=Number(lambda _: 1, digits=2, revision=99)))
    rows = graded({"old.ipynb": SAMPLE, "new.ipynb": notebook("s2", {"7.50a": 1})})
    # Deleting the new checks would look the same, so the smaller total must not pass unseen.
    assert (rows["old.ipynb"]["out_of"], rows["old.ipynb"]["status"]) == ("18", "older revision")
    assert rows["new.ipynb"]["out_of"] == str(len(Paper(keys.exercises(7)).questions))


def test_a_second_chapter_in_one_file_is_reported_beside_the_score(graded, add_exercise):
    add_exercise(40, Exercise("40.1", a=Number(lambda _: 1, digits=2)))
    row = graded({"a.ipynb": sample_with(check_cell(STUDENT, "40.1a", 1))})["a.ipynb"]
    assert (row["score"], row["out_of"], row["status"]) == (str(SCORE), "18", "several chapters")
    assert "40, 1/1" in row["note"]


def test_a_fault_in_a_key_spoils_only_its_own_row(outcome, add_exercise):
    add_exercise(7, Exercise("7.50", a=Number(lambda _: 1 / 0, digits=2, revision=2)))
    assert outcome(sample_with_record("7.1b", question="7.50a")) == ("", "answer key failed")


def test_nothing_typed_becomes_a_formula(graded, tmp_path):
    typed = ["=1+1", "+1", "-1", "@sum(a1)", "＝１＋２", "a;=1+1", '"=1', "山田"]
    graded({f"={n}\n=2.ipynb": notebook(text, {"7.1c": "C"}) for n, text in enumerate(typed)})
    content = (tmp_path / "grades.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf") and "山田".encode() in content
    for delimiter in ",;\t":
        lines = list(csv.reader(content.decode("utf-8-sig").splitlines(), delimiter=delimiter))
        assert len(lines) == 1 + len(typed)
        assert [c for line in lines for c in line if c.lstrip().startswith(tuple("=+-@＝"))] == []


def test_an_interrupted_run_leaves_the_earlier_grades_whole(graded, tmp_path, monkeypatch):
    graded({"a.ipynb": SAMPLE})
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(sheets, "as_text", interrupt)
    with pytest.raises(KeyboardInterrupt):
        graded({"b.ipynb": SAMPLE})
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


@pytest.mark.parametrize(
    ("folder", "out", "cause"),
    [
        ("nowhere", "grades.csv", "no folder"),
        ("empty", "grades.csv", "no submitted"),
        (".", "a.ipynb", r"ending in \.csv"),
        (".", "empty", r"ending in \.csv"),
        (".", "a.ipynb/grades.csv", "Cannot write"),
    ],
)
def test_bad_arguments_are_refused_and_nothing_is_lost(tmp_path, folder, out, cause):
    (tmp_path / "empty").mkdir()
    files = [tmp_path / "a.ipynb", tmp_path / "grades.csv"]
    for path in files:
        path.write_text(SAMPLE, encoding="utf-8")
    with pytest.raises(CourseError, match=cause):
        grade(tmp_path / folder, tmp_path / out)
    assert [path.read_text(encoding="utf-8") for path in files] == [SAMPLE] * 2


@pytest.mark.parametrize("file", sorted(BOOK.glob("en/solutions/*.ipynb")), ids=lambda f: f.stem)
def test_a_wrong_answer_that_was_run_in_order_is_not_called_out_of_date(outcome, file):
    code = ["".join(c["source"]) for c in json.loads(file.read_bytes())["cells"] if "outputs" in c]
    code[0] = code[0].replace('ID = ""', 'ID = "s1"') + "\ndef mine(x):\n    return x"
    code = [re.sub(r'(?m)^(check\("[^"]+", )(.*)\)$', r"\1mine(\2))\nx = 1", each) for each in code]
    cells = [cell(each) for each in code]
    for position, each in enumerate(cells):
        for name in re.findall(r'(?m)^check\("([^"]+)"', each["source"]):
            record = Record(
                "s1", name, None, code=ancestry([*map(Cell, code[: position + 1])], name)
            )
            each["outputs"].append({"data": {MIME_TYPE: record.to_json()}})
    assert outcome({"cells": cells}) == ("0", "ok")
