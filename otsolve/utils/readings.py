"""A record of how a file was read, which every answer repeats in one line."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """What a reader made of a file.

    >>> print(Reading("OTSoft table", 2, 5, 3, winners="column 3", left_out=("column 'H'",)))
    OTSoft table; 2 inputs, 5 candidates, 3 constraints; winners from column 3; left out column 'H'
    """

    format: str = ""
    inputs: int | None = None
    candidates: int | None = None
    constraints: int | None = None
    ercs: int | None = None
    winners: str = ""
    """Where the winners or frequencies came from, if there are any."""
    encoding: str = ""
    """The text encoding, unless it is UTF-8."""
    left_out: tuple[str, ...] = ()
    """The rows, columns and objects of the file that are not part of the data."""

    def __str__(self) -> str:
        counts = {"input": self.inputs, "candidate": self.candidates, "ERC": self.ercs}
        counts["constraint"] = self.constraints
        parts = [
            f"{self.format} in {self.encoding}" if self.encoding else self.format,
            ", ".join(
                f"{n:,} {noun}{'s' * (n != 1)}" for noun, n in counts.items() if n is not None
            ),
            f"winners from {self.winners}" if self.winners else "no winners" * (self.ercs is None),
            f"left out {', '.join(self.left_out)}" * bool(self.left_out),
        ]
        return "; ".join(filter(None, parts))
