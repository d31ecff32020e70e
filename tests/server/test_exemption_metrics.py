from datetime import UTC, datetime, timedelta

from tests.lab.manifests import wave_policy
from wavegate.policy.compiler import compile_policy
from wavegate.policy.store import PolicyStore
from wavegate.server.exemption_metrics import ExemptionMetrics


def test_exemptions_are_counted_by_how_near_their_end_they_are():
    today = datetime.now(UTC).date()
    ends = [None, *(today + timedelta(days) for days in (-1, 1, 13, 15))]
    exemptions = [{"rules": ["*"], "match": {}, "reason": "old", "expires": end} for end in ends]
    store = PolicyStore()
    store.replace("files", [compile_policy(wave_policy("team", exemptions=exemptions))])

    [family] = ExemptionMetrics(store).collect()

    counts = {sample.labels["state"]: sample.value for sample in family.samples}
    assert counts == {"permanent": 1, "expired": 1, "expiring": 2, "active": 1}
