import json
from pathlib import Path

from typer.testing import CliRunner

from wavegate.cli.main import build
from wavegate.rules.registry import RULES

ROOT = Path(__file__).parents[2]


def rules(*words):
    return CliRunner().invoke(build(["rules"]), ["rules", *words], catch_exceptions=False)


def test_the_reference_in_the_docs_has_not_drifted():
    assert rules("--output", "markdown").stdout == (ROOT / "docs/rules.md").read_text(), "run `make generate`"


def test_every_rule_is_listed():
    listed = {line.split()[0] for line in rules().stdout.splitlines()}

    assert set(RULES) <= listed


def test_a_rule_is_explained_with_its_effective_settings():
    text = rules("wave-count", "--policy", "strict").stdout

    assert "Each wave adds a pause" in text
    assert "Policy strict: Deny  max: 10" in text


def test_json_gives_each_policys_action_and_settings():
    [rule] = json.loads(rules("wave-range", "-p", "audit", "-o", "json").stdout)["rules"]

    assert rule["policies"] == [
        {"policy": "audit", "action": "Deny", "settings": {"min": -999, "max": 999}, "overridden": False}
    ]


def test_an_unknown_rule_suggests_the_nearest():
    result = rules("wave-rang")

    assert result.exit_code == 2
    assert "did you mean wave-range?" in result.stderr
