import pytest
from hands import Person
from studios import Studio
from widgets import QUICK

import purrform


@pytest.fixture
def studio_command():
    return None


@pytest.fixture
def idle_studio(tmp_path, studio_command):
    """A Studio that has not been started. It must never write a traceback."""
    with Studio(tmp_path / "home", studio_command) as studio:
        yield studio
    assert "Traceback" not in studio.errors, studio.errors


@pytest.fixture
def studio(idle_studio):
    """A running Studio with a new take, whose engine is ready."""
    idle_studio.start().connect().close()
    return idle_studio


@pytest.fixture
def client(studio):
    return studio.connect()


@pytest.fixture
def page(studio, new_page):
    """The studio's page, with a new take."""
    page = new_page(paints=False)
    page.goto(studio.url)
    return page


@pytest.fixture
def person_with(idle_studio, new_page):
    """Starts a studio on a take, as `take.purr`. Gives a Person, paused at the take's start."""

    def visit(take, **options):
        purrform.save(take, idle_studio.home / "take.purr")
        me = Person(new_page(**QUICK | options)).visit(idle_studio.start("take.purr").url)
        me.page.keyboard.press("End")
        me.page.keyboard.press("Home")
        return me

    return visit


@pytest.fixture(scope="module")
def shared_studio(tmp_path_factory):
    """A running Studio for all of a file's tests, which must not get in each other's way."""
    with Studio(tmp_path_factory.mktemp("home")) as studio:
        studio.start().connect().close()
        yield studio
    assert "Traceback" not in studio.errors, studio.errors
