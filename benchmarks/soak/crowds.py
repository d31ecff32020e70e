"""Many demanding clients at once."""

import asyncio
from contextlib import AsyncExitStack, suppress

from benchmarks.soak.limits import require
from tests.faults.clients import MIB, Client, encoded, head, padded, post
from tests.objects import body

PATIENT = "/validate?timeout=30s"


async def large_reviews(server):
    """500 at once, of 0.3 to 6 MiB. Each must get its verdict."""
    sizes = (MIB // 3, MIB, 3 * MIB, 6 * MIB)
    cases = [(padded(size, wave=wave), wave == 1) for size in sizes for wave in (1, 1000)]
    crowd = [cases[number % len(cases)] for number in range(500)]
    await _all_judged(server, crowd)
    return f"500 right verdicts on {sum(len(review) for review, _ in crowd) // MIB} MiB"


async def dense_reviews(server):
    """Updates of nothing but empty mappings, which take the most memory to decode."""

    def workload(wave):
        return body("Deployment/shop/web", wave=wave, pod={"containers": [{}] * 1_300_000})

    await _all_judged(server, [(encoded(workload(1000), workload(1)), False)] * 8)
    return "8 right verdicts"


async def stalled_clients(server):
    """2,000 clients begin a review of 8 MiB and stall, while ordinary reviews must go on."""
    ordinary = [(padded(2000, wave=1), True), (padded(2000, wave=1000), False)]
    async with AsyncExitStack() as stalled:
        for number in range(2000):
            client = await stalled.enter_async_context(Client.of(server))
            with suppress(OSError):
                client.writer.write(head(8 * MIB, PATIENT) + b" " * (MIB // 2))
            if number % 20 == 0:
                await _all_judged(server, ordinary)
    await _all_judged(server, [(padded(6 * MIB, wave=1), True)])
    return "200 right verdicts meanwhile, and a large one afterwards"


async def _all_judged(server, cases):
    answers = await asyncio.gather(*(post(server, review, PATIENT) for review, _ in cases))
    refused = [answer for answer in answers if answer.status != 200]
    require(not refused, f"{len(refused)} reviews got no verdict, such as {refused[:1]}")
    require([answer.allowed for answer in answers] == [allowed for _, allowed in cases], "a wrong verdict")
