"""Command lines as a user types them, run in the current folder.

Pipelines of ``otsolve``, ``cat``, ``echo`` and ``printf`` run in this process, which is quick and
needs no shell. Any other line goes to bash, and skips its test on Windows.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest
from click.testing import CliRunner

from otsolve.cli.main import program

ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
}
# On Windows, a program named bash may run its lines in Linux, under WSL.
HAS_BASH = os.name == "posix" and shutil.which("bash") is not None

_NEEDS_A_SHELL = re.compile(r"[$`\n]|\s#|\d>")
# The shell expands $ and ` in the text unless the end mark is quoted.
_HERE_DOCUMENT = re.compile(r"(.*?)<<\s*(')?(\w+)'?\n((?(2)(?s:.*)|[^$`]*)\n)\3")


def run(line, last_code=0):
    """The exit code, and what both streams printed."""
    if line.endswith("echo $?"):
        command = line.removesuffix("echo $?").rstrip("; ")
        code, printed = run(command) if command else (last_code, "")
        return 0, f"{printed}{code}\n"
    here = _HERE_DOCUMENT.fullmatch(line)
    words = _words(here[1] if here else line.replace("\\\n", ""))
    redirect, target = words[-2:] if words[-2:-1] in ([">"], [">>"]) else (None, None)
    runs = groupby(words[:-2] if target else words, key="|".__eq__)
    stages = [list(stage) for is_pipe, stage in runs if not is_pipe]
    if not stages or not all(s[0] in _PROGRAMS and all(map(_is_word, s)) for s in stages):
        return _in_bash(f"(exit {last_code})\n{line}")
    piped, printed = here[4].encode() if here else b"", ""
    for name, *arguments in stages:
        code, piped, errors = _PROGRAMS[name](arguments, piped)
        printed += errors
    if not target:
        return code, printed + piped.decode().replace(os.linesep, "\n")
    with open(target, "wb" if redirect == ">" else "ab") as stream:
        stream.write(piped)
    return code, printed


def _words(line):
    if _NEEDS_A_SHELL.search(line):
        return []
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


def _is_word(token):
    return not re.fullmatch(r"[();<>|&]+", token)


def _in_bash(script):
    if not HAS_BASH:
        pytest.skip("needs bash")
    finished = subprocess.run(
        ["bash", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=ENVIRONMENT,
        encoding="utf-8",
    )
    return finished.returncode, finished.stdout


def _otsolve(arguments, stdin):
    outcome = CliRunner().invoke(
        program, arguments, input=stdin, catch_exceptions=False, prog_name="otsolve"
    )
    return outcome.exit_code, outcome.stdout_bytes, outcome.stderr


def _cat(paths, stdin):
    return 0, b"".join(Path(path).read_bytes() for path in paths) if paths else stdin, ""


def _echo(words, stdin):
    return 0, f"{' '.join(words)}\n".encode(), ""


def _printf(arguments, stdin):
    pattern, *values = arguments
    pattern = pattern.replace(r"\n", "\n").replace(r"\t", "\t")
    return 0, ("".join(pattern % value for value in values) or pattern).encode(), ""


# Each takes its arguments and standard input, and returns its exit code, output and errors.
_PROGRAMS = {"otsolve": _otsolve, "cat": _cat, "echo": _echo, "printf": _printf}
