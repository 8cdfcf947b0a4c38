import assert from "node:assert/strict";
import { createRequire } from "node:module";
import test from "node:test";
import { fileURLToPath } from "node:url";
import { inspect } from "node:util";
import { EventError, GroundgateError, InputError, Policy, PolicyError } from "groundgate";

const inCheckout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const cabin = Policy.load(inCheckout("ffi-c/example/cabin.toml"));
const cool = { name: "start_cooling", arguments: {} };
const trunk = { name: "open_trunk", arguments: {} };

function cabinWithFan(level) {
  const gate = cabin.gate();
  gate.toolReturned(gate.dispatched("get_fan", {}), { structuredContent: { level }, content: [] });
  return gate;
}

test("require and import give the same classes", () => {
  assert.equal(createRequire(import.meta.url)("groundgate").Policy, Policy);
});

test("remedies lead to an allow", () => {
  const gate = cabinWithFan(0);
  const held = gate.checkCalls([cool]);
  const [{ text, calls }] = held.findings;
  assert.ok(!held.allowed && held.feedback.includes(text) && inspect(held).includes(text));
  assert.equal(JSON.stringify(held), held.json);
  assert.deepEqual(gate.checkCalls([cool, ...calls]).order, [[1], [0]]);
});

test("the stateless check counts holds up to a refusal", () => {
  const history = [{ role: "user", content: "Open the trunk." }];
  const proposal = { role: "model", parts: [{ functionCall: { name: "open_trunk", args: {} } }] };
  const verdicts = [1, 2, 3, 4].map(() => {
    const verdict = cabin.check([...history, proposal], { facts: { speed: 30 } });
    history.push(...verdict.messages);
    return verdict;
  });
  assert.deepEqual(
    verdicts.map(({ verdict }) => verdict),
    ["hold", "hold", "hold", "refuse"],
  );
  assert.match(verdicts[3].say, /trunk/);
});

test("large integers keep their digits", () => {
  const id = 2n ** 70n + 1n;
  const gate = Policy.none().gate({ tools: [{ name: "pay", input_schema: { properties: { id: { const: id } } } }] });
  assert.ok(gate.passesSchema("pay", { id }) && gate.passesSchema("pay", `{"id": ${id}}`));
  const wrong = { role: "assistant", content: [{ type: "tool_use", id: "c", name: "pay", input: { id: id + 1n } }] };
  assert.deepEqual(gate.check(wrong).messages[0], wrong);
});

test("text and keys cross whole", () => {
  const gate = Policy.none().gate({ tools: [{ name: "say", input_schema: { properties: { it: { const: "雨🌧" } } } }] });
  assert.ok(gate.passesSchema("say", { it: "雨🌧" }));
  assert.ok(!gate.passesSchema("say", '{"it": "雨🌧"}\0, and more'));
  assert.ok(!gate.passesSchema("say\0", {}));
  const input = JSON.parse('{"__proto__": {"it": 1e300}}');
  const wrong = { role: "assistant", content: [{ type: "tool_use", id: "c", name: "say", input }] };
  assert.deepEqual(gate.check(wrong).messages[0], wrong);
});

test("the host's events reach the gate, and a bad signal leaves no old one behind", () => {
  for (const spoil of [
    (gate) => gate.tick(1600),
    (gate) => gate.forget("speed"),
    (gate) => gate.reset(),
    (gate) => gate.setAvailable("open_trunk", false),
    (gate) => gate.setTools([{ name: "get_fan" }]),
    (gate) => assert.throws(() => gate.set("speed", Number.NaN), InputError),
    (gate) => assert.throws(() => gate.set("speed", undefined), InputError),
    (gate) => assert.throws(() => gate.tick(Number.NaN), InputError),
  ]) {
    const gate = cabin.gate();
    gate.tick(1000.5);
    gate.set("speed", 0);
    assert.ok(gate.checkCalls([trunk]).allowed);
    spoil(gate);
    assert.ok(!gate.checkCalls([trunk]).allowed, String(spoil));
  }
});

test("a debt outlasts a restart", () => {
  for (const end of ["toolFailed", "toolTimedOut"]) {
    const [gate, restarted] = [cabin.gate(), cabin.gate()];
    gate[end](gate.dispatched("open_trunk", {}));
    restarted.restore(gate.snapshot());
    assert.ok(!restarted.isSettled() && restarted.checkReply("Done.", { final: false }).allowed);
    restarted.agentSaid(restarted.checkReply("Done.").findings[0].say);
    assert.ok(restarted.checkReply("Done.").allowed);
  }
});

test("errors have classes and name the cause", () => {
  assert.throws(
    () => Policy.builtin("boat"),
    (error) => error instanceof PolicyError && /boat/.test(error.message),
  );
  assert.throws(() => cabin.gate().set("altitude", 1), EventError);
  assert.throws(() => cabin.gate([{ name: "get_fan" }]), /\{ tools, facts \}/);
  assert.throws(() => cabin.gate().check(Promise.resolve()), /await/);
  assert.match(cabin.replay([{ messages: [{ role: "pilot" }] }])[0].error, /message 0/);
});

test("odd values throw and nothing crashes", () => {
  const cycle = [];
  cycle.push(cycle);
  const gate = cabin.gate();
  for (const value of [cycle, "[".repeat(1e6), "\ud800", undefined, null, Symbol(), () => {}, 1n, new Map()]) {
    for (const method of ["check", "observe", "setTools", "restore", "toolFailed", "forget"]) {
      assert.throws(() => gate[method](value), GroundgateError, `${method} ${inspect(value, { maxStringLength: 9 })}`);
    }
  }
});

test("an accepted appeal clears its finding for that reply only", () => {
  const gate = cabin.gate();
  gate.toolFailed(gate.dispatched("open_trunk", {}));
  const [finding] = gate.checkReply("The boot is jammed.").findings;
  assert.match(finding.appeal, /trunk/);
  gate.accept(finding.appeal_id);
  assert.ok(gate.checkReply("The boot is jammed.").allowed && !gate.checkReply("Nice day.").allowed);
});

test("a valid call can be confirmed", () => {
  const gate = Policy.builtin("car").gate();
  const call = { name: "open_close_trunk_door", arguments: { action: "OPEN" } };
  gate.userSaid("Open the trunk.");
  assert.throws(() => gate.confirm(call.name, { action: "AJAR" }), EventError);
  assert.equal(gate.checkCalls([call]).findings[0].check, "confirmation");
  gate.confirm(call.name, call.arguments);
  assert.ok(gate.checkCalls([call]).allowed);
});

test("a replay leaves out what is named", () => {
  const rows = Policy.builtin("car").replay(inCheckout("examples/drive.json"), { without: ["disclosure"] });
  assert.deepEqual(
    rows.filter((row) => row.checks).map((row) => row.message),
    [1, 5],
  );
});
