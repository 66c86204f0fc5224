"""`course start`: a student's own copy of the book, without the solutions."""

from collections import Counter
from pathlib import Path

from course import paths
from course.errors import CourseError
from course.language import chosen_language, translate
from course.notebooks import copies
from course.writing import write_whole


def start(folder: Path, language: str | None = None) -> str:
    """Add to `folder` each notebook and data set that it lacks, and change nothing it has.

    Unless told otherwise, it carries on in the folder's language. It returns the one it used.
    """
    found = _languages(folder)
    language = language or max(found, key=found.__getitem__, default=chosen_language())

    def say(message: str, **values: int) -> str:
        return translate(message, language).format(folder=folder, **values)

    if not (paths.BOOK / language).is_dir():
        raise CourseError(say("This copy of the book has no edition in that language."))
    if found and language not in found:
        raise CourseError(say("{folder} holds the edition in another language. Name a new folder."))
    if folder.exists() and not folder.is_dir():
        raise CourseError(say("{folder} is a file. Name a folder."))
    files = copies.edition_files(language, solutions=False)
    files |= copies.data_files()
    # A folder made by release 1.0 has the exercises under their chapters' names, and keeps them.
    earlier = {name: name.with_name(name.name.replace("_exercises.", ".")) for name in files}
    kept = {name: old for name, old in earlier.items() if name != old and (folder / old).exists()}
    files = {kept.get(name, name): file for name, file in files.items()}
    present = {name for name in files if (folder / name).exists()}

    for name in files.keys() - present:
        content = copies.without_solutions(files[name], data_link="data/")
        for new, old in kept.items():
            content = content.replace(new.as_posix().encode(), old.as_posix().encode())
        write_whole(folder / name, content)

    print(say("Files added to {folder}: {added}", added=len(files) - len(present)))
    if present:
        for name in sorted(files.keys() - present):
            print(f"  {name}")
        print(say("Files already there, left untouched: {kept}", kept=len(present)))
    return language


def _languages(folder: Path) -> Counter[str]:
    """How many of a folder's pages come from each edition. Both use the same file names."""
    names = {file.name.removesuffix("_exercises.ipynb") for file in paths.BOOK.glob("*/**/*.ipynb")}
    notebooks = [*folder.glob("*.ipynb"), *folder.glob("exercises/*.ipynb")]
    ours = (file for file in notebooks if {file.name, file.stem.removesuffix("_exercises")} & names)
    contents = b"".join(file.read_bytes() for file in ours)
    calls = {code: rf"course.setup(\"{code}\")".encode() for code in paths.LANGUAGES}
    return +Counter({code: contents.count(call) for code, call in calls.items()})
