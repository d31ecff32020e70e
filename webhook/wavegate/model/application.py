"""The spec of an Argo CD Application, on its own or as an ApplicationSet's template."""

import re
from typing import Any, NamedTuple

from wavegate.model.annotations import atoi
from wavegate.model.fields import Path, as_dict, as_list, dig
from wavegate.model.kinds import APPLICATION, APPLICATION_SET
from wavegate.model.resource import Resource

SPEC_PATHS = {APPLICATION: ("spec",), APPLICATION_SET: ("spec", "template", "spec")}

# Possessive, or the matcher keeps hundreds of bytes for each unit in case it has to go back.
_DURATION = re.compile(r"[+-]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:ns|us|\u00b5s|\u03bcs|ms|s|m|h))++")


class Spec(NamedTuple):
    path: Path
    fields: dict[str, Any]
    templated: bool

    def get(self, *keys: str) -> Any:
        return dig(self.fields, *keys)

    def is_placeholder(self, value: object) -> bool:
        """Whether the ApplicationSet controller fills this value in."""
        return self.templated and isinstance(value, str) and "{{" in value

    def sync_options(self) -> list[tuple[Path, str]]:
        path = (*self.path, "syncPolicy", "syncOptions")
        return [
            ((*path, index), option)
            for index, option in enumerate(as_list(self.get("syncPolicy", "syncOptions")))
            if isinstance(option, str) and not self.is_placeholder(option)
        ]


def spec_of(resource: Resource) -> Spec | None:
    if (path := SPEC_PATHS.get(resource.group_kind)) is None:
        return None
    return Spec(path, as_dict(resource.get(*path)), templated=resource.group_kind == APPLICATION_SET)


def sources_of(spec: dict[str, Any]) -> list[dict[str, Any]]:
    """The sources in a spec, a history entry or an operation. `sources` wins over `source`."""
    sources = as_list(spec.get("sources")) or [spec.get("source")]
    return [source for source in sources if isinstance(source, dict)]


def is_duration(text: str) -> bool:
    """Whether Argo CD can read this backoff: whole seconds, or a Go duration."""
    return atoi(text) is not None or _DURATION.fullmatch(text) is not None
