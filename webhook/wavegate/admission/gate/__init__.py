"""The sync gate: judges all of a sync's manifests as it is asked for, before anything is applied."""

from wavegate.admission.gate.gate import SyncGate

__all__ = ["SyncGate"]
