"""Let an object print as a summary, and draw itself in a notebook."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar


class Displayed:
    """Something that prints as a summary, and draws itself in a notebook.

    ``view`` names the module of ``otsolve.display.views`` that describes it.
    """

    view: ClassVar[str]

    def _display(self, function: str, *arguments: Any, **options: Any) -> Any:
        """Call a function of ``otsolve.display.render`` on this object.

        This is the only import in the package that runs against the layers.
        """
        from otsolve.display import render

        return getattr(render, function)(self, *arguments, **options)

    def _call_view(self, function: str, *arguments: Any, **options: Any) -> Any:
        """Call a function of this object's view, such as ``plot``, on it."""
        return self._display("call_view", function, *arguments, **options)

    def __str__(self) -> str:
        return self._display("render", "text")

    def _repr_html_(self) -> str:
        return self._display("render", "notebook")

    def to_markdown(self) -> str:
        """The summary as Markdown."""
        return self._display("render", "markdown")

    def to_latex(self) -> str:
        """The summary as LaTeX."""
        return self._display("render", "latex")


def dataframe(rows: Iterable[Sequence[object]], columns: Sequence[str] | None = None) -> Any:
    """A pandas table. pandas is optional, so it is imported on first use."""
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)
