"""What the tests of admission in a real cluster share."""

import json
from pathlib import Path

from tests.lab.manifests import config_map, wave_policy

CASES = Path(__file__).parents[1] / "cases"


def case(name):
    return (CASES / f"{name}.yaml").read_text()


def policy_file(folder):
    """The baseline, with at most 3 waves in namespaces named *-count and strict references in *-strict."""
    overrides = [
        {"match": {"namespaces": ["*-count"]}, "rules": {"wave-count": {"max": 3}}},
        {"match": {"namespaces": ["*-strict"]}, "rules": {"same-wave-reference": {"action": "Deny"}}},
    ]
    path = folder / "policy.json"
    path.write_text(json.dumps(wave_policy("platform", extends="baseline", overrides=overrides)))
    return path


def in_waves(*waves):
    """ConfigMaps named a, b, c and so on."""
    return [config_map(name, wave=wave) for name, wave in zip("abcdefgh", waves, strict=False)]


def names(cluster, namespace, plural="configmaps", api="/api/v1"):
    items = cluster.get(f"{api}/namespaces/{namespace}/{plural}")["items"]
    return {item["metadata"]["name"] for item in items} - {"kube-root-ca.crt", "default"}
