"""Printing for the terminal, where users' text must stay text."""


def printable(text: str) -> str:
    """The text on one line, with control characters and escape codes spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
