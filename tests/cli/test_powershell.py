"""Files as Windows PowerShell 5.1 writes them with ``>`` and ``>>``: in UTF-16, with CRLF."""

import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def redirect(text, path):
    """``echo TEXT >> PATH``, which puts a byte order mark only at the start of a new file."""
    with open(path, "a", encoding="utf-16", newline="\r\n") as stream:
        print(text, file=stream)


@pytest.mark.parametrize(
    ("system", "words"),
    [("dutch-system", ["bɛd,bɛt", "bɛd-ən,bɛdən"]), ("korean-system", ["ta"])],
)
def test_a_system_and_its_words(cli, system, words):
    cli("example", system, "-o", "plain.toml")
    Path("plain.txt").write_text("\n".join(words), "utf-8")
    redirect(cli("example", system).stdout, "wide.toml")
    for word in words:
        redirect(word, "wide.txt")
    plain, wide = (
        cli("gen", f"{name}.toml", "--words", f"{name}.txt").stdout for name in ("plain", "wide")
    )
    assert words[0].split(",")[-1] in wide
    assert wide.replace("wide.", "plain.") == plain


def test_tableaux_and_an_answer_to_verify(cli):
    redirect(cli("example", "dutch").stdout, "dutch.txt")
    assert "☞  bɛt" in cli("show", "dutch.txt", "--solve").stdout
    redirect(json.dumps(cli("solve", "dutch.txt", "--json"), ensure_ascii=False), "answer.json")
    cli("verify", "dutch.txt", "--claim", "answer.json", code=0)


def test_utf_16_added_to_a_utf_8_file_is_refused(cli):
    cli("example", "dutch-system", "-o", "dutch.toml")
    Path("words.txt").write_text("bɛd,bɛt\n", "utf-8")
    redirect("bɛd-ən,bɛdən", "words.txt")
    errors = cli("solve", "dutch.toml", "--words", "words.txt", code=2).stderr
    assert "words.txt" in errors
    assert "encoding" in errors
