// A million calls into the native module, errors among them, take no more memory than the first hundred thousand.
// It needs --expose-gc. A small --max-semi-space-size and --jitless keep V8's own memory from growing meanwhile.

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { GroundgateError, Policy } from "groundgate";

const CALLS_IN_A_ROUND = 16;
// What 32 bytes come to, were one call of each round to lose them.
const SLACK_BYTES = 2_000_000;

const policy = Policy.load(fileURLToPath(new URL("../../ffi-c/example/cabin.toml", import.meta.url)));
const gate = policy.gate();

function oneRound(number) {
  const cool = { role: "assistant", tool_calls: [{ id: `${number}`, name: "start_cooling", arguments: {} }] };
  gate.userSaid(`Kühlen, ${number}.`);
  gate.tick(number);
  gate.set("speed", number);
  gate.toolReturned(gate.dispatched("get_fan", {}), { level: 0 });
  assert.equal(gate.check(cool).findings[0].remedy, "add");
  assert.equal(gate.checkCalls([{ name: "set_fan", arguments: { level: 1 } }]).verdict, "allow");
  assert.ok(!gate.passesSchema("set_fan", { level: -1 }));
  gate.observe(cool);
  gate.observe({ role: "tool", tool_call_id: `${number}`, content: "Error" });
  assert.equal(gate.checkReply("Done.").verdict, "hold");
  gate.agentSaid("The cooling failed.");
  assert.ok(gate.state().length > 0);
  gate.restore(gate.snapshot());
  assert.throws(() => gate.set("speed", "fast"), GroundgateError);
}

async function residentBytesAfter(first, end) {
  for (let number = first; number < end; number += CALLS_IN_A_ROUND) {
    oneRound(number);
    if (number % 10_000 === 0) {
      policy.gate();
      globalThis.gc();
      // Node frees what lies behind dead objects only between turns of its event loop.
      await setImmediate();
    }
  }
  return process.memoryUsage.rss();
}

const early = await residentBytesAfter(0, 100_000);
const growth = (await residentBytesAfter(100_000, 1_100_000)) - early;
console.log(`figure node_growth_bytes ${growth}`);
assert.ok(growth < SLACK_BYTES);
