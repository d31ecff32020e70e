import pytest

from tests.lab import ControlPlane, Server


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        yield server
        assert "Traceback" not in server.output


@pytest.fixture(scope="module")
def cluster(tools, tmp_path_factory):
    """A control plane that the tests may break."""
    with ControlPlane.running(tmp_path_factory.mktemp("faults"), tools, bare=True) as cluster:
        yield cluster
