"""A feature typology: its forms, constraints, markedness graph and factors."""

from otsolve.display.blocks import Blocks, Facts, Table, describe
from otsolve.systems.feature_typologies import Conditions, FeatureSystem


def conditions_text(conditions: Conditions) -> str:
    """Which of the conditions (124) of Magri's handout a feature typology meets."""
    return ", ".join(f"{'not ' * (not met)}{name}" for name, met in conditions._asdict().items())


@describe.register
def _(system: FeatureSystem) -> Blocks:
    edges = ", ".join(f"{one}–{other}" for one, other in system.edges)
    every = " (every string of 0 and 1, all candidates for each other)" * (system.forms is None)
    facts = {
        "Features": ", ".join(system.features),
        "Forms": f"{system.form_count:,}{every}",
        "Constraints": ", ".join(system.constraints.names) or "none",
        "Markedness graph": edges or "no edges",
        "Factors": ", ".join("{" + ", ".join(f.features) + "}" for f in system.factors),
        "Conditions (124)": conditions_text(system.conditions),
    }
    yield Facts(facts)
    if system.forms is not None:
        classes = [", ".join(_form(*pair) for pair in forms.items()) for forms in system.gen]
        yield Table(["Gen", "Candidates for each other"], list(enumerate(classes, 1)), labels=2)
    if system.interactions:
        rows = [[i.name, ", ".join(i.features), ", ".join(i.pattern)] for i in system.interactions]
        yield Table(["Interaction", "Features", "Punishes"], rows, labels=3)


def _form(name: str, values: str) -> str:
    return name if name == values else f"{name} ({values})"
