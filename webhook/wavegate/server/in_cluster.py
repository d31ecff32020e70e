"""The parts of a server that joins a cluster. Only such a server loads the Kubernetes client."""

from wavegate.admission.cluster_locator import ClusterLocator
from wavegate.kube.client import Cluster, ConfigError
from wavegate.policy.context import Context
from wavegate.server.parts import Parts
from wavegate.server.settings import StartupError


async def join_cluster(parts: Parts, here: Context) -> ClusterLocator:
    settings = parts.settings
    try:
        cluster = (
            await Cluster.from_kubeconfig(settings.kubeconfig) if settings.kubeconfig else Cluster.from_pod()
        )
    except ConfigError as error:
        raise StartupError(str(error)) from error
    await parts.cleanup.enter_async_context(cluster)

    locator = ClusterLocator(cluster, settings.tracking, here, parts.policies, settings.index_kinds)
    parts.tasks.append(locator.run)
    # A list that fails counts too: object rules need no plan, and the metrics show what is stale.
    parts.conditions["the cluster has not been listed yet"] = lambda: all(
        watch.tried.is_set() for watch in locator.watches
    )
    return locator
