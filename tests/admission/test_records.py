from dataclasses import replace

from prometheus_client import REGISTRY

from tests.admission.in_process import Webhook, said
from tests.objects import body
from wavegate.admission.records import log_and_count
from wavegate.rules.registry import RULES


def crashes():
    return REGISTRY.get_sample_value("wavegate_rule_crashes_total", {"rule": "wave-syntax"}) or 0


def test_a_rule_that_crashes_is_counted_and_the_others_decide(monkeypatch):
    monkeypatch.setitem(RULES, "wave-syntax", replace(RULES["wave-syntax"], check=lambda *_: 1 / 0))
    webhook, before = Webhook(), crashes()

    assert webhook.validate(body("ConfigMap/shop/a", wave=1))["allowed"]
    assert "is denied by wave-range" in said(webhook.validate(body("ConfigMap/shop/b", wave=1000)))

    for decision in webhook.decisions:
        log_and_count(decision)
    assert crashes() == before + 2
