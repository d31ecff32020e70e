"""The narrowest exemptions that leave an audit's policies nothing to deny."""

import glob
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Any, NamedTuple

import yaml

from wavegate.audit.results import Fault
from wavegate.model.finding import Action
from wavegate.report.words import printable


class _Place(NamedTuple):
    """The selector's fields, less the names."""

    applications: str
    namespaces: str = ""
    kinds: str = ""


def suggest(faults: Iterable[Fault], expires: date) -> dict[str, list[dict[str, Any]]]:
    """By policy. An exemption holds only for its own, so a fault that two deny needs two."""
    names: defaultdict[tuple[str, _Place, str], set[str]] = defaultdict(set)
    for fault in faults:
        entry, ref = fault.entry, fault.entry.resource
        if entry.action is not Action.DENY:
            continue
        if entry.key.subject is None:
            # The fault is the whole application's, so any object left out would be denied for it.
            place = _Place(fault.application) if fault.application else _Place("", ref.namespace)
            names.setdefault((entry.policy, place, entry.rule), set())
        else:
            place = _Place(fault.application or "", ref.namespace, ref.group_kind)
            name = glob.escape(fault.generate_name) + "*" if fault.generate_name else glob.escape(ref.name)
            names[entry.policy, place, entry.rule].add(name)

    suggested = defaultdict(list)
    for (policy, place, rule), patterns in sorted(names.items()):
        match = {field: [glob.escape(value)] for field, value in place._asdict().items() if value}
        suggested[policy].append(
            {
                "rules": [rule],
                "match": match | ({"names": sorted(patterns)} if patterns else {}),
                "reason": "deployed before enforcement",
                "expires": expires.isoformat(),
            }
        )
    return dict(suggested)


def render(suggested: dict[str, list[dict[str, Any]]]) -> str:
    """Fragments, not WavePolicies: applying one by mistake must not replace a policy's rules."""
    documents = (
        f"# Add to spec.exemptions of the policy {printable(policy)}.\n"
        + yaml.safe_dump({"exemptions": exemptions}, sort_keys=False, default_flow_style=None, width=110)
        for policy, exemptions in suggested.items()
    )
    return "---\n".join(documents) or "# Nothing would be denied.\n"
