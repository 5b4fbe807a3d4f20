"""A session that stays, and an archive with a conversation in it for the tests of `import`."""

import pytest

from tests.archives import conversation
from tests.support import run


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "user" / "old.zip"


@pytest.fixture
def made(home, archive):
    made = conversation(home)
    run(home, "export", made.head.id, "-o", archive)
    return made


@pytest.fixture
def session(home):
    return home.session("Stays")
