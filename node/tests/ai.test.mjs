// The middleware under two versions of the real SDK.

import assert from "node:assert/strict";
import test from "node:test";
import * as anthropic7 from "@ai-sdk/anthropic";
import * as openai7 from "@ai-sdk/openai";
import * as ai7 from "ai";
import * as ai6 from "ai6";
import * as anthropic6 from "ai6-anthropic";
import * as openai6 from "ai6-openai";
import { gateMiddleware, withApproval } from "groundgate/ai";
import {
  assertReplays,
  assertScriptWasDriven,
  FAN,
  facts,
  policy,
  script,
  session,
  TOOLS,
  TRUNK,
  WatchedCar,
} from "./drive.mjs";

globalThis.AI_SDK_LOG_WARNINGS = false;

const PROVIDERS = {
  chat: ({ createOpenAI }, settings) => createOpenAI(settings).chat("m"),
  responses: ({ createOpenAI }, settings) => createOpenAI(settings).responses("m"),
  anthropic: ({ createAnthropic }, settings) => createAnthropic(settings)("m"),
};

/** An application's conversation. With `restarts`, every request has new middleware, as on a server without state. */
async function application(
  ai,
  lines,
  run,
  { provider = "chat", streams, restarts, wrapTools = (it) => it, ...options } = {},
) {
  const baseURL = await session(lines);
  const inner = PROVIDERS[provider](ai === ai6 ? { ...openai6, ...anthropic6 } : { ...openai7, ...anthropic7 }, {
    baseURL,
    apiKey: "none",
  });
  const [logs, messages] = [[], []];
  const wrap = () =>
    ai.wrapLanguageModel({
      model: inner,
      middleware: gateMiddleware(policy, { facts, onLog: (log) => logs.push(log), ...options }),
    });
  const tool = ({ function: { name, description, parameters } }) => [
    name,
    { description, inputSchema: ai.jsonSchema(parameters), execute: (args) => run(name, args) },
  ];
  const [tools, model] = [wrapTools(Object.fromEntries(TOOLS.map(tool))), wrap()];
  async function send(message, more = {}) {
    messages.push(typeof message === "string" ? { role: "user", content: message } : message);
    const providerOptions = { anthropic: { thinking: { type: "adaptive" } } };
    const request = {
      model: restarts ? wrap() : model,
      system: "Be brief.",
      messages: [...messages],
      tools,
      providerOptions,
      stopWhen: ai.stepCountIs(20),
      ...more,
    };
    const result = streams ? ai.streamText(request) : await ai.generateText(request);
    let shown = "";
    if (streams) for await (const text of result.textStream) shown += text;
    else shown = result.steps.map((step) => step.text).join("");
    messages.push(...((await result.responseMessages) ?? (await result.response).messages));
    const approvals = (await result.content).filter((part) => part.type === "tool-approval-request");
    return { shown, approvals, usage: await result.totalUsage };
  }
  return { send, logs, messages, requests: async () => (await fetch(baseURL)).json() };
}

const answer = ([{ approvalId }], approved) => ({
  role: "tool",
  content: [{ type: "tool-approval-response", approvalId, approved }],
});

