"""Building HTML so that text is escaped unless it was built here."""

from collections.abc import Iterable
from html import escape

from wavegate.report.words import printable


class Markup(str):
    """HTML that is safe to include as it is."""

    __slots__ = ()


Content = str | None | Iterable["Content"]


def tag(name: str, /, *content: Content, **attributes: str | int | None) -> Markup:
    """In an attribute's name, `_` stands for `-`, and a trailing one is dropped, as in `class_`."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_text(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    if name in ("input", "meta"):
        return Markup(f"<{name}{pairs}>")
    return Markup(f"<{name}{pairs}>{_join(content)}</{name}>")


def _join(content: Content) -> str:
    if content is None:
        return ""
    if isinstance(content, str):
        return content if isinstance(content, Markup) else _text(content)
    return "".join(map(_join, content))


def _text(text: str) -> str:
    return escape(printable(text))
