"""A student's own copy."""

import re

import nbformat
import pytest

from course import cli, paths
from course.errors import CourseError
from course.notebooks.files import editions, pages
from course.start import start


@pytest.mark.parametrize("language", editions(paths.BOOK))
def test_the_copy_has_every_page_but_the_solutions_and_its_links_work(tmp_path, language):
    start(tmp_path, language)
    edition = paths.BOOK / language
    wanted = [page.path for page in pages(paths.BOOK, language) if not page.is_solution]
    copies = set(tmp_path.rglob("*.ipynb"))
    assert copies == {tmp_path / file.relative_to(edition) for file in wanted}

    targets = []
    for file in copies:
        cells = nbformat.read(file, 4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        targets += [file.parent / link for link in re.findall(r"\]\(([\w./-]+\.\w+)[)#]", text)]
    assert {target.suffix for target in targets} >= {".ipynb", ".csv", ".txt"}
    assert [target for target in targets if not target.is_file()] == []


def test_a_second_start_adds_what_is_missing_and_keeps_work(small_book, tmp_path, capsys):
    folder = tmp_path / "mine"
    start(folder, "en")
    (folder / "exercises" / "chapter.ipynb").write_text("my work", encoding="utf-8")
    (folder / "index.ipynb").unlink()
    capsys.readouterr()
    start(folder, "en")
    assert (folder / "exercises" / "chapter.ipynb").read_text(encoding="utf-8") == "my work"
    assert (folder / "index.ipynb").is_file()
    assert "index.ipynb\nFiles already there, left untouched: 3" in capsys.readouterr().out


def test_editions_are_not_mixed(small_book, tmp_path):
    start(tmp_path / "mine", "en")
    with pytest.raises(CourseError, match="別の言語"):
        start(tmp_path / "mine", "ja")


@pytest.mark.edition("ja")
def test_a_second_start_carries_on_in_the_folders_language(small_book, tmp_path):
    start(tmp_path / "mine", "ja")
    index = tmp_path / "mine" / "index.ipynb"
    japanese = index.read_bytes()
    index.unlink()
    assert cli.main(["start", str(tmp_path / "mine")]) == 0
    assert index.read_bytes() == japanese


@pytest.mark.edition("ja")
def test_one_page_in_the_other_language_does_not_change_the_folders(tmp_path):
    start(tmp_path, "ja")
    (tmp_path / "index.ipynb").write_bytes((paths.BOOK / "en" / "index.ipynb").read_bytes())
    assert start(tmp_path) == "ja"


def test_a_folder_of_the_first_release_keeps_its_names_and_links(tmp_path):
    old = tmp_path / "exercises" / "07_likelihood.ipynb"
    old.parent.mkdir()
    old.write_text("my work", encoding="utf-8")
    start(tmp_path)
    assert list(old.parent.glob("07*")) == [old]
    assert old.read_text(encoding="utf-8") == "my work"
    assert b"(exercises/07_likelihood.ipynb)" in (tmp_path / "07_likelihood.ipynb").read_bytes()


def test_a_file_is_not_a_folder(small_book):
    with pytest.raises(CourseError, match="is a file"):
        start(small_book / "_toc.yml", "en")


def test_the_solutions_to_an_instructors_own_chapter_stay_behind(small_book, tmp_path):
    own = small_book / "book" / "en" / "own"
    own.mkdir()
    own.with_name("solutions").rename(own / "solutions")
    start(tmp_path / "mine", "en")
    assert [file for file in (tmp_path / "mine").rglob("*") if "solutions" in file.name] == []
