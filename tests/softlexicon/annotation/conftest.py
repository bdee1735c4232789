import pytest

from tests.support import word_tagger


@pytest.fixture
def tagger(monkeypatch):
    return word_tagger.install(monkeypatch.setattr)


@pytest.fixture
def predict(tagger, command, tmp_path, monkeypatch):
    """Run `predict` in an empty folder. `tagger.seen` then holds the texts that this run tagged."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        tagger.seen.clear()
        return command("predict", "words", *arguments, fails=fails)

    return run
