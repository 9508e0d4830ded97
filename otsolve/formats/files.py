"""Read and decode a file or standard input, and write a file atomically."""

import atexit
import codecs
import errno
import io
import os
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeAlias

from otsolve.utils.errors import InputError
from otsolve.utils.options import option

FilePath: TypeAlias = str | os.PathLike[str]

STANDARD_STREAM = "-"
MAX_BYTES = 256 * 2**20
_CHUNK_BYTES = 2**18
_DETECTED_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ENCODING_NAMES = {"utf-8": "", "utf-8-sig": "", "utf-16": "UTF-16", "cp1252": "Windows-1252"}
_BAD_PATH_ERRORS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENAMETOOLONG, errno.EINVAL)
_INVISIBLE = {"\r\n": "\n", "\r": "\n", "\ufeff": "", "\u200b": "", "\u00a0": " "}


def name_of(path: FilePath) -> str:
    """The name of a file, for messages."""
    return "standard input" if path == STANDARD_STREAM else os.fspath(path)


def located(path: FilePath) -> str:
    """The absolute path, which stays valid after a change of directory."""
    return STANDARD_STREAM if path == STANDARD_STREAM else os.path.abspath(path)


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Add this file's name to any ``InputError`` raised in the block that names no file."""
    try:
        yield
    except InputError as error:
        error.file = error.file or file
        raise


@contextmanager
def in_row(number: int, column: int | None = None) -> Iterator[None]:
    """Add this row and column, both counted from 1, to any ``InputError`` raised in the block."""
    try:
        yield
    except InputError as error:
        error.row, error.column = number, column
        raise


def read_bytes(path: FilePath) -> bytes:
    """The content of a file, or of standard input for ``-``."""
    content, is_stdin = io.BytesIO(), path == STANDARD_STREAM
    with naming(name_of(path)):
        if os.path.isdir(path) and not is_stdin:
            raise InputError("this is a folder, not a file")
        try:
            with nullcontext(sys.stdin.buffer) if is_stdin else open(path, "rb") as stream:
                # One read of the limit would allocate all of it, however small the file.
                while chunk := stream.read1(_CHUNK_BYTES):  # type: ignore[union-attr]
                    content.write(chunk)
                    if content.tell() > MAX_BYTES:
                        raise InputError(
                            f"the file is larger than the limit of {MAX_BYTES >> 20} MB"
                        )
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from None
        if not content.tell():
            raise InputError("the file is empty")
    return content.getvalue()


def decode(content: bytes, encoding: str | None = None) -> str:
    r"""UTF-8, UTF-16 or Windows-1252 as text whose lines end in ``\n``.

    >>> decode(b"caf\xe9\r\n")
    'café\n'
    """
    return decode_and_name(content, encoding)[0]


def decode_and_name(content: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text as :func:`decode` gives it, and the name of its encoding unless that is UTF-8."""
    if encoding is None:
        from charset_normalizer import from_bytes

        # Phonetic text looks like noise to the detector, so give it no sample to judge. It then
        # takes the first encoding in which the bytes are valid.
        match = from_bytes(
            content,
            steps=1,
            chunk_size=0,
            cp_isolation=_DETECTED_ENCODINGS,
            preemptive_behaviour=False,
        ).best()
        text, encoding = (None, "") if match is None else (str(match), match.encoding)
    else:
        try:
            text = content.decode(encoding)
        except LookupError:
            raise InputError(f"{encoding!r} is not the name of a text encoding") from None
        except UnicodeError as error:
            raise InputError(f"the file is not in {encoding}: {error}") from None
    if text is None or "\0" in text:
        raise InputError(
            f"this is a binary file, or text whose encoding {option('encoding')} must name"
        )
    name = codecs.lookup(encoding).name
    return normalised(text), _ENCODING_NAMES.get(name, name)


def normalised(text: str) -> str:
    """Normalise line ends, invisible characters and accents, so that what looks equal is."""
    for invisible, plain in _INVISIBLE.items():
        text = text.replace(invisible, plain)
    return unicodedata.normalize("NFC", text)


def read_text(path: FilePath, encoding: str | None = None) -> str:
    """The text of a file, or of standard input for ``-``."""
    with naming(name_of(path)):
        return decode(read_bytes(path), encoding)


def check_target(path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
    """Refuse to write to a path that cannot be a file, or that leads to one of the inputs."""
    if path == STANDARD_STREAM:
        return
    with naming(os.fspath(path)):
        if os.path.isdir(path):
            raise InputError("this is a folder, not a file")
        if not os.path.isdir(os.path.dirname(path) or os.curdir):
            raise InputError("cannot write it: its folder does not exist")
        if os.path.isfile(path) and any(_same_file(path, source) for source in inputs):
            raise InputError("this file is an input, so it is not replaced; choose another name")
        if os.path.isfile(path) and not os.access(path, os.W_OK):
            raise InputError("cannot write it: the file is read-only")


def _same_file(path: FilePath, source: FilePath) -> bool:
    try:
        read = os.fstat(0) if source == STANDARD_STREAM else os.stat(source)
    except OSError:
        return False
    return os.path.samestat(read, os.stat(path))


def write_file(
    path: FilePath,
    content: str | bytes | Iterable[str | bytes | memoryview],
    inputs: Iterable[FilePath] = (),
) -> None:
    """Write all of the content or none, and never over an input. ``-`` is standard output.

    Content that comes in chunks is written as it comes. Text is written as UTF-8. A path that
    cannot be written to raises ``InputError``. Any other failure, such as a full disk, raises an
    ``OSError`` that names the file.
    """
    check_target(path, inputs)
    parts = [content] if isinstance(content, str | bytes) else content
    chunks = (part.encode() if isinstance(part, str) else part for part in parts)
    try:
        if path == STANDARD_STREAM:
            sys.stdout.flush()
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.buffer.flush()
        elif os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as stream:  # A pipe or a device has no content to protect.
                stream.writelines(chunks)
        else:
            _replace(Path(path).resolve(), chunks)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == STANDARD_STREAM else os.fspath(path)
        # On Windows, a closed pipe gives EINVAL, and a file open in Word or Excel is "denied".
        if error.errno in _BAD_PATH_ERRORS and path != STANDARD_STREAM:
            advice = "; close it if another program has it open" if os.path.isfile(path) else ""
            raise InputError(f"cannot write it: {error.strerror}{advice}", file=name) from None
        raise OSError(error.errno, error.strerror, name) from error


def _replace(target: Path, chunks: Iterable[bytes | memoryview]) -> None:
    """Write a draft beside the target, and rename it once it is complete."""
    draft = target.with_name(f".otsolve-{os.urandom(6).hex()}.tmp")
    cleanup = ExitStack()
    cleanup.callback(draft.unlink, missing_ok=True)
    atexit.register(cleanup.close)  # A forced exit skips ``finally`` but runs the exit functions.
    try:
        with open(draft, "xb") as stream:
            cleanup.callback(stream.raw.close)  # Windows cannot delete an open file.
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        cleanup.close()
        atexit.unregister(cleanup.close)
