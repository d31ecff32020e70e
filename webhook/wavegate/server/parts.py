"""What a server is made of, while it is being put together."""

from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from wavegate.admission.records import Recorder, log_and_count
from wavegate.certs.serving import ServingCertificate
from wavegate.policy.store import PolicyStore
from wavegate.server.settings import Settings

if TYPE_CHECKING:
    from wavegate.sources.deployed import Deployed


@dataclass
class Parts:
    settings: Settings
    cleanup: AsyncExitStack
    policies: PolicyStore
    certificate: ServingCertificate = field(default_factory=ServingCertificate)
    deployed: "Deployed | None" = None
    """Argo CD's API, if it is configured."""
    recorders: list[Recorder] = field(default_factory=lambda: [log_and_count])
    tasks: list[Callable[[], Coroutine[Any, Any, None]]] = field(default_factory=list)
    """Each runs for as long as the server does. One that crashes is started again."""
    conditions: dict[str, Callable[[], bool]] = field(default_factory=dict)
    """What must hold for it to be ready, each by what is amiss while it does not."""
