"""What every scenario is held to."""

import yaml

from tests.lab.controlplane import CHART

_RESOURCES = yaml.safe_load((CHART / "values.yaml").read_text())["resources"]
_MIB = {bound: int(amounts["memory"].removesuffix("Mi")) for bound, amounts in _RESOURCES.items()}

MEMORY_LIMIT = _MIB["limits"] - _MIB["requests"]
"""The scenarios have no cluster, so they may not use what the chart requests for one."""


class SoakError(Exception):
    pass


def require(holds, otherwise):
    if not holds:
        raise SoakError(otherwise)
