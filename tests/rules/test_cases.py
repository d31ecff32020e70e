import re
from pathlib import Path

import pytest

from wavegate import yamlio
from wavegate.engine import Case, evaluate
from wavegate.model.resource import Resource
from wavegate.policy.loading import load_policies

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.yaml"))


@pytest.mark.parametrize("destination", ["", "shop"])
@pytest.mark.parametrize("file", CASES, ids=lambda file: file.stem)
def test_the_baseline_reports_what_the_case_expects_and_denies_nothing_else(file, destination):
    expected = set(re.search(r"^# expect: (.*)$", file.read_text(), re.M)[1].split(", ")) - {"clean"}
    resources = [Resource(item.value, namespace=destination) for item in yamlio.load(file.read_bytes())]

    verdict = evaluate(load_policies(), Case.of(resources))

    assert expected <= {finding.rule for finding in verdict.findings}
    assert {finding.rule for finding in verdict.denials} <= expected
