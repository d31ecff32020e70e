"""How the policies' exemptions stand today, worked out at each scrape."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from wavegate.policy.store import PolicyStore

NOTICE = timedelta(days=14)
_STATES = ("permanent", "active", "expiring", "expired")


class ExemptionMetrics(Collector):
    def __init__(self, policies: PolicyStore) -> None:
        self._policies = policies

    def collect(self) -> Iterator[GaugeMetricFamily]:
        today = datetime.now(UTC).date()
        # A policy from a file may share its name with one in the cluster.
        counts = Counter({(policy.name, state): 0 for policy in self._policies.current for state in _STATES})
        for policy in self._policies.current:
            counts.update((policy.name, _state(item.expires, today)) for item in policy.spec.exemptions)
        family = GaugeMetricFamily(
            "wavegate_exemptions", "Exemptions, by how near their end they are.", labels=["policy", "state"]
        )
        for labels, count in counts.items():
            family.add_metric(labels, count)
        yield family


def _state(expires: date | None, today: date) -> str:
    if expires is None:
        return "permanent"
    if expires < today:
        return "expired"
    return "expiring" if expires - today < NOTICE else "active"
