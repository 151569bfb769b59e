"""Who is judged next."""

from types import SimpleNamespace

from judge.server.queue import Job, Queue


def job(name, id_, **options):
    return Job(SimpleNamespace(name=name, id=id_), **options)


def queue_of(*jobs):
    queue = Queue()
    for each in jobs:
        queue.add(each)
    return queue


def claimed(queue, most_that_can_wait=9):
    return [each.submission.id for each in iter(lambda: queue.claim(most_that_can_wait), None)]


def test_entrants_take_turns_and_only_the_newest_runs_beside_another_of_theirs():
    flood = (job("flood", f"f{n}") for n in range(4))
    queue = queue_of(job("old", "old", can_wait=True), *flood, job("other", "o0"))
    assert claimed(queue, 0) == ["f0", "f3", "o0"]
    queue.add(job("late", "l0"))
    queue.finish("f0")
    queue.finish("f3")
    assert claimed(queue) == ["l0", "f1", "f2", "old"]
    queue.add(job("old", "new"))
    assert claimed(queue) == ["new"]


def test_a_stream_of_newcomers_passes_nobodys_second_job_for_ever():
    second, other, order = job("two", "second"), job("other", "other"), []
    queue = queue_of(job("two", "first"), second, other)
    assert [queue.waiting_before(each.submission) for each in (second, other)] == [1, 1]
    for name in "abcde":
        queue.add(job(name, name))
        order.append(queue.claim(0).submission.id)
        queue.finish(order[-1])
    assert order == ["first", "other", "a", "second", "b"]


def test_jobs_that_were_in_hand_at_several_deaths_run_apart():
    queue = queue_of(job("killer", "k"), job("bystander", "b"))
    for _ in range(2):
        assert claimed(queue) == ["k", "b"]
        queue.put_back(after_a_death=True)
    assert claimed(queue) == ["k"]


def test_a_submission_is_queued_once_and_judged_again_only_after_its_job():
    queue = queue_of(job("a", "1", can_wait=True), job("a", "1"))
    assert claimed(queue, 0) == ["1"]
    queue.add(job("a", "1", can_wait=True))
    queue.add(job("a", "1", anew={"x"}, is_whole=False))
    assert claimed(queue) == []
    queue.finish("1")
    queue.add(job("a", "1", anew={"y"}, is_whole=False))
    queue.add(job("a", "1", can_wait=True))
    again = queue.claim(0)
    assert (again.anew, again.is_whole, claimed(queue)) == ({"x", "y"}, True, [])
