"""Applications found in files: plain manifests, Kustomize folders and Helm charts."""

from wavegate.sources.files.declared import Identity
from wavegate.sources.files.grouping import Grouping
from wavegate.sources.files.manifests import Manifest, manifests_in
from wavegate.sources.files.problems import InputError, Reason, Skipped
from wavegate.sources.files.repository import Application, Repository, Selection
from wavegate.sources.files.walk import STDIN, Tree, shown, walk

__all__ = [
    "STDIN",
    "Application",
    "Grouping",
    "Identity",
    "InputError",
    "Manifest",
    "Reason",
    "Repository",
    "Selection",
    "Skipped",
    "Tree",
    "manifests_in",
    "shown",
    "walk",
]
