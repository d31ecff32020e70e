"""What every rule declares."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Any, Generic, TypeVar

from wavegate.model.dependencies.graph import Graph
from wavegate.model.finding import Action, Violation
from wavegate.model.pattern import Section
from wavegate.model.plan import Source
from wavegate.model.resource import Resource


class Needs(Enum):
    """What a rule must see, as the sources that show it."""

    OBJECT = frozenset(Source)
    ORDER = frozenset(Source) - {Source.NONE}
    SPECS = frozenset({Source.LIVE, Source.MANIFESTS})
    MANIFESTS = frozenset({Source.MANIFESTS})


class Links(Flag):
    """The dependencies that a rule looks at."""

    DECLARED = auto()
    INFERRED = auto()
    ANY = DECLARED | INFERRED


class NoSettings(Section):
    pass


S = TypeVar("S", bound=Section)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Rule(Generic[S]):
    id: str
    doc: str | None
    settings: type[S]
    needs: Needs = Needs.OBJECT
    action: Action = Action.DENY
    """What a policy gets by naming the rule without an action."""

    @property
    def summary(self) -> str:
        return (self.doc or "").partition("\n\n")[0].replace("\n", " ").strip()

    @property
    def explanation(self) -> str:
        return (self.doc or "").partition("\n\n")[2].strip()


@dataclass(frozen=True, eq=False, kw_only=True)
class ObjectRule(_Rule[S]):
    """Judges one object at a time. The fields after `check` spare it the objects it cannot fault."""

    check: Callable[[Resource, Graph, S], Iterable[Violation]]
    kinds: Collection[str] = ()
    """It runs only on these kinds, if any are given."""
    keys: Collection[str] = ()
    """It runs only on objects with one of these annotations, if any are given."""
    keyless_kinds: Collection[str] = ()
    """These kinds need none of `keys`."""
    links: Links | None = None
    """It runs only on objects that can have such dependencies, if any are given."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ApplicationRule(_Rule[S]):
    """Judges an application once. It is given the objects under review: at admission, one."""

    check: Callable[[Sequence[Resource], Graph, S], Iterable[Violation]]


Rule = ObjectRule[Any] | ApplicationRule[Any]
