"""After `course.setup("ja")`, every word that `helpers` shows is Japanese."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import helpers
from course.language import helper_messages, set_language, translate_filled
from helpers import FitError, fit_curve, fit_distribution

PACKAGE = Path(helpers.__file__).parent


def template(node):
    """A string of the source, with {0}, {1}, … for what an f-string fills in."""
    if isinstance(node, ast.Constant):
        return node.value
    numbers = iter(range(99))
    return "".join(
        part.value if isinstance(part, ast.Constant) else f"{{{next(numbers)}}}"
        for part in node.values
    )


def messages(node, shown=False):
    """The strings that reach `say` or an error, and any others that read as a phrase."""
    if isinstance(node, ast.JoinedStr | ast.Constant):
        text = template(node)
        if isinstance(text, str) and re.search(
            r"[a-z]{2}" if shown else r"\b[a-z]{2,} [a-z]{2}", text
        ):
            yield text
        for part in getattr(node, "values", ()):
            yield from messages(part) if isinstance(part, ast.FormattedValue) else ()
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        speaks = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("say", "FitError")
        for child in ast.iter_child_nodes(node):
            is_choice = isinstance(node, ast.IfExp) and child is not node.test
            yield from messages(child, speaks or (shown and is_choice))


def all_messages():
    files = [path for path in PACKAGE.rglob("*.py") if "numerics" not in path.parts]
    return {text for path in files for text in messages(ast.parse(path.read_text("utf-8")))}


@pytest.fixture
def japanese(monkeypatch):
    monkeypatch.setattr("helpers.messages.translate", translate_filled)
    set_language("ja")
    yield
    set_language("en")


def test_every_message_has_its_japanese_with_the_same_blanks(japanese):
    code = {
        "def model(x, a, b)",
        "def loglik(mu, sigma)",
        "not checked",
        "not logged",
        "whole numbers",
    }
    code |= {"upper right", "<{0} log-likelihood({1}), n = {2}>"}
    for english in sorted(all_messages() - code):
        if "style=" in english or "font-" in english:
            continue
        filled = re.sub(r"\{(\d)\}", r"«\1»", english)
        found = translate_filled(filled)
        assert re.search(r"[ぁ-んァ-ン一-龥]", found), english
        assert sorted(re.findall("«.»", found)) == re.findall("«.»", filled), english


def test_no_translation_outlives_its_message():
    source = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    unused = set(helper_messages("ja")) - all_messages()
    assert [english for english in unused if f'"{english}"' not in source] == []


def test_tables_and_errors_are_japanese_and_keep_the_readers_own_names(japanese):
    text = repr(fit_curve(lambda x, data: data * x, [1, 2, 3], [2, 4, 7]))
    assert "推定値" in text
    assert text.splitlines()[2].startswith("data")
    with pytest.raises(FitError, match=r"欠損値.*1 と 3"):
        fit_distribution("normal", [1, np.nan, 2, np.nan])
    set_language("en")
    assert "estimate" in repr(fit_distribution("poisson", [1]))
