"""Which rules hold for each object of an application. `fix` repairs only what one of them would report."""

from collections import defaultdict
from typing import Any, NamedTuple

from wavegate.engine import Case
from wavegate.model.dependencies.catalog import Catalog
from wavegate.model.dependencies.graph import Graph
from wavegate.model.finding import Action
from wavegate.model.resource import Resource
from wavegate.policy.policy import PolicySet
from wavegate.policy.ruleset import ActiveRule


class Terms(NamedTuple):
    """What one policy asks of one object: the rules that are on, and from which it is not exempt."""

    rules: dict[str, ActiveRule]
    graph: Graph


class Standing:
    def __init__(self, policies: PolicySet, case: Case) -> None:
        self.policies = policies
        self.case = case
        self._terms: dict[Resource, list[Terms]] = defaultdict(list)
        graphs: dict[Catalog, Graph] = {}
        for resource in case.resources:
            for policy in policies:
                if not policy.covers(resource, case.context, set()):
                    continue
                ruleset = policy.ruleset(resource, case.context, set())
                rules = {
                    name: active
                    for name, active in ruleset.rules.items()
                    if active.action != Action.OFF
                    and not policy.exempts(active, resource, case.context, set())
                }
                graph = graphs.setdefault(ruleset.catalog, Graph(case.plan, ruleset.catalog))
                self._terms[resource].append(Terms(rules, graph))

    def terms(self, resource: Resource) -> list[Terms]:
        """One entry for each policy that covers the object."""
        return self._terms[resource]

    def settings(self, resource: Resource, rule: str) -> list[Any]:
        """The rule's settings under each policy that holds the object to it."""
        return [terms.rules[rule].settings for terms in self.terms(resource) if rule in terms.rules]

    def default_wave(self, resource: Resource) -> int | None:
        default = self.policies.default_wave(resource, self.case.context)
        return default.wave if default else None
