"""What the policies demand of an application's waves, as a problem to solve."""

from collections.abc import Iterator, Sequence, Set
from typing import Any

from wavegate.fix.companions import companions
from wavegate.fix.numbering import Edge, Gap, Item, Limits
from wavegate.fix.standing import Standing, Terms
from wavegate.model.annotations import SYNC_WAVE, atoi
from wavegate.model.dependencies.claims import is_awaited_unmounted, mounts
from wavegate.model.dependencies.graph import Graph
from wavegate.model.dependencies.link import Link
from wavegate.model.fields import strings_in
from wavegate.model.finding import Action
from wavegate.model.kinds import CLAIM, POD_TEMPLATES, is_built_in
from wavegate.model.resource import Resource
from wavegate.model.schedule import Phase, chosen_wave
from wavegate.model.workload import starts_pods
from wavegate.policy.ruleset import ActiveRule

Demand = tuple[Edge, bool]
"""An edge, and whether it is required. The others stand for advisory findings, or for none."""


class Demands:
    """`held` objects cannot be written. Without the `whole` application, a claim may have unseen users."""

    def __init__(self, standing: Standing, held: Set[Resource], *, whole: bool) -> None:
        self._standing = standing
        self._plan = standing.case.plan
        self._whole = whole
        self.resources = [resource for resource in self._plan.resources if resource.schedule.in_sync]
        self.items = [self._item(resource, resource in held) for resource in self.resources]
        # Until its author says which wave is meant, nothing can be placed before or after such an object.
        self._index = {item: index for index, item in enumerate(self.resources) if not _is_unreadable(item)}
        self.idle = {
            resource: self._item(resource, resource in held)
            for resource in self._plan.resources
            if not resource.schedule.in_sync
        }
        """No sync applies these, so only the range holds for them."""

    @property
    def most_waves(self) -> int | None:
        counts = (self._standing.settings(resource, "wave-count") for resource in self._plan.resources)
        return min((settings.max for found in counts for settings in found), default=None)

    def _item(self, resource: Resource, is_held: bool) -> Item:
        name, wave = str(resource.ref), resource.schedule.wave
        if is_held or _is_unreadable(resource) or not self._standing.terms(resource):
            return Item(f"{name} (which cannot be moved)", wave, Limits(wave, wave))
        banded = self._standing.settings(resource, "wave-band") if resource.schedule.in_sync else []
        bands = [band for settings in banded if (band := settings.band_of(resource))]
        default = self._standing.default_wave(resource)
        chosen = chosen_wave(resource.annotations) is not None
        rewritten = not chosen and (default is not None or any(band.required for band in bands))
        limits = _limits([*self._standing.settings(resource, "wave-range"), *bands])
        if not (chosen or rewritten or limits.admit(0)):
            limits = limits._replace(spared=0)
        wave = wave if default is None else default
        runs = resource.group_kind in POD_TEMPLATES or not is_built_in(resource.ref.group)
        at_default = wave == self._standing.default_wave(resource.with_annotations({}))
        return Item(name, wave, limits, chosen, rewritten, runs, at_default)

    def of_dependencies(self) -> Iterator[Demand]:
        links, unruled = [], Terms({}, Graph(self._plan))
        for resource in self._index:
            for rules, graph in self._standing.terms(resource) or [unruled]:
                for link in graph.links(resource):
                    links.append(link)
                    why = f"{resource.ref} {'depends on' if link.declared else 'needs'} {link}"
                    if link.steps and (edge := self._edge(self._plan.manifest(link.provider), resource, why)):
                        yield from _of_link(link, edge, rules)
        for first, then in companions(self._plan, links):
            edge = self._edge(first, then, f"{then.ref} may need {first.ref}")
            if edge and first.schedule.wave <= then.schedule.wave:
                yield edge, False

    def of_claims(self, waves: Sequence[int]) -> Iterator[Demand]:
        """`waves` meet the dependencies, and so show which Pod can be the first to mount a claim."""
        for claim in self._index:
            for rules, graph in self._standing.terms(claim) if claim.group_kind == CLAIM else ():
                if active := rules.get("claim-before-consumer"):
                    waits = active.settings.waits(claim, self._plan)
                    if waits or (waits is None and mounts(claim, graph)):
                        yield from ((edge, bool(waits)) for edge in self._of_claim(claim, graph, waves))

    def _of_claim(self, claim: Resource, graph: Graph, waves: Sequence[int]) -> Iterator[Edge]:
        pods = [link for link in mounts(claim, graph) if starts_pods(link.dependent)]
        why = f"{claim.ref} binds only once a Pod mounts it"
        edges = [edge for link in pods if (edge := self._edge(link.dependent, claim, why))]
        is_stalling = is_awaited_unmounted(claim, graph)
        if edges and (is_stalling or any(link.same_step or link.late for link in pods)):
            yield min(edges, key=lambda edge: waves[edge.first])
        elif is_stalling and (owner := self._first_to_name(claim)):
            # Its operator starts the Pod, so neither is of use before the other.
            yield from filter(None, (self._edge(owner, claim, why), self._edge(claim, owner, why)))
        elif is_stalling and self._whole and self._can_go_last(claim):
            # Argo CD does not wait for the last wave, unless that holds a hook.
            for other in self._index:
                if other is not claim and (edge := self._edge(other, claim, why)):
                    yield edge._replace(gap=Gap.EVERYWHERE if other.schedule.hook else Gap.NOWHERE)

    def _first_to_name(self, claim: Resource) -> Resource | None:
        custom = (resource for resource in self.resources if not is_built_in(resource.ref.group))
        naming = (resource for resource in custom if claim.ref.name in strings_in(resource.get("spec")))
        return min(naming, key=lambda resource: resource.schedule.step or (), default=None)

    def _can_go_last(self, claim: Resource) -> bool:
        phases = (resource.schedule.phases for resource in self.resources)
        return not claim.schedule.hook and all(Phase.PostSync not in named for named in phases)

    def _edge(self, first: Resource | None, then: Resource, why: str) -> Edge | None:
        """None where waves cannot order the two, as across phases."""
        if first not in self._index or then not in self._index:
            return None
        if first.schedule.phases[0] != then.schedule.phases[0]:
            return None
        return Edge(self._index[first], self._index[then], why=why)


