// The turn loop through the providers' own clients.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import test from "node:test";
import Anthropic from "@anthropic-ai/sdk";
import { Agent, builtinSkills, EventError, loadSkills, PolicyError, ToolError } from "groundgate";
import OpenAI from "openai";
import {
  assertReplays,
  assertScriptWasDriven,
  FAN,
  facts,
  inCheckout,
  policy,
  script,
  session,
  TOOLS,
  TRUNK,
  WatchedCar,
} from "./drive.mjs";

const functions = TOOLS.map((tool) => tool.function);
const APIS = {
  chat: (settings) => ({
    tools: TOOLS,
    model: (request, options) => new OpenAI(settings).chat.completions.create({ model: "m", ...request }, options),
  }),
  responses: (settings) => ({
    tools: functions.map((tool) => ({ type: "function", ...tool })),
    model: (request, options) => new OpenAI(settings).responses.create({ model: "m", ...request }, options),
  }),
  anthropic: (settings) => ({
    tools: functions.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    model: (request) =>
      new Anthropic(settings).messages.create({
        model: "m",
        max_tokens: 2000,
        thinking: { type: "adaptive" },
        ...request,
      }),
  }),
};

async function agentFor(lines, functions, options = {}, api = "chat") {
  const provider = APIS[api]({ baseURL: await session(lines), apiKey: "none" });
  return new Agent({ policy, facts, functions, onError() {}, ...provider, ...options });
}

const hang = () => new Promise(() => {});
const throwing = (error) => () => {
  throw error;
};

for (const api of Object.keys(APIS)) {
  test(`a drive with ${api}`, async () => {
    const [car, replies] = [new WatchedCar(), []];
    const agent = await agentFor(script.model, car.run, { skills: builtinSkills("car") }, api);
    for (const text of script.user) replies.push(await agent.say(text));
    assertScriptWasDriven(
      car,
      replies.map((reply) => reply.text),
    );
    assert.deepEqual(
      replies.map((reply) => reply.refused),
      [false, false, false, true],
    );
    assert.doesNotMatch(JSON.stringify(agent.history), /groundgate|set_seat_heating/);
    assertReplays(agent.log);
  });

  test(`an abort leaves a write unknown and the history whole with ${api}`, async () => {
    const controller = new AbortController();
    let wasTold;
    const run = (_name, _args, { signal }) => {
      assert.rejects(agent.say("Are you there?"), EventError);
      controller.abort();
      wasTold = signal.aborted;
      return hang();
    };
    const agent = await agentFor([FAN, "Hello.", "Hello.", "Bye.", "Bye."], run, {}, api);
    await assert.rejects(agent.say("Set the fan to 3.", controller), { name: "AbortError" });
    assert.ok(wasTold);
    assert.match((await agent.say("Hi.")).text, /not sure/);
    // The user has missed the disclosure, so it is still owed.
    agent.heard("Hello.");
    assert.doesNotMatch(JSON.stringify(agent.history), /not sure/);
    assert.match((await agent.say("Bye.")).text, /not sure/);
    assertReplays(agent.log);
  });
}

test("a throw is a failure and a timeout is unknown", async () => {
  for (const [run, told] of [
    [throwing(new Error("key=SECRET")), /I couldn't set the fan speed/],
    [throwing(new TypeError("SECRET", { cause: { code: "ETIMEDOUT" } })), /not sure/],
    [hang, /not sure/],
    [() => ({ level: Number.NaN }), /not sure/],
  ]) {
    const agent = await agentFor([FAN, "Okay.", "Okay."], run, { toolTimeoutMs: 50 });
    assert.match((await agent.say("Set the fan to 3.")).text, told);
    assert.doesNotMatch(agent.log + JSON.stringify(agent.history), /SECRET/);
    assertReplays(agent.log);
  }
});

test("only a judge's timely yes overturns a hold", async () => {
  const lines = [FAN, "The thing is kaput.", "I couldn't set the fan."];
  for (const [judge, line] of [
    [async (question, context) => question.includes("fan") && context.includes("kaput"), 1],
    [() => "no", 2],
    [throwing(new Error()), 2],
    [hang, 2],
  ]) {
    const agent = await agentFor(lines, throwing(new ToolError("jammed")), { judge, judgeTimeoutMs: 50 });
    assert.equal((await agent.say("Set the fan to 3.")).text, lines[line]);
    assert.match(JSON.stringify(agent.history), /jammed/);
  }
});

test("a button confirms one dispatch", async () => {
  for (const answer of [true, false]) {
    const [car, asked] = [new WatchedCar(), []];
    const approve = (call) => asked.push(Object.values(call)) && answer;
    await (await agentFor([TRUNK, TRUNK, "Okay."], car.run, { approve })).say("Open the trunk.");
    assert.deepEqual([asked, car.writes.length], [TRUNK, Number(answer)]);
  }
});

test("the host's events reach the prompt and the log", async () => {
  let system;
  const model = ({ messages }) => {
    system = messages[0].content;
    return { role: "assistant", content: "Hi." };
  };
  const agent = new Agent({ policy, model, tools: TOOLS, functions() {} });
  agent.setAvailable("set_fan_speed", false, { parameter: "level" });
  agent.set("hour", 9);
  assert.throws(() => agent.set("hour", "nine"), EventError);
  await agent.say("Hello.");
  assert.match(system, /set_fan_speed\.level/);
  assert.match(agent.log, /"forget","name":"hour"/);
  assertReplays(agent.log);
});

test("mistakes name their cause", async () => {
  await assert.rejects(agentFor([], { get_weather() {} }), /set_fan_speed/);
  await assert.rejects(
    agentFor([], () => {}, { shadwo: true }),
    /shadwo/,
  );
  assert.throws(() => loadSkills("nowhere"), PolicyError);
});

test("the example gives the same drive from an endpoint", async () => {
  const example = inCheckout("target/node-examples/examples/agent.mts");
  const run = (...flags) =>
    execFileSync(process.execPath, [example, ...flags], {
      input: script.user.join("\n"),
      encoding: "utf8",
      stdio: "pipe",
    });
  assert.equal(run("--endpoint", await session(script.model), "--model", "m"), run());
});
