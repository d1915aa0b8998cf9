import io
from itertools import count
from types import SimpleNamespace

from timbrel_training import progress


def test_the_time_left_follows_the_items_sizes(monkeypatch, capsys):
    clock = count(0, 60)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: min(next(clock), 60)))
    assert list(progress.track([60, 10, 10, 10], "Features", 90, int)) == [60, 10, 10, 10]
    assert capsys.readouterr().err.splitlines() == ["Features ...", "Features: 60 of 90, 0:00:30 left"]


def test_a_terminals_bar_fills_by_the_items_sizes(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    assert list(progress.track([60, 30], "Features", 90, int)) == [60, 30]
    assert "100%" in terminal.getvalue()
