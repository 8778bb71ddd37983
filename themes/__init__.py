"""Colours and stylesheets. Stylesheets and widgets name colours only by theme variable."""

from importlib import resources


def stylesheet(name: str) -> str:
    """The text of `NAME.tcss` in this folder."""
    return resources.files(__name__).joinpath(f"{name}.tcss").read_text(encoding="utf-8")
