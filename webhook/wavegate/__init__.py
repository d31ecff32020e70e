"""wavegate keeps Argo CD syncs in order."""

__version__ = "0.1.0"
