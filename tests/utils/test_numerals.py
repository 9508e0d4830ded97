import pickle
from fractions import Fraction

from otsolve.utils.numerals import printable

DIGITS = "1" + "0" * 5000


def test_long_integers():
    number = pickle.loads(pickle.dumps(printable(10**5000)))
    assert str(number) == repr(number) == f"{number:d}" == DIGITS
    assert f"{number:,}" == "100" + ",000" * 1666


def test_long_fractions():
    share = printable(Fraction(3, 10**5000))
    assert str(share) == f"{share}" == f"3/{DIGITS}"
    assert repr(share) == f"Fraction(3, {DIGITS})"
    assert share * 10**5000 == 3
