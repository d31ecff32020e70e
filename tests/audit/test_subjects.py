from tests.lab.manifests import job
from wavegate.audit.subjects import Subject
from wavegate.model.resource import Resource
from wavegate.policy.context import Context


def test_only_the_last_run_of_a_hook_with_a_generated_name_is_judged():
    subject = Subject("shop", Context("shop"))
    for name, day in (("migrate-a", 2), ("migrate-b", 3), ("migrate-c", 1), ("notify-a", 1)):
        body = job(name, hook="PreSync")
        body["metadata"] |= {"generateName": name[:-1], "creationTimestamp": f"2027-01-0{day}T00:00:00Z"}
        subject.gather(Resource(body), planned=True)

    [case] = subject.take_cases()

    assert [resource.ref.name for resource in case.resources] == ["migrate-b", "notify-a"]
