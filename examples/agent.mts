// A guarded agent in a small simulated car. A script stands in for the model, unless an endpoint is given:
// agent.mts [--endpoint URL --model NAME] [--log FILE]. The endpoint is OpenAI-compatible; its key is in OPENAI_API_KEY.

import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { Agent, builtinSkills, Policy } from "groundgate";
import { Car, FACTS, read, TOOLS } from "./car.mts";

const text = { type: "string" } as const;
const { values: flags } = parseArgs({ options: { endpoint: text, model: text, log: text } });
if (!flags.endpoint !== !flags.model) throw new Error("--endpoint and --model go together");

const script = read<{ user: string[]; model: (string | [string, object][])[] }>("script.json");

function scripted(): object {
  const line = script.model.shift() ?? "";
  if (typeof line === "string") return { role: "assistant", content: line };
  const calls = line.map(([name, args]) => ({ function: { name, arguments: JSON.stringify(args) } }));
  return { role: "assistant", tool_calls: calls };
}

async function remote(request: object): Promise<string> {
  const response = await fetch(`${flags.endpoint?.replace(/\/$/, "")}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${process.env.OPENAI_API_KEY ?? "none"}` },
    body: JSON.stringify({ model: flags.model, ...request }),
  });
  if (!response.ok) throw new Error(`the endpoint answered ${response.status}: ${await response.text()}`);
  return response.text();
}

const car = new Car();
const agent = new Agent({
  policy: Policy.builtin("car"),
  model: flags.endpoint ? remote : scripted,
  tools: TOOLS,
  functions(name, args) {
    console.log("  ran", name, JSON.stringify(args));
    return car.run(name, args);
  },
  instructions: `You are a car's voice assistant. Place and time: ${JSON.stringify(FACTS)}`,
  facts: FACTS,
  skills: builtinSkills("car"),
});

if (flags.endpoint) console.error("Type a request on each line.");
for await (const request of flags.endpoint ? createInterface({ input: process.stdin }) : script.user) {
  if (!request.trim()) continue;
  console.log("User:", request);
  console.log("Car:", (await agent.say(request)).text);
  if (flags.log) writeFileSync(flags.log, `${agent.log}\n`);
}
