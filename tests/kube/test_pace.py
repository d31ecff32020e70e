from wavegate.kube.pace import Pace


def test_after_the_burst_turns_come_evenly():
    pace = Pace(per_second=4, burst=3)

    assert [pace.reserve(100) for _ in range(5)] == [0, 0, 0, 0.25, 0.5]


def test_idle_time_saves_up_no_more_than_the_burst():
    pace = Pace(per_second=4, burst=2)
    pace.reserve(0)

    assert [pace.reserve(100) for _ in range(3)] == [0, 0, 0.25]
