from pathlib import Path

import pytest

from wavegate.sources.files import Repository
from wavegate.sources.selection import Selection


class Read:
    """All that a repository gives for some paths."""

    def __init__(self, *paths, **options):
        repository = Repository(Selection([Path(path) for path in paths or ["."]], **options))
        self.applications = {application.label: application for application in repository.applications()}
        self.skipped = {entry.path: entry for entry in repository.skipped}
        self.notes = repository.notes

    @property
    def names(self):
        return {
            label: [resource.ref.name for resource in application.case.resources]
            for label, application in self.applications.items()
        }

    @property
    def reasons(self):
        return {path: entry.reason for path, entry in self.skipped.items()}

    def resource(self, name):
        resources = (
            item for application in self.applications.values() for item in application.case.resources
        )
        return next(resource for resource in resources if resource.ref.name == name)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Read
