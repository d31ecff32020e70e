"""What an author most likely meant."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

from wavegate.model import annotations as keys

_LONGEST_KEY = 317
_ARGOCD = "argocd.argoproj.io"

# Keys that decide how an object is synced, and so are worth a search for near misses.
SYNC_KEYS = (
    keys.SYNC_WAVE,
    keys.HOOK,
    keys.HOOK_DELETE_POLICY,
    keys.SYNC_OPTIONS,
    keys.COMPARE_OPTIONS,
    keys.HELM_HOOK,
    keys.HELM_WEIGHT,
    keys.HELM_DELETE_POLICY,
    keys.DEPENDS_ON,
)
_BORROWED_NAMES = {
    "wave": keys.SYNC_WAVE,
    "weight": keys.SYNC_WAVE,
    "hook-weight": keys.SYNC_WAVE,
    "sync-weight": keys.SYNC_WAVE,
    "sync-order": keys.SYNC_WAVE,
    "sync-hook": keys.HOOK,
    "sync-phase": keys.HOOK,
    "delete-policy": keys.HOOK_DELETE_POLICY,
    "depends-on": keys.DEPENDS_ON,
}


def _names_under(prefix: str) -> dict[str, str]:
    return {key.removeprefix(f"{prefix}/"): key for key in SYNC_KEYS if key.startswith(f"{prefix}/")}


def _letters(word: str) -> str:
    return re.sub(r"[\W_]", "", word.lower())


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The choice that `word` is a misspelling of. Case and punctuation do not count."""
    return _nearest(word, tuple(choices), cutoff) if len(word) <= _LONGEST_KEY else None


@lru_cache(maxsize=1024)  # Every Application asks about the same few keys.
def _nearest(word: str, choices: tuple[str, ...], cutoff: float) -> str | None:
    by_letters = _by_letters(choices)
    close = get_close_matches(_letters(word), by_letters, n=1, cutoff=cutoff)
    return by_letters[close[0]] if close else None


@lru_cache(maxsize=64)
def _by_letters(choices: tuple[str, ...]) -> dict[str, str]:
    return {_letters(choice): choice for choice in choices}


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A clause to end an error with, or nothing."""
    meant = nearest(word, choices, cutoff=0.6)
    return f"; did you mean {meant}?" if meant else ""


def intended_key(key: str) -> str | None:
    """The annotation key of which `key` is a near miss."""
    return _intended_key(key) if len(key) <= _LONGEST_KEY else None


@lru_cache(maxsize=4096)
def _intended_key(key: str) -> str | None:
    if key in SYNC_KEYS or key == keys.KPT_DEPENDS_ON:
        return None
    prefix, _, name = key.lower().rpartition("/")
    if not prefix:
        # The slash or the whole prefix is missing. A bare `hook` could be anyone's.
        names = {name: key for name, key in _names_under(_ARGOCD).items() if key != keys.HOOK}
        names |= {known: known for known in SYNC_KEYS}
        return names.get(nearest(name, names, cutoff=0.9) or "")
    if re.search(r"(?<![a-z])argo|argocd|argoproj", prefix) or nearest(prefix, [_ARGOCD]):
        names = _names_under(_ARGOCD) | (_BORROWED_NAMES if nearest(prefix, [_ARGOCD], 0.9) else {})
    elif nearest(prefix, ["helm.sh"]):
        names = _names_under("helm.sh")
    elif "wavegate" in prefix:
        names = _names_under("wavegate.io")
    else:
        return None
    return names.get(nearest(name, names) or "")
