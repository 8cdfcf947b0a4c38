// What the tests of the loop and the middleware share: the examples' car and script, and the providers' server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { Policy } from "groundgate";
import { Car, read } from "../../target/node-examples/examples/car.mts";

export { FACTS as facts, TOOLS } from "../../target/node-examples/examples/car.mts";

export const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const policy = Policy.builtin("car");
export const script = read("script.json");
export const FAN = [["set_fan_speed", { level: 3 }]];
export const TRUNK = [["open_close_trunk_door", { action: "OPEN" }]];

const server = spawn("python3", [inCheckout("tests/providers/server.py")], { stdio: ["pipe", "pipe", "inherit"] });
const url = String(await once(server.stdout, "data")).trim();
after(() => server.stdin.end());

/** The base URL at which a model says these lines. */
export async function session(lines) {
  return (await fetch(`${url}/script`, { method: "POST", body: JSON.stringify(lines) })).json();
}

export class WatchedCar extends Car {
  ran = [];

  run = (name, args) => {
    this.ran.push(name);
    return super.run(name, args);
  };

  get writes() {
    return this.ran.filter((name) => !name.startsWith("get_"));
  }
}

export function assertScriptWasDriven({ writes, state }, replies) {
  assert.deepEqual(writes.slice(0, 2).sort(), ["open_close_window", "set_fan_speed"]);
  assert.deepEqual(writes.slice(2), ["set_air_conditioning", "open_close_sunshade", "open_close_sunroof"]);
  assert.equal(state.air_conditioning, true);
  assert.match(replies[0], /^Done! The air conditioning is on\./);
  assert.deepEqual(replies.slice(1, 3), [script.model[4], script.model[6]]);
  assert.match(replies[3], /can't set the seat heating/);
}

/** A replay says `hold` where the live gate has refused. */
export function assertReplays(log) {
  const verdicts = JSON.parse(log).messages.flatMap((message) => message.verdict ?? []);
  assert.ok(verdicts.length > 0);
  assert.deepEqual(
    policy.replay([log]).map((row) => JSON.parse(row.json)),
    verdicts.map((it) => (it.verdict === "refuse" ? { verdict: "hold", findings: it.findings } : it)),
  );
}
