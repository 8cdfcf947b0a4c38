"""A million calls into the native module, errors among them, take no more memory than the first hundred thousand."""

import os
import sys
from pathlib import Path

from groundgate import GroundgateError, Policy

CALLS_IN_A_ROUND = 16
# Less than the smallest allocation, were one call of each round to lose it.
SLACK_BYTES = 512 * 1024

policy = Policy.load(Path(__file__).parents[2] / "ffi-c/example/cabin.toml")
gate = policy.gate()


def one_round(number: int) -> None:
    cool = {"role": "assistant", "tool_calls": [{"id": str(number), "name": "start_cooling", "arguments": {}}]}
    gate.user_said(f"Kühlen, {number}.")
    gate.tick(number)
    gate.set("speed", number)
    gate.tool_returned(gate.dispatched("get_fan", {}), {"level": 0})
    assert gate.check(cool).findings[0].remedy == "add"
    assert gate.check_calls([("set_fan", {"level": 1})])
    assert not gate.passes_schema("set_fan", {"level": -1})
    gate.observe(cool)
    gate.observe({"role": "tool", "tool_call_id": str(number), "content": "Error"})
    assert not gate.check_reply("Done.")
    gate.agent_said("The cooling failed.")
    assert gate.state()
    gate.restore(gate.snapshot())
    try:
        gate.set("speed", "fast")
    except GroundgateError:
        return
    raise AssertionError("a bad value was taken")


def resident_bytes_after(calls: range) -> int:
    for number in calls[::CALLS_IN_A_ROUND]:
        one_round(number)
        if number % 1000 == 0:
            policy.gate()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


early = resident_bytes_after(range(100_000))
growth = resident_bytes_after(range(100_000, 1_100_000)) - early
print(f"figure python_growth_bytes {growth}")
sys.exit(growth > SLACK_BYTES)
