from prometheus_client import REGISTRY

from wavegate.server.supervision import supervised


async def test_a_task_that_crashes_is_logged_counted_and_started_again(caplog):
    divisors, before = [1, 0, 0], REGISTRY.get_sample_value("wavegate_task_crashes_total")

    async def task():
        divmod(1, divisors.pop())

    await supervised(task, pause=0)

    assert divisors == []
    assert REGISTRY.get_sample_value("wavegate_task_crashes_total") == before + 2
    assert "ZeroDivisionError" in caplog.text
