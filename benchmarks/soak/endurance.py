"""What only time shows."""

import asyncio
import json

from benchmarks.soak.limits import require
from tests.faults.clients import Client, encoded, memory, padded
from tests.lab.manifests import config_map, deployment, namespace
from tests.objects import body

IDLE_SECONDS = 100
REVIEWS, ROUNDS, CONNECTIONS = 1_000_000, 10, 8
# The memory of admitted objects is bounded, and takes the first rounds to fill.
WARM_ROUNDS, GROWTH_MIB = 3, 5

_NUMBER = "0000000"


async def idle_connections(server):
    """The API server keeps a connection for 90 s, used or not, and never retries on one that has closed."""
    async with Client.of(server) as used, Client.of(server) as unused:
        require((await used.post(padded(100, wave=1))).allowed, "a wrong verdict")
        await asyncio.sleep(IDLE_SECONDS)
        for client in (used, unused):
            require(not (await client.post(padded(100, wave=1000))).allowed, "a wrong verdict")
    return f"both still good after {IDLE_SECONDS} s"


async def million_reviews(server):
    """Names, namespaces, keys and values never repeat, so anything kept by them would grow."""
    mix, resident, each = _mix(), [], REVIEWS // ROUNDS
    for start in range(0, REVIEWS, each):
        numbers = iter(range(start, start + each))
        await asyncio.gather(*(_work_through(server, mix, numbers) for _ in range(CONNECTIONS)))
        resident.append(memory(server))
    require(server.metric("wavegate_reviews_total") == REVIEWS, "the server counted another number")
    require(max(resident[WARM_ROUNDS:]) <= resident[WARM_ROUNDS - 1] + GROWTH_MIB, f"growth: {resident} MiB")
    return f"{REVIEWS:,} right answers; MiB after each {each:,}: {' '.join(map(str, resident))}"


def _mix():
    """The path, the body and the outcome of each kind of review."""
    name = f"n{_NUMBER}"
    here = {"namespace": name}
    retry = {"syncPolicy": {"retry": {"backoff": {"duration": f"{_NUMBER}min"}}}}
    return [
        ("/validate", encoded(config_map(name, **here)), "allowed"),
        ("/validate", encoded(config_map(name, wave=1, labels={name: name}, **here)), "allowed"),
        ("/validate", encoded(config_map(name, wave=f"1{_NUMBER}", **here)), "denied"),
        ("/validate", encoded(config_map(name, hook=name, **here)), "denied"),
        ("/validate", encoded(config_map(name, wave=2, annotations={f"argocd.io/{name}": ""})), "allowed"),
        (
            "/validate",
            encoded(deployment(name, config=name, wave=3, **here), deployment(name, wave=2, **here)),
            "allowed",
        ),
        ("/validate", encoded(deployment(name, depends_on=f"Job/{name}", **here)), "allowed"),
        ("/validate", encoded(body(f"Application.argoproj.io/argocd/{name}", spec=retry)), "denied"),
        ("/mutate", encoded(namespace(name)), "patched"),
        (f"/validate?timeout=5s&{name}", f'{{"kind": "{name}"}}'.encode(), "refused"),
    ]


async def _work_through(server, mix, numbers):
    async with Client.of(server) as client:
        for number in numbers:
            path, template, expected = mix[number % len(mix)]
            digits = f"{number:07}"
            review = template.replace(_NUMBER.encode(), digits.encode())
            answer = await client.post(review, path.replace(_NUMBER, digits))
            require(_outcome(answer) == expected, f"review {number} should be {expected}: {answer}")


def _outcome(answer):
    if answer.status != 200:
        return "refused" if answer.status == 400 else "lost"
    response = json.loads(answer.body)["response"]
    return "patched" if "patch" in response else "allowed" if response["allowed"] else "denied"
