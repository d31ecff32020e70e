"""Objects that are costly to judge."""

import asyncio
import json
import threading
from dataclasses import replace

import pytest

from tests.admission.in_process import Webhook, ask, said
from tests.lab.manifests import review
from tests.objects import body
from wavegate.admission import wire
from wavegate.admission.effort import OutOfTimeError
from wavegate.admission.locator import Locator
from wavegate.model.tracking import Tracking
from wavegate.policy.context import Context
from wavegate.rules.registry import RULES
from wavegate.sources.index import Index

MANY = [f"ConfigMap/c{number}" for number in range(5000)]
COSTLY = {
    "keys": body("ConfigMap/shop/costly", wave=1, annotations=dict.fromkeys(MANY, "")),
    "dependencies": body("ConfigMap/shop/costly", wave=1, needs=",".join(MANY[:200])),
    "spec": body("Deployment/shop/costly", wave=1, pod={"volumes": [{"name": name} for name in MANY]}),
}


@pytest.fixture
def release(monkeypatch):
    """A rule dwells on the object named `costly` until this is set."""
    event = threading.Event()

    def dwell(resource, *_):
        assert resource.ref.name != "costly" or event.wait(5)
        return ()

    monkeypatch.setitem(RULES, "wave-syntax", replace(RULES["wave-syntax"], check=dwell))
    yield event
    event.set()


@pytest.mark.parametrize("costly", COSTLY.values(), ids=COSTLY)
async def test_other_reviews_are_answered_while_a_costly_one_is_judged(release, costly):
    webhook, deadline = Webhook(), asyncio.get_running_loop().time() + 30

    def validate(new):
        return webhook.reviewer.validate(wire.read_review(json.dumps(review(new)).encode()), deadline)

    slow = asyncio.create_task(validate(costly))
    await asyncio.sleep(0)

    assert not (await validate(body("ConfigMap/shop/quick", wave=1000))).allowed
    assert not slow.done()
    release.set()
    assert (await slow).allowed


def test_a_costly_object_cannot_make_a_review_outlast_its_timeout(release):
    with pytest.raises(OutOfTimeError):
        ask(Webhook().reviewer.validate, review(COSTLY["keys"]), seconds=0)


def test_the_last_of_thousands_of_dependencies_is_still_judged():
    webhook = Webhook()
    webhook.validate(body("ConfigMap/shop/c4999", wave=2))

    response = webhook.validate(body("ConfigMap/shop/a", wave=1, needs=",".join(MANY)))

    assert "is denied by dependency-order (policy team): it depends on ConfigMap/c4999" in said(response)


def test_a_bulky_object_takes_the_room_of_several_among_those_remembered():
    index = Index(limit=4)
    webhook = Webhook(locator=Locator(Tracking(), Context(), index))
    for name, labels in {"a": 0, "b": 0, "bulky": 35, "c": 0}.items():
        webhook.validate(body(f"ConfigMap/shop/{name}", wave=1, labels=dict.fromkeys(MANY[:labels], "")))

    assert [ref.name for ref in index] == ["bulky", "c"]
