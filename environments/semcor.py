"""Reads SemCor 3.0, the part of the Brown corpus that was sense-tagged at Princeton University."""

import gzip
import io
import os
import re
import tarfile
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

from kgmem.errors import InputError

_REMEDY = (
    "Give semcor3.0.tar.gz or its folder, from https://web.eecs.umich.edu/~mihalcea/downloads.html#semcor."
)
_TAGFILE = re.compile(r"(?:^|/)(brown[12]/tagfiles/br-[a-z]\d\d)(?:\.xml)?$")
_WORD = re.compile(r"<wf\b([^<>]*)>[^<>]*</wf>")
_LEMMA, _SENSE = (re.compile(rf'\s{name}="?([^\s"]+)') for name in ("lemma", "wnsn"))


class Word(NamedTuple):
    lemma: str
    sense: str
    """Its WordNet sense number, or several joined by semicolons."""


def read_semcor(path: str | os.PathLike[str]) -> list[Word]:
    """The words of brown1 and brown2 that have a lemma and a sense other than 0, with files in name order.

    The path is a tar or zip archive, or a folder. Attributes may be quoted, as in the XML editions.
    """
    source = Path(path).expanduser()
    if not source.exists():
        raise InputError(f"There is no corpus at {source}. {_REMEDY}")
    try:
        files = _tagfiles(source)
    except (OSError, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{source} is damaged, or is not an archive: {cause}. {_REMEDY}") from error
    words = []
    for name in sorted(files):
        text = files[name].decode("utf-8", errors="replace")
        tags = _WORD.findall(text)
        if not text.rstrip().endswith("</contextfile>") or len(tags) != text.count("<wf"):
            raise InputError(f"{name} in {source} is damaged: it is cut short, or a tag is broken. {_REMEDY}")
        for tag in tags:
            lemma, sense = _LEMMA.search(tag), _SENSE.search(tag)
            if lemma and sense and sense[1] != "0":
                words.append(Word(lemma[1], sense[1]))
    if not words:
        raise InputError(f"{source} has no tagged words under brown1/tagfiles or brown2/tagfiles. {_REMEDY}")
    return words


def _tagfiles(source: Path) -> dict[str, bytes]:
    if source.is_dir():
        paths = source.resolve().rglob("br-*")
        return {found[1]: file.read_bytes() for file in paths if (found := _TAGFILE.search(file.as_posix()))}
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as zipped:
            return {found[1]: zipped.read(n) for n in zipped.namelist() if (found := _TAGFILE.search(n))}
    content = source.read_bytes()
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)  # tarfile stops before the checksum, and would miss damage
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return {
            found[1]: file.read()
            for member in archive
            if (found := _TAGFILE.search(member.name))
            and member.isfile()
            and (file := archive.extractfile(member))
        }
