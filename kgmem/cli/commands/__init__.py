"""One module for each command, named after it, whose `command` is a function or a `typer.Typer`.

All of them are imported for `--help`, so each imports what is heavy inside its function.
"""
