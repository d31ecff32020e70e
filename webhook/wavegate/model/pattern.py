"""Picking objects by kind, name and labels."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel
from pydantic_core import PydanticCustomError

from wavegate.model.labels import has_labels
from wavegate.model.ref import Ref
from wavegate.model.spelling import did_you_mean


class Section(BaseModel):
    """A part of a policy: camelCase, immutable, and with no unknown fields."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        extra="forbid",
        frozen=True,
        strict=True,
        defer_build=True,
    )

    @classmethod
    def field_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _suggest_known_field(cls, data: object) -> object:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.field_names():
                hint = did_you_mean(str(key), cls.field_names())
                raise PydanticCustomError(
                    "unknown_field", "unknown field{hint}", {"hint": hint, "field": key}
                )
        return data


class Pattern(Section):
    """Objects that have every property given here."""

    kind: str | None = Field(None, description="A kind, such as Deployment.")
    group: str | None = Field(None, description="The kind's API group. Any, if left out.")
    name: str | None = Field(None, description="A name, in which * and ? are wildcards.")
    labels: dict[str, str] = Field({}, description="Labels that the object must have.")

    def matches(self, ref: Ref, labels: Mapping[str, str] | None) -> bool:
        """`labels` is None where they cannot be seen, and then a pattern that asks for some fails."""
        return (
            self.kind in (None, ref.kind)
            and self.group in (None, ref.group)
            and (self.name is None or fnmatchcase(ref.name, self.name))
            and has_labels(labels or {}, self.labels)
        )


def names_kind(pattern: str, ref: Ref) -> bool:
    """Whether `Kind`, in any group, or `Kind.group` names the kind of `ref`. Wildcards work."""
    return fnmatchcase(ref.kind, pattern) or fnmatchcase(ref.group_kind, pattern)
