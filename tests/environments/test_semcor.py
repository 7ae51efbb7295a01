import shutil

import pytest

from kgmem.environments.semcor import Word, read_semcor
from kgmem.errors import InputError

FIRST = """<contextfile concordance=brown>
<wf cmd=ignore pos=DT>The</wf>
<wf cmd=done pos=NN lemma=kite wnsn=3 lexsn=1:06:00::>kites</wf>
<wf cmd=done pos=VB lemma=zoom wnsn=0 lexsn=2:38:09::>zoomed</wf>
</contextfile>
"""
SECOND = '<contextfile>\r\n<wf wnsn="2;1" lemma="o\'clock">o\'clock</wf>\r\n</contextfile>'


@pytest.fixture
def corpus(tmp_path):
    for name, text in [
        ("brown2/tagfiles/br-a01.xml", SECOND),
        ("brown1/tagfiles/br-k01", FIRST),
        ("brownv/tagfiles/br-a02", FIRST),
    ]:
        file = tmp_path / "semcor" / name
        file.parent.mkdir(parents=True)
        file.write_text(text)
    return tmp_path / "semcor"


@pytest.mark.parametrize("packing", [None, "gztar", "bztar", "tar", "zip"])
def test_folders_and_archives_give_the_same_words(corpus, packing):
    path = shutil.make_archive(corpus, packing, corpus) if packing else corpus
    assert read_semcor(path) == [Word("kite", "3"), Word("o'clock", "2;1")]


@pytest.mark.parametrize("text", [FIRST[:-20], FIRST.replace("kites</wf>", "ki"), ""])
def test_a_damaged_file_is_named(corpus, text):
    (corpus / "brown1/tagfiles/br-k01").write_text(text)
    with pytest.raises(InputError, match=r"br-k01 .* is damaged"):
        read_semcor(corpus)


@pytest.mark.parametrize(
    "damage", [lambda raw: raw[:-30], lambda raw: raw[:-8] + bytes(8), lambda raw: b"text", lambda raw: b""]
)
def test_a_damaged_archive_is_refused(corpus, damage):
    shutil.make_archive(corpus, "gztar", corpus)
    archive = corpus.with_suffix(".tar.gz")
    archive.write_bytes(damage(archive.read_bytes()))
    with pytest.raises(InputError, match="is damaged, or is not an archive"):
        read_semcor(archive)


def test_a_missing_or_empty_corpus_is_refused(corpus):
    with pytest.raises(InputError, match="no corpus at"):
        read_semcor(corpus / "elsewhere")
    with pytest.raises(InputError, match="no tagged words"):
        read_semcor(corpus / "brownv")
