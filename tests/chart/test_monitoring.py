"""The alerts, the dashboard and docs/metrics.md, against promtool and against what a server exports."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from tests.lab import Server
from tests.lab.controlplane import CHART
from tests.lab.manifests import config_map, review
from tests.lab.release import set_flags

ALERTS = CHART / "files" / "alerts.yaml"
RULES = [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]
DASHBOARD = json.loads((CHART / "files" / "dashboard.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
MANUAL = (CHART.parents[1] / "docs" / "metrics.md").read_text()
DOCUMENTED = {
    name: (kind, set(re.findall(r"\w+", labels)))
    for name, kind, labels in re.findall(r"^\| `(wavegate_\w+)` \| (\w+) \|([^|]*)\|", MANUAL, re.MULTILINE)
}


@pytest.fixture
def promtool():
    if not shutil.which("promtool"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("promtool is not on PATH")

    def run(*words):
        done = subprocess.run(["promtool", *words], capture_output=True, text=True)
        return done.returncode == 0, done.stdout + done.stderr

    return run


@pytest.fixture(scope="module")
def exported(lab):
    """The families of a server that has joined a cluster, has the gate on and has denied something."""
    argocd = f"--argocd-url={lab.argocd.url}", f"--argocd-token-file={lab.argocd.reader_token_file}"
    with Server(*argocd, "--no-events", cluster=lab.cluster) as server:
        server.validate(review(config_map("far", wave=5000, namespace="default")))
        families = text_string_to_metric_families(server.ops.get("/metrics").text)
    return {
        family.name + ("_total" if family.type == "counter" else ""): family
        for family in families
        if family.name.startswith("wavegate_") and not family.name.endswith("_created")
    }


def test_the_alerts_are_valid_and_fire_when_they_should(promtool):
    for words in (
        ("check", "rules", ALERTS),
        ("test", "rules", Path(__file__).with_name("alerts.test.yaml")),
    ):
        passed, output = promtool(*words)
        assert passed, output


def test_the_dashboards_queries_are_valid(promtool, tmp_path):
    queries = (re.sub(r"\$__\w+", "5m", query) for query in QUERIES)
    rules = [{"record": f"panel{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.json").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))

    passed, output = promtool("check", "rules", tmp_path / "rules.json")

    assert passed, output


def test_the_manual_lists_every_metric_with_its_type_and_labels(exported):
    assert {name: kind for name, (kind, _) in DOCUMENTED.items()} == {
        name: family.type for name, family in exported.items()
    }
    for name, family in exported.items():
        for sample in family.samples:
            assert sample.labels.keys() - {"le"} == DOCUMENTED[name][1], name


def test_the_manual_lists_every_alert():
    listed = re.findall(r"^\| `(Wavegate\w+)` \| (\w+) \|", MANUAL, re.MULTILINE)

    assert listed == [(rule["alert"], rule["labels"]["severity"]) for rule in RULES]


def test_queries_name_only_metrics_and_labels_that_are_exported(exported):
    for query in (*QUERIES, *(rule["expr"] for rule in RULES)):
        names = {name.removesuffix("_bucket") for name in re.findall(r"wavegate_\w+", query)}
        assert names <= exported.keys(), query
        grouped = re.findall(r"\w+", " ".join(re.findall(r" by \(([^)]*)\)", query)))
        used = {*grouped, *re.findall(r'(\w+)[=!]=?~?"', query)} - {"cluster", "job", "le"}
        assert used <= {label for name in names for label in DOCUMENTED[name][1]}, query


def test_the_chart_ships_both_files_unchanged(lab):
    flags = set_flags({"prometheusRule.enabled": True, "dashboard.enabled": True})
    only = "--show-only=templates/monitoring.yaml"

    text = lab.cluster.run("helm", "template", CHART, only, *flags).stdout
    config, rule = sorted(yaml.safe_load_all(text), key=lambda item: item["kind"])

    assert rule["spec"] == yaml.safe_load(ALERTS.read_text())
    assert json.loads(config["data"]["wavegate.json"]) == DASHBOARD
