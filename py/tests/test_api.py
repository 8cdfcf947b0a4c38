import multiprocessing
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import pandas
import pytest
from groundgate import Call, EventError, GroundgateError, InputError, Policy, PolicyError

ROOT = Path(__file__).parents[2]
CABIN = Policy.load(ROOT / "ffi-c/example/cabin.toml")
COOL, TRUNK = Call("start_cooling", {}), Call("open_trunk", {})


def remedies(verdict):
    return [finding.remedy for finding in verdict.findings]


def cabin_with_fan(level):
    gate = CABIN.gate()
    gate.tool_returned(gate.dispatched("get_fan", {}), {"level": level})
    return gate


def check_cooling(gate):
    return gate.check_calls([COOL])


def test_remedies_lead_to_an_allow():
    assert check_cooling(CABIN.gate()).findings[0].calls == (Call("get_fan", {}),)
    gate = cabin_with_fan(0)
    held = check_cooling(gate)
    assert not held
    assert held.findings[0].text in str(held) and held.findings[0].text in held.feedback
    assert gate.check_calls([COOL, *held.to_dict()["findings"][0]["calls"]])
    allowed = gate.check_calls([COOL, *held.findings[0].calls])
    assert allowed and allowed.order == [[1], [0]] and allowed.messages == [] and str(allowed) == "allow"


def test_a_refusal_is_falsy_and_can_be_spoken():
    gate = CABIN.gate(facts={"speed": 30})
    verdict = [gate.check_calls([TRUNK]) for _ in range(4)][-1]
    assert verdict.verdict == "refuse" and not verdict and "trunk" in verdict.say


@pytest.mark.parametrize(
    "spoil",
    [
        lambda gate: gate.tick(1600),
        lambda gate: gate.forget("speed"),
        lambda gate: gate.reset(),
        lambda gate: gate.set_available("open_trunk", False),
    ],
)
def test_the_hosts_events_reach_the_gate(spoil):
    gate = CABIN.gate()
    gate.tick(1000.5)
    gate.set("speed", 0)
    assert gate.check_calls([TRUNK])
    spoil(gate)
    assert not gate.check_calls([TRUNK])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda gate: gate.tick(float("nan")),
        lambda gate: gate.set("speed", float("nan")),
        lambda gate: gate.set("speed", "slow"),
    ],
)
def test_a_bad_signal_leaves_no_old_one_behind(spoil):
    gate = CABIN.gate(facts={"speed": 0})
    assert gate.check_calls([TRUNK])
    with pytest.raises(GroundgateError):
        spoil(gate)
    assert not gate.check_calls([TRUNK])


@pytest.mark.parametrize("message", [object(), {"role": "assistant", "toolCalls": []}])
def test_no_reading_is_trusted_after_a_message_that_cannot_be_read(message):
    gate = cabin_with_fan(2)
    assert check_cooling(gate)
    with pytest.raises(InputError):
        gate.observe(message)
    assert remedies(check_cooling(gate)) == ["read", "tell"]
    gate.user_said("Go on.")
    assert remedies(check_cooling(gate)) == ["read"]


@pytest.mark.parametrize("end", ["tool_failed", "tool_timed_out"])
def test_a_debt_outlasts_a_restart(end):
    gate, restarted = CABIN.gate(), CABIN.gate()
    getattr(gate, end)(gate.dispatched(*TRUNK))
    restarted.restore(gate.snapshot())
    assert restarted.check_reply("Done.", final=False)
    restarted.agent_said(restarted.check_reply("Done.").findings[0].say)
    assert restarted.check_reply("Done.")


def test_new_tools_keep_readings_and_debts():
    gate = cabin_with_fan(2)
    gate.tool_failed(gate.dispatched(*TRUNK))
    gate.set_tools([{"name": name, "parameters": {"type": "object"}} for name in ("start_cooling", "honk")])
    assert gate.check_calls([COOL, ("honk", {})])
    assert not gate.passes_schema("set_fan", {"level": 1})
    assert not gate.check_reply("Done.")
    gate.clear_debts()
    assert gate.check_reply("Done.")


def test_gates_and_verdicts_go_to_other_processes():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        verdicts = pool.map(
            check_cooling, [cabin_with_fan(0), cabin_with_fan(2), pickle.loads(pickle.dumps(CABIN)).gate()]
        )
    assert list(map(remedies, verdicts)) == [["add"], [], ["read"]]


