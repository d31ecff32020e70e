import os
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from wavegate.cli.main import build


@pytest.fixture
def wavegate(tmp_path, monkeypatch):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    app = build(["check", "fix"])
    return lambda line, **options: CliRunner().invoke(
        app, shlex.split(line), catch_exceptions=False, **options
    )


@pytest.fixture(scope="session")
def search_path(tools):
    """Finds helm, kustomize and the `wavegate` under test."""
    return os.pathsep.join([str(Path(sys.executable).parent), tools.env["PATH"]])


@pytest.fixture
def with_tools(search_path, monkeypatch):
    monkeypatch.setenv("PATH", search_path)
