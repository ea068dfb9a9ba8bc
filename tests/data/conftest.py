import pytest

from tests.data import made


@pytest.fixture(scope="session")
def some():
    return [*map(made.dialogue, range(40)), made.dialogue(40, texts=made.AWKWARD)]


@pytest.fixture
def imported(sample, some, tmp_path):
    """A study that holds them."""
    return made.bring("outside", made.written("jsonl", some, tmp_path / "source"))[0]
