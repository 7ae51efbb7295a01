"""Ways for a person to look at a memory: a page, a figure, and a notebook's cell."""

from kgmem.show.figure import write_png
from kgmem.show.notebook import notebook_html
from kgmem.show.page import write_html

__all__ = ["notebook_html", "write_html", "write_png"]
