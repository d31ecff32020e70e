from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from tests.lab.manifests import config_map, wave_policy
from wavegate.audit.exemptions import render, suggest
from wavegate.audit.results import Results
from wavegate.audit.subjects import Subject
from wavegate.engine import Case
from wavegate.model.resource import Resource
from wavegate.policy.compiler import compile_policy
from wavegate.policy.context import Context
from wavegate.policy.policy import PolicySet

EXPIRES = date(2099, 1, 31)


def faults(objects, application="shop", exemptions=()):
    rules = {"wave-range": "Deny", "wave-count": {"max": 2}, "annotation-typo": "Warn"}
    results = Results(
        PolicySet((compile_policy(wave_policy("team", rules=rules, exemptions=list(exemptions))),))
    )
    context = Context(application)
    case = Case.of([Resource(body, namespace="retail") for body in objects], context)
    results.judge(Subject(application or "", context), [case])
    return results.faults


def test_objects_of_one_kind_and_fault_share_an_exemption():
    found = faults([config_map("a", wave=5000), config_map("b", wave=5000)])

    assert render(suggest(found, EXPIRES)) == (
        "# Add to spec.exemptions of the policy team.\n"
        "exemptions:\n"
        "- rules: [wave-range]\n"
        "  match:\n"
        "    applications: [shop]\n"
        "    namespaces: [retail]\n"
        "    kinds: [ConfigMap]\n"
        "    names: [a, b]\n"
        "  reason: deployed before enforcement\n"
        "  expires: '2099-01-31'\n"
    )


def test_a_warning_needs_no_exemption():
    found = faults([config_map("a", annotations={"argocd.argoproj.io/syncwave": "1"})])

    assert found
    assert render(suggest(found, EXPIRES)) == "# Nothing would be denied.\n"


def test_a_generated_name_is_exempt_in_its_next_run_too():
    def run(suffix):
        body = config_map(f"migrate-{suffix}", wave=5000)
        body["metadata"]["generateName"] = "migrate-"
        return [body]

    assert not faults(run("next"), exemptions=suggest(faults(run("last")), EXPIRES)["team"])


@given(
    waves=st.dictionaries(
        st.text("a*?[]!", min_size=1, max_size=3), st.sampled_from([1, 2, 5000]), max_size=6
    ),
    application=st.sampled_from(["shop", "team/shop", None]),
)
def test_they_let_off_every_fault_and_no_other_object(waves, application):
    objects = [config_map(name, wave=wave) for name, wave in waves.items()]
    exemptions = suggest(faults(objects, application), EXPIRES).get("team", [])

    assert not faults(objects, application, exemptions)
    assert faults([config_map("b", wave=5000)], application, exemptions)
