"""A student's sittings in a real kernel, with a restart between them, and the marks that follow."""

import csv
import json
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import v4

from course.checking.record import MIME_TYPE
from course.grading import grade
from course.paths import BOOK

SETUP = "import course\nSTUDENT_ID = {}\ncheck = course.Checker(STUDENT_ID)"
CELLS = {
    "setup": SETUP.format('"s1"'),
    "seeds": 'sown, sprouted = check.data("7.1")',
    "p": "p = 0.6",
    "ratio": "ratio = (p / 0.5) ** sprouted * ((1 - p) / 0.5) ** (sown - sprouted)",
    "check-ratio": 'check("7.1b", ratio)',
    "meaning": 'meaning = "A"',
    "check-meaning": 'check("7.1c", meaning)',
    "scratch": 'check("7.5c", 0.9)',
    "chance": 'chance = 0.9 ** len(check.data("7.5"))',
    "check-chance": 'check("7.5c", chance)',
    "total": "check.total(7)",
}


def notebook_of(cells):
    return v4.new_notebook(cells=[v4.new_code_cell(code, id=id) for id, code in cells.items()])


@contextmanager
def sitting(notebook, editor=None):
    """A fresh kernel, as `run(cell_id, new_code)`, which gives what the cell then shows.

    Each request says what the `editor`'s would: which cell it is, and in JupyterLab `deleted`.
    """
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=manager, allow_errors=True, shutdown_kernel="immediate")
    client.reset_execution_trackers()

    def run(cell_id, source=None, deleted=()):
        client.kc.session.metadata = {
            "JupyterLab": {"cellId": cell_id, "deletedCells": list(deleted)},
            "Colab": {"colab": {"cell_id": cell_id}},
        }.get(editor, {})
        position = [cell.id for cell in notebook.cells].index(cell_id)
        cell = notebook.cells[position]
        cell.source = source or cell.source
        client.execute_cell(cell, position)
        shown = (o.get("text") or o.get("evalue") or o.data["text/plain"] for o in cell.outputs)
        return "".join(shown)

    with client.setup_kernel(cleanup_kc=True):
        yield run


@pytest.fixture(scope="module")
def story():
    """What the student saw, and the notebook as it was saved at each stage."""
    notebook = notebook_of(CELLS)
    seen, saved = {}, {}
    with sitting(notebook) as run:
        seen["unquoted"] = run("setup", SETUP.format("2024-123"))
        seen["in brackets"] = run("setup", SETUP.format("(2024-123);"))
        seen["as text"] = [
            run("setup", SETUP.format(typed))
            for typed in (
                *("str(2024-123)", 'f"{2024-123}"', "str(int(2024-123)).strip()  # mine"),
                *('"%s" % (2024-123)', '"{}".format(2024-123)', '"" + str(2024-123)'),
            )
        ] + [
            run("setup", SETUP.format("2024-123").replace("(STUDENT_ID)", "(str(STUDENT_ID))")),
            run("setup", SETUP.format('""').replace("(STUDENT_ID)", "(2024-123)")),
        ]
        seen["honest"] = [
            run("setup", SETUP.format(typed))
            for typed in (
                *('"1901"', "str(1901)", 'str("2024-123")', "str(24.0417)", 'f"{2024}-123"'),
                *('str(2024) + "-123"', "str(2024) + str(123)", '"2024-123"  # not 2024-123'),
                *('"2024-123@example.org"[: 4 + 5 - 0][:-1]', '"%d-%d" % (2024, 123)'),
            )
        ]
        seen["number"] = run("setup", SETUP.format("2024123  # mine"))
        run("setup", SETUP.format('""'))
        run("seeds")
        run("p", "p = 0.7")
        run("ratio")
        run("setup", CELLS["setup"])
        seen["not fetched"] = run("check-ratio")
        run("seeds")
        seen["not worked again"] = run("check-ratio")
        run("p", CELLS["p"])
        for name in ("ratio", "check-ratio", "meaning", "check-meaning", "chance", "scratch"):
            seen[name] = run(name)
        seen["early total"] = run("total")
        saved["first"] = deepcopy(notebook)
    with sitting(notebook) as run:
        for name in ("setup", "chance", "check-chance"):
            run(name)
        saved["scratch"] = deepcopy(notebook)
        run("meaning", 'meaning = "C"')
        saved["changed"] = deepcopy(notebook)
        run("check-meaning")
        run("p", "p = 0.7")
        saved["changed upstream"] = deepcopy(notebook)
        for name in ("seeds", "ratio", "check-ratio", "scratch"):
            run(name)
        seen["total"] = run("total")
        saved["finished"] = deepcopy(notebook)
        run("meaning", 'meaning = "B"')
        run("check-meaning")
        seen["spoilt total"] = run("total")
        saved["spoilt"] = deepcopy(notebook)
    return SimpleNamespace(seen=seen, saved=saved)


