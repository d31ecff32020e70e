"""A change to one annotation."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from wavegate.model.fields import as_dict
from wavegate.model.resource import Resource


class Rename(NamedTuple):
    key: str
    new_key: str
    why: str = ""


class Assign(NamedTuple):
    key: str
    value: str
    why: str = ""


Change = Rename | Assign


def changed_annotations(annotations: Mapping[str, Any], changes: Iterable[Change]) -> dict[str, Any]:
    result = dict(annotations)
    for change in changes:
        if isinstance(change, Assign):
            result[change.key] = change.value
        elif change.key in result:
            result[change.new_key] = result.pop(change.key)
    return result


def changed_body(body: Any, changes: Iterable[Change]) -> dict[str, Any]:
    """A copy: an alias in the manifest may share these very mappings with another place."""
    metadata = body["metadata"]
    annotations = changed_annotations(as_dict(metadata.get("annotations")), changes)
    return {**body, "metadata": {**metadata, "annotations": annotations}}


def changed(resource: Resource, changes: list[Change]) -> Resource:
    if not changes:
        return resource
    body = changed_body(resource.body, changes)
    return Resource(body, namespace=resource.ref.namespace, origin=resource.origin)
