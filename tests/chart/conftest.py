import pytest

from tests.lab.release import Release


@pytest.fixture
def release(lab):
    """A release for the test to install. It is uninstalled afterwards."""
    release = Release(lab.cluster)
    yield release
    release.uninstall()