@pytest.fixture
def marked(tmp_path):
    def run(notebook):
        (tmp_path / "a.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
        grade(tmp_path / "a.ipynb", tmp_path / "grades.csv", only="7.1b,7.1c,7.5c")
        with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            [row] = csv.DictReader(file)
        return row["score"], row["status"], row["note"]

    return run


def test_an_id_without_its_quotes_is_refused_unless_it_is_a_plain_number(story):
    assert 'as 1901. Put it in quotes, as in STUDENT_ID = "2024-123"' in story.seen["unquoted"]
    assert story.seen["in brackets"] == story.seen["unquoted"]
    assert story.seen["number"] == ""


def test_making_text_of_a_misread_id_does_not_hide_it(story):
    assert set(story.seen["as text"]) == {story.seen["unquoted"]}
    assert set(story.seen["honest"]) == {""}


def test_a_check_says_when_the_data_were_someone_elses(story):
    assert "not been fetched under your ID" in story.seen["not fetched"]
    assert "right for another ID's data" in story.seen["not worked again"]
    assert "ID" not in story.seen["check-ratio"] + story.seen["check-meaning"]


def test_a_wrong_scratch_check_from_before_a_restart_costs_nothing(story, marked):
    assert marked(story.saved["first"])[0] == "0"
    assert marked(story.saved["scratch"]) == ("1", "ok", "")


@pytest.mark.parametrize("counts", ["kept", "null"])
@pytest.mark.parametrize(
    ("stage", "score", "question"), [("changed", "1", "7.1c"), ("changed upstream", "2", "7.1b")]
)
def test_an_answer_changed_after_its_check_is_flagged(
    story, marked, counts, stage, score, question
):
    notebook = deepcopy(story.saved[stage])
    for cell in notebook.cells if counts == "null" else []:
        cell.execution_count = None
    note = f"The code has an answer that its check has not seen: {question}."
    assert marked(notebook) == (score, "checks out of date", note)


def test_a_change_is_flagged_however_the_answer_was_assigned(marked):
    cells = {"setup": CELLS["setup"], "one": "0", "two": "0", "check": "0"}
    notebook = notebook_of(cells)
    stale = "checks out of date"
    with sitting(notebook) as run:
        run("setup")
        for one, two, passed in [
            ("0", 'm: list[str] = ["A"]', "m"),
            ("0", 'z = 1; m = "A"', "m"),
            ("0", 'z = m = "A"', "m"),
            ("0", 'm, *rest = "A", 1', "m"),
            ("0", '[m,\n z] = "A", 1', "m"),
            ("0", '%time m\t= "A"', "m"),
            ("0", 'if True: m = "A"', "m"),
            ("0", 'print(m := "A")', "m"),
            ("d = {}", 'd["k"] = "A"', 'd["k"]'),
            ("d = []", 'd.append("A")', "d"),
            ('m = "A"', "dict(\n    m=3,\n)", "m"),
            ('m = "A"', 'print("n = 1; m = 2")', "m"),
            ('z = "A"', 'm = f"{z}"', "m"),
            ('m = "A"', "m = m.upper()", "m"),
            ('m = "A"', 'm += ""', "m"),
            ("0", 'm = {"#1": "A"}["#1"]', "m"),
            ("0", r"""z = 'it\'s #1'; m = "A" """, "m"),
            ("0", 'm = """ "B"\n# "A" """[-3]', "m"),
        ]:
            run("two", "m = ...")
            run("one", one)
            run("two", two)
            assert "Not yet" in run("check", f'check("7.1c", {passed})')
            assert stale not in marked(notebook)[1], two
            corrected = deepcopy(notebook)
            for cell in corrected.cells:
                cell.source = cell.source.replace('"A"', '"C"')
            assert stale in marked(corrected)[1], two


# Each is a page's last cells. They give "A" for 7.1c, and "C" once that is typed in its place.
WORKINGS = [
    ['for m in ["A"]:\n    pass'],
    ['for z in ["A"]:\n    pass', "m = z"],
    ['with nullcontext("A") as z:\n    pass', "m = z"],
    ['class Z:\n    k = "A"', "m = Z.k"],
    ['if True:\n    def f():\n        return "A"', "m = f()"],
    ['def f():\n    global z\n    z = "A"\nf()', "m = z"],
    ["def f():\n    return g", 'g = "A"', "m = f()"],
    ["f = lambda: g", "def h():\n    return f()", 'g = "A"', "m = h()"],
    ['g = "A"', "def f(z=g):\n    return z", "g = 0", "m = f()"],
    ['g = "A"', "def f():\n    return g\nm = f()"],
    ['z = "A"', "m = (\n    z\n    .strip()  # 答え (c)\n)"],
    ['z = "A"', "m = z\nif not z:\n    m = None"],
    ['z = "A"', "m, \\\n  y = z, 1"],
    ['z = "A"', "%%time\nz = z.strip()\nm = z"],
    ['z = "A"', "%precision 3\nz = z.strip()", "m = z"],
    ['%%capture\nz = "A"', "m = z"],
    ['%time z = "A"', "%time m = z"],
    ['ｍ = "A"'],
    ['ｚ１ = "A"', "m = z1"],
    ['答え = "A"', "m = 答え"],
    ['µ = "A"', "m = µ"],
    ["d = {}", 'd.update(k="A")', 'm = d["k"]'],
    ["d = []", 'd.insert(0, "A")', "m = d[0]"],
    ["d = {}", 'd["k"], d["j"] = "A", 1', 'm = d["k"]'],
    ["d = {}", 'for k in "jk": d[k] = "A"', 'm = d["k"]'],
    ['d = {"k": []}', 'd["k"].append("A")', 'm = d["k"]'],
    ["d = SimpleNamespace()", 'd.k = "A"', "m = d.k"],
    ["d = pd.Series([None])", 'd.fillna("A", inplace=True)', "m = d[0]"],
    ['z = "A"', 'check("7.1c", str("").join([z]))'],
    ['z = "A"', 'check(\n    "7.1c",\n    answer=z,\n)'],
    ['z = "A"', 'm = z; check("7.1c", m)'],
    ['z = "A"', 'for part in "c":\n    check(f"7.1{part}", z)'],
    ['def f():\n    return "A"\n    return ...', 'check("7.1c", f())'],
]
IMPORTS = """%precision 4
from contextlib import nullcontext
from types import SimpleNamespace
import pandas as pd
"""


@pytest.mark.parametrize("editor", [None, "JupyterLab"])
def test_a_change_is_flagged_wherever_the_working_is(marked, editor):
    two_changes = ['z = ""', 'z = z + "A"', "z = z.strip()", "m = z"]
    notebook = notebook_of({"setup": IMPORTS + CELLS["setup"] + '\nfirst = "A"'})
    wrong = []
    with sitting(notebook, editor) as run:
        run("setup")
        for n, working in enumerate([["m = first"], *WORKINGS, *[two_changes] * bool(editor)]):
            page = working if "check(" in working[-1] else [*working, 'check("7.1c", m)']
            notebook.cells[1:] = notebook_of({f"c{n}-{i}": c for i, c in enumerate(page)}).cells
            assert "Not yet" in [run(cell.id) for cell in notebook.cells[1:]][-1], working
            corrected = deepcopy(notebook)
            for cell in corrected.cells:
                cell.source = cell.source.replace('"A"', '"C"')
            flags = ["out of date" in marked(each)[1] for each in (notebook, corrected)]
            wrong += [(working, flags)] * (flags != [False, True])
    assert wrong == []


@pytest.mark.parametrize(
    ("position", "code", "is_flagged"),
    [
        (3, "p = 0.7", True),
        (3, "p += 0.1", True),
        (4, "ratio /= 2", True),
        (2, "p = 0.7", False),
        (4, "p = 0.7", False),
        (3, "q = p + 0.1\nprint(q)", False),
    ],
)
def test_a_new_cell_is_flagged_if_it_changes_the_working(story, marked, position, code, is_flagged):
    notebook = deepcopy(story.saved["scratch"])
    notebook.cells.insert(position, v4.new_code_cell(code))
    assert marked(notebook)[1] == ("checks out of date" if is_flagged else "ok")


@pytest.mark.parametrize("editor", [None, "JupyterLab"])
def test_work_that_the_answer_does_not_use_may_change(marked, editor):
    cells = {
        "setup": CELLS["setup"],
        "function": "def f(d):\n    d.append(g)\n    return d",
        "data": 'g = "B"\nd = []',
        "scratch": "0",
        "other": "n = 1",
        "work": "m = f([])",
        "check": 'check("7.1a", n)\ncheck("7.1c", m[0].upper())',
    }
    notebook = notebook_of(cells)
    with sitting(notebook, editor) as run:
        for name in cells:
            run(name)
        run("data", 'g = "A"')
        run("scratch", "upper = g.lower()\ng.count('A')")
        run("work")
        assert "7.1c: Not yet" in run("check")
        run("scratch", "g.title()")
        run("setup", "import math\n" + CELLS["setup"])
        run("other", "n = 2")
    assert "out of date" not in marked(notebook)[1]


def test_an_earlier_draft_that_the_answer_does_not_use_is_no_change(marked):
    cells = {"setup": CELLS["setup"], "data": 'x = "a"', "work": "0", "check": 'check("7.1c", m)'}
    notebook = notebook_of(cells)
    with sitting(notebook) as run:
        run("setup")
        run("data")
        for draft, final in [
            ('upper = "B"', "m = x.upper()"),
            ('key = "B"', "m = max(x, key=ord)"),
            ('y = "B"', "def f(y):\n    return y\nm = f(x)"),
            ('k = "B"', "for k in x:\n    m = k"),
            ('g = "B"', "def f():\n    return g\ng = x\nm = f()"),
            ("x = x.strip()\nm = 1", "x = x.strip()\nm = x"),
        ]:
            run("work", draft)
            run("work", final)
            assert "Not yet" in run("check")
            assert "out of date" not in marked(notebook)[1], final


def test_a_new_comment_is_no_change(story, marked):
    notebook = deepcopy(story.saved["scratch"])
    for cell in notebook.cells:
        cell.source = f"# I am not sure.\n\n{cell.source}  "
    assert marked(notebook) == ("1", "ok", "")


def test_the_total_is_the_mark_and_names_what_is_left(story, marked):
    assert "Not yet right: 7.1b, 7.1c, 7.5c\nNot checked since" in story.seen["early total"]
    for total, stage, score in [("total", "finished", "3"), ("spoilt total", "spoilt", "2")]:
        assert story.seen[total].startswith(f"Your total: {score} of ")
        assert marked(story.saved[stage])[:2] == (score, "ok")


@pytest.mark.parametrize("editor", [None, "JupyterLab"])
def test_the_total_counts_only_checks_whose_output_is_saved(marked, editor):
    right = 'check("7.1c", "C")'
    setup = f"%%capture\nfrom IPython.display import clear_output\n{CELLS['setup']}"
    notebook = notebook_of({"setup": setup, "check": right, "total": CELLS["total"]})
    with sitting(notebook, editor) as run:
        run("setup")
        for code, score in [
            (f"%%capture\n{right}", 0),
            (f"{right}\nclear_output()", 0),
            (f"{right}\nclear_output(wait=True)\nprint('done')", 0),
            (f"from IPython.utils.io import capture_output as c\nwith c():\n    {right}", 0),
            (f"clear_output()\n{right}", 1),
            (f"%%capture --no-display\n{right}", 1),
            (f"%%time\n{right};", 1),
        ]:
            for source, expected in [(code, score), (right, 1)]:
                run("check", source)
                total = run("total")
                assert total.startswith(f"Your total: {expected} of "), source
                assert int(marked(notebook)[0] or 0) == expected, source
                assert ("clear_output(), and run them again: 7.1c" in total) is not bool(expected)


def test_the_total_forgets_a_check_that_was_deleted_or_written_over():
    right = 'check("7.1c", "C")'
    notebook = notebook_of({"setup": CELLS["setup"], "check": right, "total": CELLS["total"]})
    with sitting(notebook, "JupyterLab") as run:
        run("setup", f"{CELLS['setup']}\n{right}")
        assert run("total").startswith("Your total: 1 ")
        run("setup", CELLS["setup"])
        assert run("total").startswith("Your total: 0 ")
        run("check")
        assert run("total", deleted=["check"]).startswith("Your total: 0 ")
        # A cell that was cut and pasted is called deleted in every request of the next Run All.
        run("check", deleted=["check"])
        assert run("total", deleted=["check"]).startswith("Your total: 1 ")


@pytest.mark.parametrize("editor", ["JupyterLab", "Colab"])
def test_the_total_forgets_a_right_answer_that_was_changed_in_its_check(marked, editor):
    notebook = notebook_of({"setup": CELLS["setup"], "check": "0", "total": CELLS["total"]})
    with sitting(notebook, editor) as run:
        run("setup")
        run("check", 'check("7.1c", "C")')
        run("check", 'check("7.1c", "B")')
        assert run("total").startswith("Your total: 0 ")
    assert marked(notebook)[0] == "0"


def test_the_record_survives_an_editor_that_keeps_only_html(story, marked):
    for stage in ("changed", "finished"):
        notebook = deepcopy(story.saved[stage])
        for output in (output for cell in notebook.cells for output in cell.outputs):
            output.get("data", {}).pop(MIME_TYPE, None)
        assert MIME_TYPE not in json.dumps(notebook)
        assert marked(notebook) == marked(story.saved[stage])


def test_a_notebook_saved_by_release_1_1_keeps_its_mark(marked):
    sample = json.loads(Path(__file__).with_name("format_1_with_code.ipynb.json").read_bytes())
    note = "The code has an answer that its check has not seen: 7.1b."
    assert marked(sample) == ("2", "checks out of date", note)


@pytest.mark.parametrize("file", sorted(BOOK.glob("*/exercises/*.ipynb")), ids=lambda f: f.stem)
def test_each_notebook_of_exercises_shows_no_data_and_ends_with_the_total(file):
    cells = nbformat.read(file, 4).cells
    assert not any(cell.get("outputs") for cell in cells)
    assert cells[-1].source == f"check.total({int(file.name[:2])})"
