"""The order in which Argo CD applies an application's manifests."""

from collections.abc import Callable
from itertools import groupby
from typing import NamedTuple

from wavegate.model.fields import as_text
from wavegate.model.kinds import CRD, NAMESPACE
from wavegate.model.plan import Plan
from wavegate.model.ref import Ref
from wavegate.model.resource import Resource
from wavegate.model.schedule import Step

_KINDS_IN_ORDER = """
    Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount
    Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition
    ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList RoleBinding
    RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler
    StatefulSet Job CronJob IngressClass Ingress APIService
"""
_RANK = {kind: rank for rank, kind in enumerate(_KINDS_IN_ORDER.split())}


class Task(NamedTuple):
    """One apply. A hook that names several phases has a task in each."""

    step: Step
    resource: Resource
    moved_for: Ref | None = None
    """The first user of this Namespace or CRD, if Argo CD moves it to an earlier step for that user."""


def steps(plan: Plan, destination: str = "") -> dict[Step, list[Task]]:
    """The tasks of each step, all in order."""
    tasks = [
        Task(Step(phase, resource.schedule.wave), resource)
        for resource in plan.resources
        for phase in resource.schedule.phases
    ]
    tasks.sort(key=_position)
    sync = [task for task in tasks if task.step.phase.in_sync]
    # Argo CD gives the destination to every object that names no namespace, even a cluster-scoped one.
    sync = _hoist(sync, _namespace_made_by, lambda resource: _own_namespace(resource) or destination)
    sync = _hoist(sync, _kind_made_by, lambda resource: resource.group_kind)
    ordered = sync + tasks[len(sync) :]
    return {step: list(group) for step, group in groupby(ordered, key=lambda task: task.step)}


def _position(task: Task) -> tuple[Step, int, str]:
    return task.step, _RANK.get(task.resource.ref.kind, len(_RANK)), task.resource.ref.name


def _own_namespace(resource: Resource) -> str:
    return resource.ref.namespace or as_text(resource.metadata.get("namespace"))


def _namespace_made_by(resource: Resource) -> str | None:
    return resource.ref.name if resource.group_kind == NAMESPACE else None


def _kind_made_by(resource: Resource) -> str | None:
    if resource.group_kind != CRD:
        return None
    return f"{resource.get('spec', 'names', 'kind')}.{resource.get('spec', 'group')}"


def _hoist(
    tasks: list[Task], makes: Callable[[Resource], str | None], uses: Callable[[Resource], str]
) -> list[Task]:
    """Put each task that makes something just ahead of the first task that uses it."""
    groups: list[list[Task]] = []
    first_user: dict[str, list[Task]] = {}
    for task in tasks:
        made = makes(task.resource)
        if made is not None and (group := first_user.get(made)):
            user = group[-1]
            moved = Task(user.step, task.resource, user.resource.ref) if user.step != task.step else task
            group.insert(-1, moved)
            continue
        groups.append([task])
        if made is None:
            first_user.setdefault(uses(task.resource), groups[-1])
    return [task for group in groups for task in group]
