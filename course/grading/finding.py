"""Find the submitted files in a folder, as learning platforms deliver them."""

import contextlib
import io
import os
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import IO

from course.grading.platforms import is_receipt
from course.grading.status import Status, Ungradable
from course.language import worded
from course.notebooks.copies import data_files
from course.writing import LEDGER

MAX_BYTES = 20_000_000
# The platform's archive, and a student's own inside it.
MAX_ZIP_DEPTH = 2

_UTF8_NAME = 0x800  # The flag of a zip member whose name is declared to be UTF-8.
_APPLE_DOUBLE = b"\x00\x05\x16\x07"  # How the "._" file that macOS puts beside another begins.
# The files and folders that systems, tools and `course lab` keep for themselves.
_TOOLS = {"__MACOSX", ".DS_Store", ".git", ".venv", ".virtual_documents", "__pycache__"}
_TOOLS |= {"Thumbs.db", "desktop.ini", ".workspaces", LEDGER}


@dataclass(frozen=True)
class Found:
    """A file, or else the reason why something that may hold work cannot be opened."""

    name: str
    source: Callable[[], IO[bytes]] | Ungradable

    def read(self) -> bytes:
        """The file's bytes. No more than the limit is read, whatever size an archive claims."""
        if isinstance(self.source, Ungradable):
            raise self.source
        try:
            with self.source() as file:
                content = file.read(MAX_BYTES + 1)
        except Exception as error:  # Each of zip's decompressors has errors of its own.
            raise Ungradable(
                Status.UNREADABLE, worded("It cannot be read: {cause}", cause=error)
            ) from error
        if len(content) > MAX_BYTES:
            raise Ungradable(Status.TOO_LARGE, worded("It is over {n} MB.", n=MAX_BYTES // 10**6))
        return content


def find(root: Path, own: Sequence[Path] = ()) -> Iterator[Found]:
    """Every file under a folder or in a zip archive. Read each before asking for the next.

    The instructor's `own` files are passed over.
    """
    passed_over = {path.resolve() for path in own}
    pending = [root]  # Not recursion, so that no depth of folders is too much.
    while pending:
        path = pending.pop()
        name = _decode(
            os.fsencode(path.name if path == root else path.relative_to(root).as_posix())
        )
        try:
            if path != root and path.is_symlink():
                yield _unreadable(name, worded("It is a link, and links are not followed."))
            elif path != root and path.resolve() in passed_over:
                continue
            elif path.is_dir():
                pending += sorted((p for p in path.iterdir() if p.name not in _TOOLS), reverse=True)
            elif not path.is_file():
                yield _unreadable(name, worded("It is not a regular file."))
            elif _is_litter(found := Found(name, partial(_on_disk, path))):
                continue
            elif path.suffix.lower() == ".zip":
                yield from _members(name, partial(_on_disk, path), depth=1)
            else:
                yield found
        except OSError as error:
            yield _unreadable(name, worded("It cannot be read: {cause}", cause=error.strerror))


def _members(name: str, source: Callable[[], IO[bytes]], depth: int) -> Iterator[Found]:
    try:
        with source() as file, zipfile.ZipFile(file) as archive:
            is_empty = True
            for member in archive.infolist():
                read_as = "utf-8" if member.flag_bits & _UTF8_NAME else "cp437"
                inner = _decode(member.orig_filename.encode(read_as)).replace("\\", "/")
                found = Found(f"{name}/{inner}", partial(archive.open, member))
                if (
                    inner.endswith("/")
                    or _TOOLS.intersection(inner.split("/"))
                    or _is_litter(found)
                ):
                    continue
                is_empty = False
                if not inner.lower().endswith(".zip"):
                    yield found
                elif depth < MAX_ZIP_DEPTH:
                    yield from _members(found.name, partial(_in_memory, found), depth + 1)
                else:
                    yield _unreadable(
                        found.name, worded("Archives are nested too deeply. Unpack it.")
                    )
            if is_empty:
                note = worded("The archive holds no work. Ask for it again.")
                yield Found(name, Ungradable(Status.NOT_A_NOTEBOOK, note))
    except Ungradable as problem:
        yield Found(name, problem)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        yield _instead_of_archive(Found(name, source))


def _instead_of_archive(found: Found) -> Found:
    """A notebook that was renamed, as for a platform that takes only zips, or else the fault."""
    with contextlib.suppress(Ungradable):
        if is_notebook(found.read()):
            return found
    return Found(found.name, Ungradable(Status.DAMAGED, worded("It is not a sound zip archive.")))


def _on_disk(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_memory(found: Found) -> IO[bytes]:
    return io.BytesIO(found.read())


def _unreadable(name: str, note: str) -> Found:
    return Found(name, Ungradable(Status.UNREADABLE, note))


def is_notebook(content: bytes) -> bool:
    """Whether a file is laid out as a notebook. Its name cannot tell: a copy may have any."""
    text = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return text.startswith(b"{") and b'"cells"' in text


def _is_litter(found: Found) -> bool:
    """Whether macOS, the platform or the course made a file, by its name and its content both."""
    name = PurePosixPath(found.name).name
    with contextlib.suppress(Ungradable):
        if name.startswith("._"):
            return found.read().startswith(_APPLE_DOUBLE)
        # Not by comparing bytes, since data may be an earlier release's, or saved again by Excel.
        if is_receipt(name) or name in _data_names():
            return not is_notebook(found.read())
    return False


@cache
def _data_names() -> set[str]:
    return {path.name for path in data_files()}


def _decode(name: bytes) -> str:
    """A file name as text. Archives made on Japanese Windows hold names in cp932."""
    for encoding in ("utf-8", "cp932"):
        with contextlib.suppress(UnicodeDecodeError):
            return unicodedata.normalize("NFC", name.decode(encoding))
    return name.decode("cp437")
