"""Which machines time, on made-up clusters of more than the one that tests have."""

from msgspec.structs import replace

from judge.judging.cluster.lanes import alike_machines, deal_cores, on_idle_machines
from judge.judging.cluster.remote import Platform, TimingOffer
from judge.judging.machine import describe_machine

OURS = Platform("x86_64", "namespaces", "cgroup", frozenset({("c", "12")}))
FOUR_PAIRS = {core: str(core % 4) for core in range(8)}


def offer(boot, processor="usual", kind=OURS, physical=FOUR_PAIRS):
    return TimingOffer(boot, replace(describe_machine(), processor=processor), kind, physical)


def test_one_busy_worker_rules_out_its_whole_machine():
    offers = {"tcp://a:1": offer("a"), "tcp://a-too:1": offer("a"), "tcp://b:1": offer("b")}
    assert list(on_idle_machines(offers, busy=["tcp://a:2"])) == ["tcp://b:1"]


def test_machines_are_grouped_by_processor_and_must_have_our_tools():
    offers = {"a1": offer("a"), "a2": offer("a"), "b": offer("b"), "c": offer("c", "older")}
    offers["d"] = offer("d", kind=replace(OURS, versions=frozenset({("c", "13")})))
    groups = [[list(machine) for machine in group] for group in alike_machines(offers, OURS)]
    assert groups == [[["a1", "a2"], ["b"]], [["c"]]]


def test_the_workers_of_a_machine_share_its_physical_cores_as_far_as_they_have_threads():
    offers = {"one": offer("a"), "two": offer("a")}
    assert deal_cores(offers, {"one": 8, "two": 8}, None) == {7: "one", 6: "two", 5: "one"}
    assert deal_cores(offers, {"one": 1, "two": 1}, 4) == {7: "one", 6: "two"}
    offers["one"] = offer("a", physical={0: "0", 4: "0"})
    assert deal_cores(offers, {"one": 8, "two": 2}, 4) == {7: "two", 6: "two", 4: "one"}
