"""The `ResourceList` that Kustomize or kpt hands to a function."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from wavegate.fix.change import replaced
from wavegate.model.annotations import split
from wavegate.model.dependencies.catalog import BUILT_IN
from wavegate.model.fields import dig
from wavegate.model.ref import Ref
from wavegate.model.resource import Resource
from wavegate.policy.compiler import compile_policy
from wavegate.policy.errors import PolicyError
from wavegate.policy.policy import PolicySet

KIND = "ResourceList"

_LOCAL = "config.kubernetes.io/local-config"
_PREVIOUS_NAMES = "internal.config.kubernetes.io/previousNames"
_AFFIXES = ("internal.config.kubernetes.io/prefixes", "internal.config.kubernetes.io/suffixes")


def policies_in(resource_list: Any) -> PolicySet | None:
    config = dig(resource_list, "functionConfig")
    if dig(config, "kind") != "WavePolicy":
        return None
    try:
        return PolicySet((compile_policy(config),))
    except PolicyError as error:
        raise PolicyError(error.cause, error.path, "functionConfig") from None


def as_deployed(items: Sequence[Resource]) -> list[Resource]:
    """The items that reach the cluster, naming each other as they will there.

    Kustomize renames objects before it calls a function, and corrects references to them only afterwards.
    """
    deployed = [item for item in items if item.annotations.get(_LOCAL, "false") == "false"]
    once_named: dict[tuple[str, str], list[Resource]] = defaultdict(list)
    for item in deployed:
        for name in {item.ref.name, *split(item.annotations.get(_PREVIOUS_NAMES))}:
            once_named[item.ref.kind, name].append(item)

    def corrected(item: Resource) -> Resource:
        body = item.body
        for target, path, _ in BUILT_IN.mentions(item):
            if meant := _meant(item, target, once_named[target.kind, target.name]):
                body = replaced(body, path, meant.ref.name)
        return Resource(body, namespace=item.ref.namespace, origin=item.origin)

    return list(map(corrected, deployed))


def _meant(user: Resource, target: Ref, candidates: Sequence[Resource]) -> Resource | None:
    """Of two objects that once had one name, the user means the one that was renamed along with it."""
    return max(
        (item for item in candidates if item.ref.namespace in (target.namespace, "")),
        key=lambda item: all(item.annotations.get(key) == user.annotations.get(key) for key in _AFFIXES),
        default=None,
    )
