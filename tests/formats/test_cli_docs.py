"""docs/cli.md has a section for each command, which names all its flags and no others."""

import re
from pathlib import Path

import pytest
import typer

from kgmem.cli import build_app

PAGE = (Path(__file__).parents[2] / "docs" / "cli.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^### kgmem (\S+)\n(.*?)(?=^#|\Z)", PAGE, re.DOTALL | re.MULTILINE))
ROOT = typer.main.get_command(build_app())


def named_flags(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def flags(command):
    return {
        flag for each in command.params for flag in (*each.opts, *each.secondary_opts) if flag[:2] == "--"
    }


SHARED = named_flags(PAGE.partition("## For all commands")[2].partition("\n## ")[0])


def test_each_command_has_a_section():
    assert SECTIONS.keys() == ROOT.commands.keys()
    assert flags(ROOT) <= SHARED


@pytest.mark.parametrize("name", ROOT.commands)
def test_a_section_names_its_commands_flags(name):
    command, section = ROOT.commands[name], SECTIONS[name]
    subcommands = getattr(command, "commands", {})
    assert all(f"kgmem {name} {each}" in section for each in subcommands)
    real = flags(command).union(*map(flags, subcommands.values()))
    assert real - SHARED <= named_flags(section) <= real
