"""Fits paths into narrow columns."""

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from grepglass.tui.drawing import MUTED, plain, truncate_left


def short_path(path: str, width: int) -> str:
    """Leave out whole folders from the start, and if that is not enough, the name's middle."""
    if (cut := truncate_left(path, width)) == path or cut.startswith("…/"):
        return cut
    name = path[path.rfind("/", 0, -1) + 1 :]
    if cell_len(name) <= width:
        return name
    start = set_cell_size(name, max(0, width // 3))
    return start + truncate_left(name, width - cell_len(start))


def drawn_path(path: str, width: int, style: str = "") -> Content:
    """Draw a path with its folders muted, and its name in `style`."""
    folder, slash, name = short_path(path, width).rpartition("/")
    return plain(folder + slash, MUTED) + plain(name, style)
