"""The lines to try, with which each command's help ends."""


def to_try(lines: str) -> str:
    r"""Command lines as a paragraph that Click leaves unwrapped.

    They have no ``&&``, and pipe only ASCII, so that they work in every version of PowerShell.

    >>> to_try("otsolve example -o all\notsolve solve all/dutch.txt").splitlines()[1:]
    ['Try: otsolve example -o all', '     otsolve solve all/dutch.txt']
    """
    return "\b\nTry: " + lines.replace("\n", "\n     ")
