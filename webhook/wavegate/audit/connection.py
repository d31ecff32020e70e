"""An audit's own connections, so that its pace holds up nothing else."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from wavegate.argocd.client import ArgoClient
from wavegate.kube.client import Cluster
from wavegate.kube.pace import Pace
from wavegate.sources.deployed import Deployed

_REQUESTS_PER_SECOND, _BURST = 30, 100


@dataclass(frozen=True, kw_only=True)
class Connection:
    in_pod: bool = False
    """Use the Pod's ServiceAccount, not a kubeconfig."""
    kubeconfig: Path | None = None
    context: str | None = None
    argocd_url: str | None = None
    argocd_token_file: Path | None = None
    argocd_ca_file: Path | None = None

    @asynccontextmanager
    async def open(self) -> AsyncIterator[tuple[Cluster, Deployed | None]]:
        """Raises ConfigError, ApiError and ArgoError."""
        async with AsyncExitStack() as stack:
            cluster = await stack.enter_async_context(
                Cluster.from_pod()
                if self.in_pod
                else await Cluster.from_kubeconfig(self.kubeconfig, self.context)
            )
            cluster.pace = Pace(_REQUESTS_PER_SECOND, _BURST)
            deployed = None
            if self.argocd_url and self.argocd_token_file:
                client = ArgoClient(self.argocd_url, self.argocd_token_file, self.argocd_ca_file)
                deployed = Deployed(await stack.enter_async_context(client))
            yield cluster, deployed
