"""What an audit is asked to look at."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from wavegate.model.tracking import Tracking
from wavegate.policy.context import Context

EVERY_KIND = "*"
SECRET = "Secret"


@dataclass(frozen=True, kw_only=True)
class Scope:
    kinds: Sequence[str] = (EVERY_KIND,)
    """Each is `Kind`, `Kind.group` or `*`. Secrets are read only if they are named."""
    namespace: str = ""
    """Empty for the whole cluster."""
    applications: Sequence[str] = ()
    """Patterns of names. Empty for everything, including what no application holds."""
    tracking: Tracking = field(default_factory=Tracking)
    here: Context = field(default_factory=Context)

    def has_namespace(self, namespace: str) -> bool:
        return self.namespace in ("", namespace)

    def has_application(self, name: str | None) -> bool:
        return not self.applications or (
            name is not None and any(fnmatchcase(name, pattern) for pattern in self.applications)
        )
