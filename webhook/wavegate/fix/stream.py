"""`wavegate fix -`: one application on standard input, as manifests or as a KRM `ResourceList`."""

from collections.abc import Sequence
from typing import Any

from wavegate.engine import Case
from wavegate.fix.files import Revision
from wavegate.fix.job import Job
from wavegate.fix.outcome import Outcome
from wavegate.fix.repair import Options
from wavegate.fix.rewrite import SHARED_TEXT, rewrite, uneditable
from wavegate.model.fields import as_dict, dig
from wavegate.model.resource import Resource
from wavegate.policy.compiler import compile_policy
from wavegate.policy.errors import PolicyError
from wavegate.policy.policy import PolicySet
from wavegate.sources.files import (
    STDIN,
    Application,
    InputError,
    Manifest,
    Reason,
    manifests_in,
    parse,
    shown,
)
from wavegate.sources.files.repository import context_of
from wavegate.sources.selection import Identity

_LOCAL = "config.kubernetes.io/local-config"


class Stream:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._manifests, _ = manifests_in(shown(STDIN), data, named=True)
        self._call = _resource_list(self._manifests, data)
        # What a failed renderer prints must not pass for an application with nothing in it.
        if not self._manifests and self._call is None:
            raise InputError(shown(STDIN), Reason.EMPTY, "no Kubernetes manifests")

    def policies(self) -> PolicySet | None:
        """The policy that a `ResourceList` brings as its `functionConfig`."""
        config = dig(self._call, "functionConfig")
        if dig(config, "kind") != "WavePolicy":
            return None
        try:
            return PolicySet((compile_policy(config),))
        except PolicyError as error:
            raise PolicyError(error.cause, error.path, "functionConfig") from None

    def fix(self, identity: Identity, options: Options) -> Outcome:
        manifests = {
            Resource(manifest.body, namespace=identity.namespace or "", origin=manifest): manifest
            for manifest in self._manifests
            if self._call is None or dig(manifest.body, "metadata", "annotations", _LOCAL) in (None, "false")
        }
        job = Job(Application(STDIN, identity, Case.of(manifests, context_of(identity))), options)
        refused: set[Manifest] = set()
        while True:
            edits = {manifests[resource]: changes for resource, changes in job.repair.changes.items()}
            if not (more := uneditable(edits)):
                break
            refused.update(more)
            job.avoid(lambda resource: SHARED_TEXT if manifests[resource] in refused else None)
        outcome = Outcome([Revision(STDIN, self.data, rewrite(self.data, edits))] if edits else [])
        outcome.add(job)
        return outcome


def _resource_list(manifests: Sequence[Manifest], data: bytes) -> dict[str, Any] | None:
    documents = [manifests[0].document] if manifests else parse(shown(STDIN), data)
    first = as_dict(documents[0].value) if documents else {}
    return first if first.get("kind") == "ResourceList" else None
