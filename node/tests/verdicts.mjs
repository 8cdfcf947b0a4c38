// Prints what `groundgate replay --json` prints, from a live gate: verdicts.mjs POLICY FILE...

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { EventError, Policy } from "groundgate";

const keepDigits = (_key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value);

function conversations(path) {
  const text = readFileSync(path, "utf8");
  return (path.endsWith(".jsonl") ? text.trim().split("\n") : [text]).flatMap((part) => JSON.parse(part, keepDigits));
}

const [name, ...paths] = process.argv.slice(2);
const policy = name === "none" ? Policy.none() : Policy.builtin(name);
for (const path of paths) {
  const rows = policy.replay(path);
  for (const { id, tools, facts, messages } of conversations(path)) {
    const gate = policy.gate({ tools, facts });
    const checks = [];
    gate.setShadow(true);
    for (const [index, message] of messages.entries()) {
      if (message.role === "assistant") {
        const { json } = gate.check(message);
        assert.equal(json, rows.shift().json);
        checks.push(`{"message":${index},${json.slice(1)}`);
      }
      try {
        gate.observe(message);
      } catch (error) {
        if (!(error instanceof EventError)) throw error;
      }
    }
    console.log(`{"id":${JSON.stringify(id)},"checks":[${checks.join(",")}]}`);
  }
}