def test_other_threads_run_during_a_replay(tmp_path):
    # The replay cannot finish unless this thread gets to write, so a held GIL ends in the timeout.
    program = f"""
import os, threading, time, groundgate
os.mkfifo(path := {str(tmp_path / "pipe")!r})
threading.Thread(target=groundgate.Policy.none().replay, args=[path]).start()
time.sleep(0.2)
open(path, "w").close()
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_threads_may_share_a_gate():
    gate, tickets = CABIN.gate(), []
    threads = [threading.Thread(target=lambda: tickets.append(gate.dispatched("get_fan", {}))) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(set(tickets)) == 8


def test_rows_make_a_data_frame():
    frame = pandas.DataFrame(Policy.builtin("car").replay(ROOT / "examples/drive.json"))
    assert list(frame[frame.verdict == "hold"].message) == [1, 5, 14]
    assert "message 0" in CABIN.replay([{"messages": [{"role": "pilot"}]}])[0]["error"]


def test_errors_have_types_and_name_the_cause():
    with pytest.raises(PolicyError, match="boat"):
        Policy.builtin("boat")
    with pytest.raises(PolicyError, match="nowhere.toml"):
        Policy.load("nowhere.toml")
    with pytest.raises(InputError, match="nowhere.jsonl"):
        CABIN.replay("nowhere.jsonl")
    with pytest.raises(EventError, match="altitude"):
        CABIN.gate().set("altitude", 1)


def test_odd_values_raise_and_nothing_crashes():
    cycle, deep = [], {}
    cycle.append(cycle)
    for _ in range(100_000):
        deep = {"role": "assistant", "content": [deep]}
    gate = CABIN.gate()
    for value in (cycle, deep, "[" * 1_000_000, "\ud800", b"\xff", 10**5000, 1j, {(): 1}, True):
        for call in (gate.check, gate.observe, gate.set_tools, CABIN.check, CABIN.gate):
            with pytest.raises(GroundgateError):
                call(value)
    with pytest.raises(GroundgateError):
        gate.restore(b"torn")
    with pytest.raises(GroundgateError):
        gate.__setstate__(gate.__getstate__()[:-9])


def test_what_only_a_write_sets_is_not_trusted_after_an_unreadable_message(tmp_path):
    example = ROOT / "ffi-c/example"
    (tmp_path / "tools.json").write_bytes((example / "tools.json").read_bytes())
    policy = (example / "cabin.toml").read_text().replace(', reads.fan = "payload.level"', "")
    (tmp_path / "cabin.toml").write_text(policy)
    gate = Policy.load(tmp_path / "cabin.toml").gate()
    gate.tool_returned(gate.dispatched("set_fan", {"level": 2}), {})
    assert check_cooling(gate)
    with pytest.raises(InputError):
        gate.observe({"role": "pilot"})
    assert not check_cooling(gate)


def test_an_accepted_appeal_clears_its_finding_for_that_reply_only():
    gate = CABIN.gate()
    gate.tool_failed(gate.dispatched(*TRUNK))
    [finding] = gate.check_reply("The boot is jammed.").findings
    assert "trunk" in finding.appeal
    gate.accept(finding.appeal_id)
    assert gate.check_reply("The boot is jammed.") and not gate.check_reply("Nice day.")


def test_a_valid_call_can_be_confirmed():
    gate, trunk = Policy.builtin("car").gate(), Call("open_close_trunk_door", {"action": "OPEN"})
    gate.user_said("Open the trunk.")
    with pytest.raises(EventError, match="open_close_trunk_door.*schema"):
        gate.confirm(trunk.name, {"action": "AJAR"})
    assert [finding.check for finding in gate.check_calls([trunk]).findings] == ["confirmation"]
    gate.confirm(*trunk)
    assert gate.check_calls([trunk])


def test_a_replay_leaves_out_what_is_named():
    car, drive = Policy.builtin("car"), ROOT / "examples/drive.json"
    assert [row["message"] for row in car.replay(drive, without="disclosure") if row["checks"]] == [1, 5]
    assert "disclosure" in car.replay(drive, without=["disclosur"])[0]["error"]
