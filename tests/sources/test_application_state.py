"""What is kept of an Application as Argo CD rewrites it."""

import json

from tests.objects import resource
from wavegate.policy.context import Context
from wavegate.sources.application import read_application
from wavegate.sources.application_state import ApplicationState

SOURCE = {"repoURL": "file:///shop", "path": ".", "targetRevision": "main"}


def version(compared, waves, *, syncing=None, history=(), state=None, source=SOURCE, retry=None, extra=()):
    listed = [
        {"kind": "ConfigMap", "name": f"w{wave}", "syncWave": wave, "status": "OutOfSync"} for wave in waves
    ]
    status = {
        "sync": {"status": "OutOfSync", "revision": compared, "comparedTo": {"source": SOURCE}},
        "resources": [*listed, *extra],
        "history": [{"revision": revision, "source": SOURCE | {"helm": {}}} for revision in history],
        "operationState": state,
    }
    operation = None if syncing is None else {"sync": {"revision": syncing}, "retry": retry}
    return {
        "metadata": {"name": "shop", "uid": "1"},
        "spec": {"source": source},
        "operation": operation,
        "status": status,
    }


def after(*versions):
    state = None
    for each in versions:
        state = ApplicationState.of(read_application(json.dumps(each)), Context(destination="shop"), state)
    return state


def waves(plan):
    return plan and sorted(plan.waves())


def test_hooks_skipped_objects_and_those_awaiting_pruning_are_not_in_the_plan():
    extra = [
        {"kind": "Job", "name": "hook", "hook": True, "syncWave": 7, "status": "Synced"},
        {"kind": "Job", "name": "skipped", "syncWave": 8},
        {"kind": "Job", "name": "old", "requiresPruning": True, "status": "OutOfSync"},
    ]

    assert waves(after(version("a", [1], extra=extra)).plan) == [1]


def test_there_is_no_plan_while_the_status_describes_another_commit_or_other_parameters():
    assert after(version("a", [1], syncing="b")).plan is None
    assert after(version("a", [1], syncing="a", source=SOURCE | {"helm": {"values": "x: 1"}})).plan is None
    assert waves(after(version("a", [1], syncing="b"), version("b", [2], syncing="b")).plan) == [2]


def test_a_running_sync_keeps_its_plan_when_a_newer_commit_reaches_the_status():
    assert waves(after(version("a", [1], syncing="a"), version("b", [2], syncing="a")).plan) == [1]


def test_a_sync_of_a_branch_has_a_plan_once_its_result_names_the_commit():
    resolved = {"phase": "Running", "syncResult": {"revision": "a"}}

    assert after(version("a", [1], syncing="main")).plan is None
    assert waves(after(version("a", [1], syncing="main", state=resolved)).plan) == [1]


def test_a_retry_that_moves_to_the_newest_commit_takes_that_commits_plan_and_forgets_the_denial():
    denied = {"phase": "Running", "retryCount": 1, "message": "Job/a is denied by wave-count (policy p): it"}
    retry = {"limit": 5, "refresh": True}

    state = after(
        version("a", [1], syncing="a", retry=retry), version("b", [2], syncing="a", retry=retry, state=denied)
    )

    assert (waves(state.plan), state.running.denied) == ([2], {})


def test_a_denial_is_remembered_for_its_operation_only():
    denied = {
        "phase": "Running",
        "message": "denied the request: Job/a is denied by wave-count (policy p): it",
    }
    first, retry = version("b", [2], syncing="a", state=denied), version("b", [2], syncing="a")

    assert after(first, retry).running.denied == {"Job/a": "wave-count"}
    assert (
        after(first, version("b", [2], syncing="c", state=denied | {"phase": "Failed"})).running.denied == {}
    )


def test_the_settled_plan_is_that_of_the_last_successful_sync():
    synced, pushed = version("a", [1], history=["a"]), version("b", [2], history=["a"])

    assert waves(after(version("a", [1])).settled) == []
    assert waves(after(synced, pushed).settled) == [1]
    assert after(pushed).settled is None
    overtaken = [version("b", [2], syncing="b", history=["a"]), version("c", [3], history=["a", "b"])]
    assert waves(after(synced, *overtaken).settled) == [2]


def test_a_mark_alone_does_not_make_an_object_the_applications():
    state = after(version("a", [1]))

    assert state.holds(resource("ConfigMap/w1"))
    assert state.holds(resource("Job/shop/migrate", hook="PreSync"))
    assert not state.holds(resource("ConfigMap/shop/impostor"))
    assert not state.holds(resource("Job/elsewhere/impostor", hook="PreSync"))


def test_a_denial_is_found_after_a_long_run_of_slashes():
    """A pattern that backtracks takes years over this message."""
    message = "a/" * 500_000 + " Job/a is denied by wave-count (policy p): it"

    state = after(version("b", [2], syncing="a", state={"phase": "Running", "message": message}))

    assert state.running.denied == {"Job/a": "wave-count"}
