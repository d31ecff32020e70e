"""What every scenario is held to."""

import yaml

from tests.lab.controlplane import CHART

_VALUES = yaml.safe_load((CHART / "values.yaml").read_text())

MEMORY_LIMIT = int(_VALUES["resources"]["limits"]["memory"].removesuffix("Mi"))


class SoakError(Exception):
    pass


def require(holds, otherwise):
    if not holds:
        raise SoakError(otherwise)
