"""Plans made of objects' metadata, for objects that no Application in sight lists."""

from collections import OrderedDict
from collections.abc import Iterator

from wavegate.model.plan import Plan, Slot, Source
from wavegate.model.ref import Ref
from wavegate.model.resource import Resource
from wavegate.model.tracking import Group

DEFAULT_KINDS = (
    "ConfigMap",
    "ServiceAccount",
    "Service",
    "PersistentVolumeClaim",
    "Deployment.apps",
    "StatefulSet.apps",
    "DaemonSet.apps",
    "Job.batch",
    "CronJob.batch",
)

_EMPTY = Plan(Source.INDEX)


class Index:
    """Past `limit` objects, it forgets the one that was written longest ago."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self._plans: dict[Group, Plan] = {}
        self._groups: OrderedDict[Ref, Group] = OrderedDict()

    def __iter__(self) -> Iterator[Ref]:
        return iter(self._groups)

    def plan(self, group: Group) -> Plan:
        return self._plans.get(group, _EMPTY)

    def put(self, resource: Resource, group: Group | None) -> None:
        """Record an object as it now is. With no group, it belongs to no plan."""
        ref = resource.ref
        if self._groups.get(ref, group) != group:
            self.drop(ref)
        if group is None:
            return
        if (plan := self._plans.get(group)) is None:
            plan = self._plans[group] = Plan(Source.INDEX)
        plan.put(ref, Slot(resource.schedule, exists=True, labels=resource.labels))
        self._groups[ref] = group
        self._groups.move_to_end(ref)
        if self._limit and len(self._groups) > self._limit:
            self.drop(next(iter(self._groups)))

    def drop(self, ref: Ref) -> None:
        if group := self._groups.pop(ref, None):
            self._plans[group].discard(ref)
            if not self._plans[group].slots:
                del self._plans[group]
