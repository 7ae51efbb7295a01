"""Text for people to read, in which users' text must stay text."""


def printable(text: str) -> str:
    """The text on one line, with control characters and escape codes spelt out."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
