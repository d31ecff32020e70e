"""Kubernetes label selectors."""

from collections.abc import Mapping
from typing import Any

from wavegate.model.fields import as_dict, as_list, as_text

NAMESPACE_NAME = "kubernetes.io/metadata.name"


def has_labels(labels: Mapping[str, str], wanted: Mapping[str, Any]) -> bool:
    return all(labels.get(key) == value for key, value in wanted.items())


def selects(selector: Mapping[str, Any], labels: Mapping[str, str]) -> bool:
    """Whether a `matchLabels` and `matchExpressions` selector takes these labels. An empty one takes all."""
    return has_labels(labels, as_dict(selector.get("matchLabels"))) and all(
        _holds(as_dict(expression), labels) for expression in as_list(selector.get("matchExpressions"))
    )


def keys_of(selector: Mapping[str, Any]) -> set[str]:
    expressions = as_list(selector.get("matchExpressions"))
    return {
        *as_dict(selector.get("matchLabels")),
        *(as_text(as_dict(item).get("key")) for item in expressions),
    }


def _holds(expression: Mapping[str, Any], labels: Mapping[str, str]) -> bool:
    value = labels.get(as_text(expression.get("key")))
    listed = value is not None and value in as_list(expression.get("values"))
    match expression.get("operator"):
        case "In":
            return listed
        case "NotIn":
            return not listed
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
    return False
