"""Command lines as a user types them, run in the current folder."""

import os
import re
import shlex
import subprocess
import sys
from itertools import groupby
from pathlib import Path

from click.testing import CliRunner

from otsolve.cli.main import program

ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTHONIOENCODING": "utf-8",
}
_NEEDS_A_SHELL = re.compile(r"[$`\n]|\s#|\d>")


def run(line, last_code=0):
    """The exit code, and what both streams printed."""
    words = _words(line)
    target = words[-1] if words[-2:-1] == [">"] else None
    runs = groupby(words[:-2] if target else words, key="|".__eq__)
    stages = [list(stage) for is_pipe, stage in runs if not is_pipe]
    if stages and all(s[0] == "otsolve" and all(map(_is_word, s)) for s in stages):
        return _in_this_process(stages, target)
    finished = subprocess.run(
        ["bash", "-c", f"(exit {last_code})\n{line}"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=ENVIRONMENT,
        encoding="utf-8",
    )
    return finished.returncode, finished.stdout


def _words(line):
    if _NEEDS_A_SHELL.search(line):
        return []
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


def _is_word(token):
    return not re.fullmatch(r"[();<>|&]+", token)


def _in_this_process(stages, target):
    """A pipeline of otsolve alone, without paying for the imports each time."""
    piped, printed = b"", ""
    for _, *arguments in stages:
        outcome = CliRunner().invoke(
            program, arguments, input=piped, catch_exceptions=False, prog_name="otsolve"
        )
        piped, printed = outcome.stdout_bytes, printed + outcome.stderr
    if target:
        Path(target).write_bytes(piped)
    return outcome.exit_code, printed + ("" if target else piped.decode())
