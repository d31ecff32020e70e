"""`fix -` in a pipe, as a Kustomize function and as a Helm post-renderer."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.fix.support import needs, objects_in, waves_in
from tests.workspace import STALLING, config_map, document, policy, write

EXAMPLES = Path(__file__).parents[2] / "examples"
BUILD = ["kustomize", "build", "--enable-alpha-plugins", "--enable-exec"]


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def resource_list(manifests, **fields):
    return json.dumps(
        {
            "apiVersion": "config.kubernetes.io/v1",
            "kind": "ResourceList",
            "items": objects_in(manifests),
            **fields,
        }
    )


def test_the_stream_comes_out_with_only_its_waves_changed(wavegate):
    extra = "# Source: shop/empty.yaml\n---\nnot: a manifest\n"
    result = wavegate("fix -", input=extra + STALLING)
    assert (result.exit_code, result.stdout, result.stderr) == (0, extra + STALLING.replace("'2'", "'0'"), "")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("", 2),
        ("Error: the chart failed\n", 2),
        (STALLING + "---\nkind: [half", 2),
        (
            config_map("a", annotations=needs("ConfigMap/b"))
            + config_map("b", annotations=needs("ConfigMap/a")),
            1,
        ),
    ],
)
def test_a_failure_prints_no_manifests(wavegate, text, status):
    result = wavegate("fix - --allow-denials", input=text)
    assert (result.exit_code, result.stdout) == (status, "")
    assert result.stderr.startswith("error: <stdin>")


@pytest.mark.parametrize(("option", "status"), [("", 1), ("--allow-denials", 0)])
def test_a_denial_that_is_left_is_told_beside_the_whole_stream(wavegate, option, status):
    result = wavegate(f"fix - {option}", input=config_map("odd", "1.5"))
    assert (result.exit_code, result.stdout) == (status, config_map("odd", "1.5"))
    assert "wave-syntax" in result.stderr


def test_a_resource_list_brings_its_policy_and_keeps_its_local_items(wavegate):
    [config] = objects_in(policy(defaultWaves=[{"kind": "ConfigMap", "wave": 4}]))
    local = config_map("local", annotations={"config.kubernetes.io/local-config": "true"})
    call = resource_list(config_map("a") + local + document("v1", "Namespace", "shop"), functionConfig=config)
    assert waves_in(wavegate("fix -", input=call).stdout) == {"a": 4}
    assert waves_in(wavegate("fix - --policy baseline", input=call).stdout) == {"shop": -20}


def test_a_bad_function_config_is_named(wavegate):
    [config] = objects_in(policy(extends="strikt"))
    result = wavegate("fix -", input=resource_list(STALLING, functionConfig=config))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "functionConfig" in result.stderr


def test_an_empty_resource_list_passes(wavegate):
    assert wavegate("fix -", input=resource_list("")).stdout == resource_list("")


def test_kustomize_runs_the_example_function(with_tools):
    assert waves_in(output_of(*BUILD, EXAMPLES / "kustomize-function")) == {"seed": 1}


def test_the_function_follows_references_to_objects_that_kustomize_renamed(wavegate, with_tools):
    shutil.copy(EXAMPLES / "kustomize-function/waves.yaml", ".")
    write({"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": STALLING})
    write({f"{name}/kustomization.yaml": f"namePrefix: {name}-\nresources: [../base]" for name in "ab"})
    write({"kustomization.yaml": "resources: [a, b]\ntransformers: [waves.yaml]"})
    assert waves_in(output_of(*BUILD, ".")) == {"a-web": 1, "a-settings": 0, "b-web": 1, "b-settings": 0}


def test_helm_runs_the_example_post_renderer(wavegate, with_tools, tmp_path, monkeypatch):
    for home in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"HELM_{home}_HOME", str(tmp_path / home))
    write(
        {
            "shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
            "shop/templates/app.yaml": STALLING,
        }
    )
    output_of("helm", "plugin", "install", EXAMPLES / "helm-post-renderer")
    assert waves_in(output_of("helm", "template", "./shop", "--post-renderer", "wavegate")) == {
        "web": 1,
        "settings": 0,
    }
