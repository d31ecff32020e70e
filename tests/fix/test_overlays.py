"""`fix` on Kustomize folders and Helm charts, whose files are not the rendered objects."""

import pytest

from tests.fix.support import snapshot, waves_at
from tests.workspace import STALLING, WAVE, config_map, deployment, write

pytestmark = pytest.mark.usefixtures("with_tools")

BASE = {"base/kustomization.yaml": "resources: [app.yaml]", "base/app.yaml": STALLING}


def overlay(name, more=""):
    return {f"{name}/kustomization.yaml": f"namePrefix: {name}-\nresources: [../base]\n{more}"}


def test_a_base_is_edited_when_all_its_overlays_agree(wavegate):
    write(BASE | overlay("test") | overlay("live"))
    assert wavegate("fix .").exit_code == wavegate("check .").exit_code == 0
    assert waves_at("base/app.yaml") == {"web": 1, "settings": 0}


@pytest.mark.parametrize("line", ["fix live", "fix . --exclude base"])
def test_a_base_outside_the_given_paths_is_left(wavegate, line):
    write(BASE | overlay("live"))
    before, result = snapshot(), wavegate(line)
    assert (result.exit_code, snapshot()) == (1, before)
    assert "base/app.yaml is not among the given paths" in result.stdout


@pytest.mark.parametrize("in_base", [2, 9])
def test_a_wave_that_a_patch_sets_is_worked_around(wavegate, in_base):
    write(
        BASE
        | overlay("live", "patches: [{path: patch.yaml}]")
        | {"live/patch.yaml": config_map("settings", 2)}
    )
    write({"base/app.yaml": deployment("web", 1, reads="settings") + config_map("settings", in_base)})
    assert wavegate("fix .").exit_code == wavegate("check .").exit_code == 0
    assert waves_at("base/app.yaml") == {"web": 3, "settings": in_base}
    assert waves_at("live/patch.yaml") == {"settings": 2}


def test_a_generated_object_is_worked_around(wavegate):
    generator = f"configMapGenerator: [{{name: settings, options: {{annotations: {{{WAVE}: '2'}}}}}}]"
    write(
        {
            "kustomization.yaml": f"resources: [web.yaml]\n{generator}",
            "web.yaml": deployment("web", 1, reads="settings"),
        }
    )
    assert wavegate("fix .").exit_code == 0
    assert waves_at("web.yaml") == {"web": 3}


def test_a_chart_is_left_and_pointed_to_the_filter(wavegate):
    write({"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "templates/app.yaml": STALLING})
    before, result = snapshot(), wavegate("fix .")
    assert (result.exit_code, snapshot()) == (1, before)
    assert "it comes from a Helm chart; pass the rendered manifests through `wavegate fix -`" in result.stdout
