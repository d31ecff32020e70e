"""Orders that no rule asks for, but that moving a workload to an earlier wave must not undo."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from wavegate.model.dependencies.link import Link
from wavegate.model.fields import as_dict, as_list, as_text, dig
from wavegate.model.kinds import POD_TEMPLATES
from wavegate.model.labels import has_labels
from wavegate.model.plan import Plan
from wavegate.model.ref import Ref
from wavegate.model.resource import Resource
from wavegate.model.workload import pod_metadata


def companions(plan: Plan, links: Iterable[Link]) -> Iterator[tuple[Resource, Resource]]:
    """Pairs of an object and one that most likely uses it.

    What depends on a workload reaches it through its Services, and what runs as a ServiceAccount needs the
    bindings that give it its rights.
    """
    services, bindings = _of_kinds(plan, "Service"), _bindings_by_account(plan)
    fronts: dict[Resource, list[Resource]] = {}
    for link in links:
        provider = plan.manifest(link.provider)
        if link.declared and provider and provider.group_kind in POD_TEMPLATES:
            if provider not in fronts:
                fronts[provider] = [service for service in services if _selects(service, provider)]
            yield from ((service, link.dependent) for service in fronts[provider])
        elif link.provider.kind == "ServiceAccount":
            yield from ((binding, link.dependent) for binding in bindings.get(link.provider, ()))


def _of_kinds(plan: Plan, *kinds: str) -> list[Resource]:
    return [resource for resource in plan.resources if resource.ref.kind in kinds]


def _selects(service: Resource, workload: Resource) -> bool:
    selector = as_dict(service.get("spec", "selector"))
    namespaces = {service.ref.namespace, workload.ref.namespace} - {""}
    return bool(selector) and len(namespaces) < 2 and has_labels(pod_metadata(workload, "labels"), selector)


def _bindings_by_account(plan: Plan) -> dict[Ref, list[Resource]]:
    bindings = defaultdict(list)
    for binding in _of_kinds(plan, "RoleBinding", "ClusterRoleBinding"):
        for subject in as_list(binding.get("subjects")):
            kind, namespace, name = (as_text(dig(subject, key)) for key in ("kind", "namespace", "name"))
            for account in plan.find(Ref("", kind, namespace or binding.ref.namespace, name)):
                bindings[account].append(binding)
    return bindings
