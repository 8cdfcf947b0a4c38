"""Prints what `groundgate replay --json` prints, from a live gate: verdicts.py POLICY FILE..."""

import contextlib
import json
import sys
from pathlib import Path

from groundgate import EventError, Policy


def conversations(path):
    text = Path(path).read_text(encoding="utf-8")
    if path.endswith(".jsonl"):
        return [json.loads(line) for line in text.split("\n") if line]
    whole = json.loads(text)
    return whole if isinstance(whole, list) else [whole]


policy = Policy.none() if sys.argv[1] == "none" else Policy.builtin(sys.argv[1])
for path in sys.argv[2:]:
    rows = iter(policy.replay(path))
    for conversation in conversations(path):
        gate, checks = policy.gate(tools=conversation.get("tools"), facts=conversation.get("facts")), []
        gate.set_shadow(True)
        for index, message in enumerate(conversation["messages"]):
            if message["role"] == "assistant":
                verdict = gate.check(message)
                assert verdict.json == next(rows)["json"], (conversation["id"], index)
                checks.append(f'{{"message":{index},{verdict.json[1:]}')
            with contextlib.suppress(EventError):
                gate.observe(message)
        print(f'{{"id":{json.dumps(conversation["id"], ensure_ascii=False)},"checks":[{",".join(checks)}]}}')
