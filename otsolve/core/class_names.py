"""What the name of a constraint says about its class: faithfulness (F) or markedness (M)."""

import re
import unicodedata
from typing import Literal

NameClass = Literal["F", "M", "perhaps F"]

# A word starts at a capital or after a non-letter: IdentVoice, BDMax and MAX-IO hold two each.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SMALL_CAPITALS = str.maketrans("ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡʏᴢ", "abcdeffghijklmnopqrstuvwyz")
_RELATION = "io|oi|br|bd|bi|ba|bt|oo"
_FAITHFULNESS = re.compile(
    rf"(?:{_RELATION})?(?:(?:ident|faith|contig|linearit|integrit|uniformit|anchor).*"
    rf"|(?:id|dep|dependence|map)(?:{_RELATION}|[cv])?)"
)
_MAX = re.compile(rf"(?:{_RELATION})?max(?:imality|{_RELATION}|[cv])?")
_BEFORE_MAX = re.compile(rf"{_RELATION}|root|rt|stem|head|affix|base|pos|lex|[cv]")
_OF_SIZE = re.compile(r"bin|binarity|match\w*|branch\w*|maximal|maximi[sz]e")
_PERHAPS = re.compile(r"(?:max|dep|parse|fill|preserv|reali[sz]e|delet|epenth|insert|metathes).*")
_PROSODIC_PARSE = re.compile(r"parse\W*(?:syl|σ|s$|f(?:oo)?t|mora|μ)", re.IGNORECASE)
_OTHER_OUTPUT = frozenset({"br", "bd", "bi", "ba", "bt", "oo"})
_FOOT = re.compile(r"ft|foot|feet|iamb.*|troch.*")


def words_of(name: str) -> list[str]:
    """The words of a name, in small letters.

    >>> words_of("BD-MaxC"), words_of("Iᴅᴇɴᴛ(voice)")
    (['bd', 'max', 'c'], ['ident', 'voice'])
    """
    plain = unicodedata.normalize("NFKC", name).translate(_SMALL_CAPITALS)
    return [word.lower() for word in _WORD.findall(plain)]


def class_by_name(name: str) -> NameClass | None:
    """The class that a name points to, or None if it says nothing.

    >>> [class_by_name(name) for name in ("MAXIO", "binMaxBranches", "Fill", "Agree")]
    ['F', 'M', 'perhaps F', None]
    """
    words = words_of(name)
    if name.startswith(("F:", "M:")):
        return "F" if name[0] == "F" else "M"
    if name.startswith("*"):
        return "F" if words[:1] == ["map"] else "M"
    if any(map(_FAITHFULNESS.fullmatch, words)):
        return "F"
    if any(map(_OF_SIZE.fullmatch, words)) or _PROSODIC_PARSE.match(name) or "align" in words:
        return "M"
    for position, word in enumerate(words):
        if _MAX.fullmatch(word) and all(map(_BEFORE_MAX.fullmatch, words[:position])):
            return "F"
    return "perhaps F" if any(map(_PERHAPS.fullmatch, words)) else None


def compares_outputs(name: str) -> bool:
    """Whether this is faithfulness to a base, as Max-BR is, and not to the input."""
    return not _OTHER_OUTPUT.isdisjoint(words_of(name))


def mentions_feet(name: str) -> bool:
    """Whether the name is about metrical feet, as FtBin and Trochee are."""
    return any(map(_FOOT.fullmatch, words_of(name)))