for (const [version, ai] of Object.entries({ 6: ai6, 7: ai7 })) {
  for (const provider of Object.keys(PROVIDERS)) {
    for (const mode of [{}, { streams: true }, { restarts: true }]) {
      test(`a drive with ai ${version}, ${provider}, ${JSON.stringify(mode)}`, async () => {
        const [car, results] = [new WatchedCar(), []];
        const lines = script.model.with(1, ["I have switched it on.", ...script.model[1]]);
        const { send, logs, messages, requests } = await application(ai, lines, car.run, { provider, ...mode });
        for (const text of script.user) results.push(await send(text));
        assertScriptWasDriven(
          car,
          results.map((result) => result.shown),
        );
        assert.doesNotMatch(JSON.stringify(messages), /groundgate|set_seat_heating|I have switched/);
        assert.equal(
          results.reduce((sum, { usage }) => sum + usage.inputTokens, 0),
          10 * (await requests()).length,
        );
        assert.equal(new Set(logs.map((log) => JSON.parse(log).id)).size, mode.restarts ? 4 : 1);
        assertReplays(logs.at(-1));
      });
    }
  }

  test(`ai ${version}: arguments are checked as the model wrote them`, async () => {
    const car = new WatchedCar();
    const lines = [[["set_fan_speed", '{"level": 9, "level": 3}']], [["set_fan_speed", '{"level": 3']], "Sorry."];
    const { send, logs } = await application(ai, lines, car.run);
    await send("Set the fan to 3.");
    assert.deepEqual(car.ran, []);
    assert.match(logs.at(-1), /duplicate-key.*cut-off-arguments/);
  });

  test(`ai ${version}: a tool that throws stops later stages, and is owed`, async () => {
    const car = new WatchedCar();
    const run = (name, args) => (name === "set_fan_speed" ? Promise.reject(new Error("jammed")) : car.run(name, args));
    const { send } = await application(ai, [script.model[1], "Okay.", "Okay."], run);
    assert.match((await send(script.user[0])).shown, /I couldn't set the fan speed/);
    assert.deepEqual(car.writes, ["open_close_window"]);
  });

  for (const streams of [false, true]) {
    test(`ai ${version}, streams ${streams}: a write that an abort has dropped from the history is owed`, async () => {
      const controller = new AbortController();
      const run = () => {
        controller.abort();
        throw controller.signal.reason;
      };
      const { send, messages } = await application(ai, [FAN, "Hello.", "Hello."], run, { streams });
      await send("Set the fan to 3.", { abortSignal: controller.signal }).catch(() => {});
      messages.splice(1);
      assert.match((await send("Hi.")).shown, /not sure/);
    });

    test(`ai ${version}, streams ${streams}: an abort between proposals ends the step`, async () => {
      const [car, controller] = [new WatchedCar(), new AbortController()];
      const run = (name, args) => ({ ...car.run(name, args), status: "FAILURE" });
      const judge = () => new Promise(() => controller.abort());
      const { send, requests } = await application(ai, [FAN, "It is kaput.", FAN], run, { streams, judge });
      const result = await send("Set the fan to 3.", { abortSignal: controller.signal }).catch(() => ({ shown: "" }));
      assert.deepEqual([result.shown, (await requests()).length, car.writes.length], ["", 2, 1]);
    });
  }

  for (const mode of [
    {},
    { streams: true },
    { restarts: true },
    { provider: "anthropic" },
    { provider: "responses" },
  ]) {
    for (const approved of [true, false]) {
      test(`ai ${version}, ${JSON.stringify(mode)}: an approval of ${approved} covers ${Number(approved)} dispatch`, async () => {
        const car = new WatchedCar();
        const { send, logs } = await application(ai, [TRUNK, TRUNK, "Okay."], car.run, {
          wrapTools: withApproval,
          ...mode,
        });
        const { approvals } = await send("Open the trunk.");
        assert.deepEqual([approvals.length, car.writes], [1, []]);
        const result = await send(answer(approvals, approved));
        assert.deepEqual([result.shown, result.approvals.length, car.writes.length], ["Okay.", 0, Number(approved)]);
        assertReplays(logs.at(-1));
      });
    }
  }

  test(`ai ${version}: an approved batch is checked again, and runs in its order`, async () => {
    for (const [location, writes] of [
      [facts.location, ["open_close_sunshade", "open_close_sunroof"]],
      [undefined, []],
    ]) {
      const [car, now] = [new WatchedCar(), { ...facts }];
      const { send } = await application(ai, [script.model[5], "Okay."], car.run, {
        wrapTools: withApproval,
        facts: () => now,
      });
      const { approvals } = await send(script.user[1]);
      now.location = location;
      await send(answer(approvals, true));
      assert.deepEqual(car.writes, writes);
    }
  });
}

test("a setting that skips the request for approval confirms nothing", async () => {
  const car = new WatchedCar();
  const { send } = await application(ai7, [TRUNK, "Okay."], car.run, { wrapTools: withApproval });
  await send("Open the trunk.", { toolApproval: () => "not-applicable" });
  assert.deepEqual(car.writes, []);
});
