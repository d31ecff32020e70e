"""Each rule against its file in fixtures/.

A fixture has `objects` (see tests/objects.py) and perhaps `settings`, `policy` fields and the Application's
`options`. With the rule set to Deny, `denies` and `advises` list the subject of each finding, and `says` is
text that one of them holds. A fixture with neither list must give no finding.
"""

from pathlib import Path

import pytest

from tests.objects import judge, policy, resource
from wavegate import yamlio
from wavegate.model.finding import Action
from wavegate.rules.registry import RULES

FIXTURES = {
    file.stem: yamlio.load(file.read_bytes(), unique_keys=True)[0].value
    for file in sorted((Path(__file__).parent / "fixtures").glob("*.yaml"))
}


@pytest.mark.parametrize(
    ("rule", "fixture"),
    [
        pytest.param(rule, each, id=f"{rule}: {each['about']}")
        for rule, all in FIXTURES.items()
        for each in all
    ],
)
def test_a_rule_reports_what_its_fixture_expects(rule, fixture):
    assert set(fixture) <= {"about", "objects", "settings", "policy", "options", "denies", "advises", "says"}
    objects = [
        resource(each["is"], **{k: v for k, v in each.items() if k != "is"}) for each in fixture["objects"]
    ]
    spec = fixture.get("policy", {})
    rules = spec.get("rules", {}) | {rule: {"action": "Deny", **fixture.get("settings", {})}}

    verdict = judge(objects, policy(**spec | {"rules": rules}), options=fixture.get("options", ()))

    findings = [finding for finding in verdict.findings if finding.rule == rule]
    subjects = {action: [str(f.resource.ref) for f in findings if f.action is action] for action in Action}
    assert verdict.crashed == []
    assert subjects[Action.DENY] == fixture.get("denies", [])
    assert subjects[Action.WARN] == fixture.get("advises", [])
    assert fixture.get("says", "") in " ".join(f"{finding.message} {finding.fix}" for finding in findings)
    assert all(finding.message.endswith(".") and finding.fix.endswith(".") for finding in findings)


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_has_passing_and_failing_fixtures(rule):
    assert {"denies" in each or "advises" in each for each in FIXTURES[rule]} == {True, False}


def test_every_rule_file_is_in_the_registry():
    folder = Path(yamlio.__file__).parents[1] / "rules"
    files = {file.stem.replace("_", "-") for file in folder.glob("*.py") if "\nRULE = " in file.read_text()}

    assert files == set(RULES)
