"""A session that needs an image, beside an image that nothing needs."""

import pytest


@pytest.fixture
def orphan(home):
    """Every home here has one, and a healthy session: a home that is kept whole fails too."""
    home.session("Healthy")
    return home.image("orphan.png").path


@pytest.fixture
def image(home):
    return home.image("needed.png")


@pytest.fixture
def session(home, image):
    session = home.session("Under test")
    session.say("Some words. " * 20)
    session.say("Look", image)
    return session
