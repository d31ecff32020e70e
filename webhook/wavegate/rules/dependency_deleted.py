"""A lasting workload that needs a hook deleted on success, or any workload that needs a `Skip` object.

`HookSucceeded` deletes a hook when the whole sync ends. Later hooks may use it, but a Deployment's next Pod
cannot start. Argo CD never applies a `Skip` object at all.
"""

from collections.abc import Iterator

from wavegate.model.dependencies.graph import Graph
from wavegate.model.finding import Violation
from wavegate.model.kinds import CRON_JOB, POD_TEMPLATES
from wavegate.model.plan import Source
from wavegate.model.resource import Resource
from wavegate.model.schedule import BEFORE_HOOK_CREATION, HOOK_SUCCEEDED
from wavegate.model.workload import is_lasting
from wavegate.rules.rule import Needs, NoSettings, ObjectRule


def check(resource: Resource, graph: Graph, settings: NoSettings) -> Iterator[Violation]:
    for link in graph.links(resource):
        needed = link.slot.schedule
        if link.declared or resource.schedule.step is None:
            continue
        # A CronJob does not hold up its wave, but none of its Pods would ever start.
        certain = link.blocks or (resource.group_kind == CRON_JOB and "imagePullSecrets" not in link.path)
        if needed.skipped:
            yield Violation(
                f"needs {link}, which is marked Skip, so Argo CD never applies it.",
                f"take Skip off {link.provider}, or remove that manifest if the object is made elsewhere.",
                link.path,
                related=link.target,
                advisory=not certain or link.slot.exists or graph.plan.source is Source.LIVE,
            )
        elif HOOK_SUCCEEDED in needed.delete_policies and is_lasting(resource):
            yield Violation(
                f"needs {link}, a hook that Argo CD deletes when the sync ends, so new Pods cannot start.",
                f"make {link.provider} an ordinary resource, or give it only {BEFORE_HOOK_CREATION}.",
                link.path,
                related=link.target,
                # What a controller made may outlive the object that asked for it.
                advisory=not certain or link.provider.kind != link.target.kind,
                helm=needed.from_helm,
            )


RULE = ObjectRule(
    id="dependency-deleted",
    doc=__doc__,
    check=check,
    settings=NoSettings,
    needs=Needs.ORDER,
    kinds=POD_TEMPLATES,
)
