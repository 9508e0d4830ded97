"""Read a Praat text file as Praat does: as a stream of strings, choices and numbers."""

import re

from otsolve.formats import cells
from otsolve.utils.errors import InputError

# Comments and words such as "candidate [1]:" are skipped. The last case is the end of the file,
# or else a string or choice that is never closed.
_VALUE = re.compile(
    r'(?:\s++|!.*+|[^\s"<+\-0-9](?:[^\s!]++|(?<![\d."])!)*+)*+'
    r'(?:"(?P<string>[^"]*+(?:""[^"]*+)*+)"|<(?P<choice>[^\s>]*+)>|(?P<number>[+\-0-9][^\s!]*+)'
    r"|(?P<end>))"
)
_WHOLE_NUMBERS = re.compile(r"(?: [0-9]{1,15})++(?!\S)")


class ValueStream:
    """The values of a file, in order. Each ``what`` describes a value for error messages."""

    def __init__(self, text: str) -> None:
        self._text, self._latest = text, 0
        self._move_to(0)

    def _move_to(self, position: int) -> None:
        upcoming = _VALUE.match(self._text, position)
        assert upcoming  # The pattern matches anywhere.
        self._upcoming = upcoming

    def error(self, cause: str) -> InputError:
        """An error on the line of the latest value."""
        return InputError(cause, row=1 + self._text.count("\n", 0, self._latest))

    def _take(self, kind: str, what: str) -> str:
        value, found = self._upcoming, self._upcoming.lastgroup or "end"
        self._latest = value.start(found)
        if found == kind and (kind != "end" or self._latest == len(self._text)):
            self._move_to(value.end())
            return value[kind]
        if found == "end":
            raise self.error(f"the file is cut off, or a quotation mark is missing, before {what}")
        raise self.error(f"expected {what}, not {value[found][:40]!r}")

    def string(self, what: str) -> str:
        """The next value, which must be a quoted string."""
        return self._take("string", what).replace('""', '"')

    def choice(self, what: str) -> str:
        """The next value, which must be a word in angle brackets."""
        return self._take("choice", what)

    def number(self, what: str) -> float:
        """The next value, which must be a decimal number or a fraction."""
        numerator, slash, denominator = (word := self._take("number", what)).partition("/")
        try:
            value = cells.number(numerator, "a number")
            return value / cells.number(denominator, "a number") if slash else value
        except (InputError, ZeroDivisionError):
            raise self.error(f"{word!r} is not a number") from None

    def marks(self, count: int) -> str:
        """A candidate's ``count`` numbers of violations, as decimals that each follow a space."""
        marks = ""
        if run := _WHOLE_NUMBERS.match(self._text, self._upcoming.start()):  # This is for speed.
            marks, self._latest = run[0], run.end()
            self._move_to(run.end())
        while not marks or self._upcoming.lastgroup in ("number", "choice"):
            marks += " " + cells.number_text(self.number("the candidate's violations"))
        if (found := marks.count(" ")) != count:
            raise self.error(f"expected {count} violation counts, not {found}")
        return marks

    def count(self, what: str, least: int = 0, most: float = float("inf")) -> int:
        """The next value, which must be a whole number within these bounds."""
        value = self.number(what)
        if value != int(value) or not least <= value <= most:
            raise self.error(f"{value:g} cannot be {what}")
        return int(value)

    @property
    def at_end(self) -> bool:
        """Whether no further value can be read."""
        return self._upcoming.lastgroup == "end"

    def skip_to(self, string: re.Pattern[str]) -> None:
        """Skip all values before the next string that matches, or else to the end."""
        while not self.at_end and not string.fullmatch(self._upcoming["string"] or ""):
            self._move_to(self._upcoming.end())

    def finish(self) -> None:
        """Check that no value is left."""
        self._take("end", "the end, by the counts that the file gives")
