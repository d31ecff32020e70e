import io
from threading import Event

import pytest

from wavegate.report.progress import Progress


class Stream(io.StringIO):
    def __init__(self, terminal):
        super().__init__()
        self.isatty = lambda: terminal
        self.counted = Event()

    def flush(self):
        if "3 of 1,000" in self.getvalue():
            self.counted.set()


@pytest.mark.parametrize(("terminal", "ending"), [(True, " s)\r\x1b[K"), (False, " s)\n")])
def test_a_long_run_shows_its_count_which_a_terminal_then_erases(terminal, ending):
    stream = Stream(terminal)
    with Progress(stream, "Checking", interval=0.01) as progress:
        progress(3, 1000)
        assert stream.counted.wait(30)
    assert stream.getvalue().endswith(ending)


def test_a_short_run_shows_nothing():
    stream = Stream(terminal=True)
    with Progress(stream, "Checking", interval=3600) as progress:
        progress(3, 1000)
    assert stream.getvalue() == ""
