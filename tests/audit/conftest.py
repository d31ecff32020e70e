import json

import pytest
from typer.testing import CliRunner

from wavegate.cli.main import build


@pytest.fixture(scope="session")
def wavegate():
    """Run a command in this process, which spares each test the Kubernetes client's start-up."""
    app = build(["audit", "check"])
    return lambda *words, env=None: CliRunner().invoke(
        app, list(map(str, words)), env=env, catch_exceptions=False
    )


@pytest.fixture
def audit(wavegate, lab):
    """`wavegate audit WORDS` on the lab, by the baseline unless `policies` says otherwise."""

    def run(*words, policies=("baseline",), kubeconfig=lab.cluster.kubeconfig):
        flags = [f"--policy={policy}" for policy in policies]
        return wavegate("audit", *flags, *words, env={"KUBECONFIG": str(kubeconfig)})

    return run


@pytest.fixture
def report(audit):
    """As `audit`, giving the JSON report with the exit status in it."""

    def run(*words, **options):
        result = audit("--output=json", *words, **options)
        assert result.stdout, result.stderr
        return json.loads(result.stdout) | {"exit": result.exit_code}

    return run
