"""Ways for a person to look at a memory: a page and a figure."""

from kgmem.show.figure import write_png
from kgmem.show.page import write_html

__all__ = ["write_html", "write_png"]
