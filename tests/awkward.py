"""Data whose every name is markup in one medium or another."""

from otsolve import Tableau, Tableaux

NAMES = [
    "Ident<b>&amp;",
    r"*a_b_#1\alpha",
    "$x^2$ 5%",
    "{Max}~|",
    "*[+ʃ]--ɛ̃",
    "</script><!--",
    '`q\' "w" **z**',
]
INPUT = r"/tʰ<i>ŋ&#\\/"
FORMS = ["[tʰa]_#", r"*<img>\par", "$ɾ$|{{ 1 }}", "ɣ^~%", "a&b", "`c`", "d"]


def awkward_tableaux():
    """Candidate i violates constraint i alone, and the last is the winner."""
    rows = [[int(row == column) for column in range(len(NAMES))] for row in range(len(FORMS))]
    return Tableaux([Tableau(INPUT, FORMS, rows, [0] * (len(FORMS) - 1) + [1])], NAMES)
