"""Which misspellings are corrected, which only with --unsafe, and which never."""

import pytest

from tests.workspace import HOOK, WAVE

DELETE = "argocd.argoproj.io/hook-delete-policy"
OPTIONS = "argocd.argoproj.io/sync-options"


@pytest.fixture
def corrected(wavegate):
    def run(lines, options="", kind="batch/v1 Job"):
        head = "apiVersion: {}\nkind: {}\nmetadata:\n  name: a\n  annotations:\n    ".format(*kind.split())
        result = wavegate(f"fix - {options}", input=head + lines.replace("\n", "\n    "))
        run.account = result.stderr
        return result.stdout.removeprefix(head).replace("\n    ", "\n")

    return run


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{WAVE}: 5", f'{WAVE}: "5"'),
        (f"{WAVE}: -010  # padded", f'{WAVE}: "-010"  # padded'),
        (f"{WAVE}: ' 5'", f"{WAVE}: '5'"),
        ("helm.sh/hook-weight: 5", 'helm.sh/hook-weight: "5"'),
        ("argocd.argoproj.io/syncwave: 5", f'{WAVE}: "5"'),
        ("'sync-wave': '5'", f"'{WAVE}': '5'"),
        (f"{HOOK}: skip", f"{HOOK}: Skip"),
        (
            f"{HOOK}: Sync\n{DELETE}: HookSucceded, hook-failed",
            f"{HOOK}: Sync\n{DELETE}: HookSucceeded, HookFailed",
        ),
        ("argocd.argoproj.io/sync-option: Prune=false", f"{OPTIONS}: Prune=false"),
    ],
)
def test_what_can_mean_only_one_thing_is_corrected(corrected, before, after):
    assert corrected(before) == after


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        (f"{HOOK}: presync", f"{HOOK}: PreSync", "batch/v1 Job"),
        ("helm.sh/hook: preinstall", "helm.sh/hook: pre-install", "batch/v1 Job"),
        (f"{HOOK}: Sync\n{DELETE}: hooksucceeded", f"{HOOK}: Sync\n{DELETE}: HookSucceeded", "v1 Secret"),
        ("argocd.argoproj.io/sync-option: Replace=true", f"{OPTIONS}: Replace=true", "v1 Secret"),
    ],
)
def test_what_would_run_or_delete_an_object_waits_for_unsafe(corrected, before, after, kind):
    assert corrected(before, kind=kind) == before
    assert "--unsafe does it" in corrected.account
    assert corrected(before, "--unsafe", kind) == after


@pytest.mark.parametrize("lines", [f"{HOOK}: PreSync,postsync", f"{HOOK}s: PreSync", f"{HOOK}s: Sync"])
def test_no_phase_is_ever_added_or_changed(corrected, lines):
    assert corrected(lines, "--unsafe") == lines
    assert "edit it by hand" in corrected.account


@pytest.mark.parametrize(
    "lines",
    [
        f"{HOOK}: ProSync",
        f"{WAVE}: 1.5",
        f"{WAVE}: 1e2",
        f"{WAVE}: 0x10",
        f"{WAVE}: ${{WAVE}}",
        f"{WAVE}: '1'\nsync-wave: '2'",
        "sync-wave: '1'\nargocd.argoproj.io/syncwave: '2'",
        "argocd.argoproj.io/weight: heavy",
    ],
)
def test_what_is_open_to_doubt_is_left(corrected, lines):
    assert corrected(lines, "--unsafe") == lines
