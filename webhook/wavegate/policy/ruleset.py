"""The rules that hold for an object, with their settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wavegate.model.dependencies.catalog import Catalog
from wavegate.model.finding import Action
from wavegate.model.plan import Source
from wavegate.model.resource import Resource
from wavegate.rules.registry import RULES
from wavegate.rules.rule import ApplicationRule, ObjectRule, Rule

_OBJECT_RULES = [rule for rule in RULES.values() if isinstance(rule, ObjectRule)]
_KINDS = frozenset(kind for rule in _OBJECT_RULES for kind in rule.kinds)
_KEYS = frozenset(key for rule in _OBJECT_RULES for key in rule.keys)


@dataclass(frozen=True, eq=False, slots=True)
class ActiveRule:
    """A rule as a policy sets it."""

    rule: Rule
    action: Action
    settings: Any
    ignorable: bool = False


class Ruleset:
    def __init__(self, rules: Mapping[str, ActiveRule], catalog: Catalog) -> None:
        self.rules = rules
        self.catalog = catalog
        self._relevant: dict[tuple[Source, str | None, frozenset[str]], list[ActiveRule]] = {}

    def relevant(self, resource: Resource, source: Source) -> list[ActiveRule]:
        """The rules that are on, that `source` can support, and that could report on this object.

        The answer is kept by the few kinds and keys that any rule asks for, so what is kept stays small.
        """
        kind = resource.group_kind if resource.group_kind in _KINDS else None
        shape = source, kind, _KEYS.intersection(resource.annotations)
        if (rules := self._relevant.get(shape)) is None:
            rules = self._relevant[shape] = [
                active
                for active in self.rules.values()
                if active.action != Action.OFF and _suits(active.rule, *shape)
            ]
        return rules


def _suits(rule: Rule, source: Source, kind: str | None, keys: frozenset[str]) -> bool:
    if source not in rule.needs.value:
        return False
    if isinstance(rule, ApplicationRule):
        return True
    return (not rule.kinds or kind in rule.kinds) and (not rule.keys or not keys.isdisjoint(rule.keys))
