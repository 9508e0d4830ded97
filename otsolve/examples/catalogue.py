"""The names, descriptions and paths of the bundled examples."""

import difflib
from pathlib import Path

from otsolve.utils.errors import InputError

DESCRIPTIONS = {
    "dutch.txt": "Final devoicing: three small tableaux with winners. Start here",
    "korean.txt": "Voicing and aspiration in Korean: a rich base",
    "azba.txt": "Voicing in obstruent clusters: a rich base",
    "azba-observed.txt": "Azba with the ten forms that the online model mislearns",
    "vowels.txt": "Vowel height and rounding: a rich base",
    "gordon.txt": "Gordon's (2002) twelve stress constraints",
    "rounding.txt": "Vowel rounding, with counts of languages from the database UPSID",
    "finnish.txt": "Vowel coalescence in Finnish: two inputs, no winners",
    "td-aave.txt": "Token counts of t/d deletion in AAVE",
    "td-british.txt": "The same in British English",
    "td-chicano.txt": "The same in Chicano English",
    "td-jamaican.txt": "The same in Jamaican English",
    "td-tejano.txt": "The same in Tejano English",
    "riggle-steps.txt": "Three steps of the r-volume learner",
    "riggle-chain.txt": "Chained tableaux, each doubling the typology",
    "riggle-circle.txt": "Three tableaux whose rankings run in a circle",
    "riggle-six.txt": "One input with a winner for each of six rankings",
    "pater.txt": "Pater's chain of ERCs, on which the GLA does not converge",
    "cv-system.toml": "A system: Prince and Smolensky's CV syllables, with deletion and insertion",
    "dutch-system.toml": "A system: final devoicing, with the constraints of dutch",
    "korean-system.toml": "A system: voicing and aspiration in Hayes's Pseudo-Korean",
    "azba-system.toml": "A system: voicing in obstruent clusters, with the constraints of azba",
    "lombardi-system.toml": "A system: voicing assimilation and neutralisation, after Lombardi",
    "ilokano-system.toml": "A system: hiatus resolution in Ilokano",
    "vesik-system.toml": "A system: Vesik's 74 constraints on Finnic vowel harmony",
    "gordon-system.toml": "A system: Gordon's stress constraints",
    "feet-system.toml": "A system: Tesar and Smolensky's metrical feet",
    "azba-features.toml": "For `online`: Azba by features, without positions",
    "vowel-features.toml": "For `online`: the vowels by features",
    "marked-zeros.toml": "For `online`: fails from equal faithfulness values",
}
PATHS = {Path(file).stem: Path(__file__).with_name(file) for file in DESCRIPTIONS}


def example_path(name: str) -> Path:
    """Return the path of a bundled example.

    Parameters
    ----------
    name : str
        A name that ``otsolve example`` lists.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> example_path("azba-features").name
    'azba-features.toml'
    """
    stem = Path(name).stem.lower()
    if stem not in PATHS:
        nearest = difflib.get_close_matches(stem, PATHS, n=1)
        hint = f"the nearest name is {nearest[0]!r}" if nearest else "`otsolve example` lists them"
        raise InputError(f"there is no example {name!r}; {hint}")
    return PATHS[stem]
