"""Which kinds Argo CD waits for."""

from functools import cache
from importlib.resources import files

from wavegate.model.kinds import is_built_in
from wavegate.model.pattern import names_kind
from wavegate.model.ref import Ref


@cache
def _checked_kinds() -> tuple[frozenset[str], list[str]]:
    """The kinds that have a health check, and those of them that hold a wildcard."""
    lines = files(__package__).joinpath("health_checks.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    kinds = frozenset(f"{kind}.{group}" for group, *kinds in rows for kind in kinds)
    return kinds, [kind for kind in kinds if "*" in kind]


def is_awaited(ref: Ref) -> bool:
    """Whether the object is ready for use by the time Argo CD starts the next wave.

    Kubernetes' own kinds either have a health check or are ready as soon as they exist.
    """
    names, wildcards = _checked_kinds()
    return (
        is_built_in(ref.group)
        or ref.group_kind in names
        or any(names_kind(pattern, ref) for pattern in wildcards)
    )