def _of_link(link: Link, edge: Edge, rules: dict[str, ActiveRule]) -> Iterator[Demand]:
    ordered = "dependency-order" in rules
    if link.late and not ordered:
        return
    gap, parting = Gap.EVERYWHERE, rules.get("same-wave-dependency")
    if not link.declared:
        parting = None if link.shares_wave else rules.get("same-wave-reference")
        gap = Gap.NOWHERE if parting is None else _gap_of(parting.settings)
    if parting and (link.declared or parting.action == Action.DENY):
        yield edge._replace(gap=gap), link.blocks
        return
    yield edge._replace(liked=gap), link.blocks and ordered
    if link.declared and link.met:
        yield edge._replace(gap=gap), False


def _gap_of(settings: Any) -> Gap:
    return Gap.EVERYWHERE if settings.scope == "All" else Gap.OUTSIDE_ZERO


def _limits(bounds: Sequence[Any]) -> Limits:
    """What ranges and bands have in common."""
    widest = Limits()
    return Limits(
        max((bound.min for bound in bounds if bound.min is not None), default=widest.low),
        min((bound.max for bound in bounds if bound.max is not None), default=widest.high),
    )


def _is_unreadable(resource: Resource) -> bool:
    """Whether it has a wave such as "1.5" or "${WAVE}", which holds a meaning that is not ours to replace."""
    annotations = resource.metadata.get("annotations")
    if not isinstance(annotations, dict):
        return annotations is not None
    wave = annotations.get(SYNC_WAVE, "0")
    return not isinstance(wave, str) or atoi(wave) is None
