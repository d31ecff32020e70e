"""The repair of one application, as it narrows to the objects that can be written."""

from collections.abc import Callable

from wavegate.fix.change import Change
from wavegate.fix.numbering import ImpossibleError
from wavegate.fix.repair import Options, Repair, repair
from wavegate.model.resource import Resource
from wavegate.sources.files import Application

Obstacle = Callable[[Resource], str | None]
"""Why an object cannot be written, if it cannot."""


class Job:
    def __init__(self, application: Application, options: Options) -> None:
        self.application = application
        self.options = options
        self.error: str | None = None
        self.unwritten: dict[Resource, tuple[list[Change], str]] = {}
        """Changes that are called for and cannot be made, each with the reason."""
        try:
            self.repair = self._repair(set())
        except ImpossibleError as error:
            self.repair, self.error = Repair(application.case), str(error)
        self._wanted = self.repair.changes

    def avoid(self, obstacle: Obstacle) -> None:
        """Work around the objects with an obstacle. If that cannot be done, change nothing at all."""
        if not any(map(obstacle, self.repair.changes)):
            return
        case = self.application.case
        reasons = {resource: reason for resource in case.resources if (reason := obstacle(resource))}
        try:
            self.repair = self._repair(set(reasons))
        except ImpossibleError:
            self.repair = Repair(case)
            reasons = dict.fromkeys(self._wanted, "it goes with a change that cannot be written") | reasons
        self.unwritten = {
            resource: (changes, reasons[resource])
            for resource, changes in self._wanted.items()
            if resource in reasons
        }

    def _repair(self, held: set[Resource]) -> Repair:
        return repair(self.application.case, self.options, held, whole=self.application.whole)
