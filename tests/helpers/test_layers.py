"""The order of imports that docs/numerics.md promises."""

import re
from pathlib import Path

import pytest

import helpers

NUMERICS = Path(helpers.__file__).parent / "numerics"
ORDER = ["arrays", "special", "climbing", "squares", "searching", "profiling", "fitting"]
FILES = [p.relative_to(NUMERICS) for p in sorted(NUMERICS.rglob("*.py")) if p.stem != "__init__"]


@pytest.mark.parametrize("path", FILES, ids=Path.as_posix)
def test_the_numerics_import_only_their_own_earlier_layers(path):
    layer = ORDER.index(path.with_suffix("").parts[0])
    allowed = tuple(f"helpers.numerics.{name}" for name in ORDER[: layer + 1])
    text = (NUMERICS / path).read_text("utf-8")
    imported = re.findall(r"^\s*(?:from|import) ((?:helpers|pandas)\S*)", text, re.MULTILINE)
    assert [name for name in imported if not name.startswith(allowed)] == []
