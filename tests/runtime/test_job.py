import pytest

from selshift.runtime.errors import Cancelled, SelShiftError
from selshift.runtime.job import Job


@pytest.mark.parametrize("threads", [1, 3])
def test_map_keeps_order_and_reports_within_its_part(threads):
    seen = []
    job = Job(threads, on_progress=lambda *report: seen.append(report)).part(0.5, 1, "Squares")
    assert job.map(lambda n: n * n, range(4)) == [0, 1, 4, 9]
    assert seen == [("Squares", done) for done in (0.625, 0.75, 0.875, 1)]


@pytest.mark.parametrize("threads", [1, 3])
def test_cancelling_stops_the_remaining_items(threads):
    job, started = Job(threads), []
    with pytest.raises(Cancelled):
        job.part(0, 1).map(lambda n: (started.append(n), job.cancel()), range(100))
    assert len(started) <= threads


def test_random_streams_depend_only_on_seed_and_stream():
    assert (
        Job(1, 5).random(2).random() == Job(4, 5).random(2).random() != Job(1, 5).random(3).random()
    )


@pytest.mark.parametrize("settings", [{"threads": 0}, {"seed": -1}])
def test_impossible_settings_are_refused(settings):
    with pytest.raises(SelShiftError):
        Job(**settings)
