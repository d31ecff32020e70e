"""The types that Argo CD gives to scalars.

Its reader is sigs.k8s.io/yaml: go-yaml v2, then a trip through JSON. Unlike PyYAML, that takes `1e2`, `08`
and `0o7` for numbers and `y` for true, and leaves dates and `1:30` as strings.
"""

import base64
import math
import re
from functools import lru_cache

Scalar = str | int | float | bool | None

_TAG = "tag:yaml.org,2002:"
_RESOLVED_TAGS = frozenset(_TAG + name for name in ("bool", "float", "int", "null"))

_WORDS: dict[str, Scalar] = {
    spelling: value
    for value, words in (
        (None, ("", "~", "null")),
        (True, ("y", "yes", "on", "true")),
        (False, ("n", "no", "off", "false")),
    )
    for word in words
    for spelling in (word, word.title(), word.upper())
}
_WORDS |= {sign + word: float(f"{sign}inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")}
_WORDS |= dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan)

_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|(?P<octal>0[oO]?[0-7]+)|0|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")


@lru_cache(maxsize=4096)  # Manifests repeat a few words, which then also share their memory.
def plain(text: str) -> Scalar:
    """The value of a scalar with no quotes and no tag."""
    if text in _WORDS:
        return _WORDS[text]
    return _number(text) if text[0] in "+-.0123456789" else text


def tagged(text: str, tag: str) -> Scalar:
    """The value of a scalar with a tag. One that YAML does not define, such as `!vault`, leaves a string."""
    if tag == _TAG + "binary":
        return base64.b64decode(text).decode(errors="replace")
    return plain(text) if tag in _RESOLVED_TAGS else text


def _number(text: str) -> Scalar:
    digits = text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        integer = int(digits, 8 if match["octal"] else 0)
        if -(2**63) <= integer < 2**64:
            return integer
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        # Go writes a whole float to JSON without a fraction, so it comes back as an integer.
        return int(number) if number.is_integer() and abs(number) < 2**63 else number
    return text
