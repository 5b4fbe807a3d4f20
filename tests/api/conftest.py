"""A session that stays, and an archive with a family in it for the tests of `import`."""

import pytest

from tests.archives import family
from tests.support import run


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "user" / "old.zip"


@pytest.fixture
def made(home, archive):
    made = family(home)
    run(home, "export", made.head.id, "-o", archive)
    return made


@pytest.fixture
def session(home):
    return home.session("Stays")
