"""`wavegate fix -`: one application on standard input, as manifests or as a KRM `ResourceList`."""

from typing import cast

from wavegate.engine import Case
from wavegate.fix import krm
from wavegate.fix.files import Revision
from wavegate.fix.job import Job
from wavegate.fix.outcome import Outcome
from wavegate.fix.repair import Options
from wavegate.fix.rewrite import SHARED_TEXT, rewrite, uneditable
from wavegate.model.fields import dig
from wavegate.model.resource import Resource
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


class Stream:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self._manifests, _ = manifests_in(shown(STDIN), data, named=True)
        documents = [manifest.document for manifest in self._manifests] or parse(shown(STDIN), data)
        first = documents[0].value if documents else None
        self._resource_list = first if dig(first, "kind") == krm.KIND else None
        # What a failed renderer prints must not pass for an application with nothing in it.
        if not (self._manifests or self._resource_list):
            raise InputError(shown(STDIN), Reason.EMPTY, "no Kubernetes manifests")

    def policies(self) -> PolicySet | None:
        """The policy that the input brings with it."""
        return krm.policies_in(self._resource_list)

    def fix(self, identity: Identity, options: Options) -> Outcome:
        namespace = identity.namespace or ""
        resources = [Resource(item.body, namespace=namespace, origin=item) for item in self._manifests]
        case = Case.of(krm.as_deployed(resources) if self._resource_list else resources, context_of(identity))
        job = Job(Application(STDIN, identity, case), options)
        refused: set[Manifest] = set()
        while True:
            edits = {cast(Manifest, item.origin): changes for item, changes in job.repair.changes.items()}
            if not (more := uneditable(edits)):
                break
            refused.update(more)
            job.avoid(lambda resource: SHARED_TEXT if resource.origin in refused else None)
        outcome = Outcome([Revision(STDIN, self.data, rewrite(self.data, edits))] if edits else [])
        outcome.add(job)
        return outcome
