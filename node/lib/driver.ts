// What the agent and the adapter share: options, and the steps of the native turn loop.

import type * as native from "#native";
import { type Cancellation, within } from "./calling.js";
import { documentJson, fromJson, valueJson } from "./convert.js";
import { typed } from "./errors.js";
import type { Skill } from "./skills.js";
import type { Call } from "./verdict.js";

type Facts = Record<string, unknown>;
type Answer = boolean | Promise<boolean>;

/** The options of the agent and of the middleware. docs/agent.md has their defaults. */
export interface LoopOptions {
  /** A function is asked again before every check. */
  facts?: Facts | (() => Facts);
  /** Only `true` overturns a finding. `context` is a JSON array of the latest messages, ending in the proposal. */
  judge?: (question: string, context: string, cancellation: Cancellation) => Answer;
  judgeTimeoutMs?: number;
  /** Gets the user's yes by other means than words. */
  approve?: (call: Call, question: string, cancellation: Cancellation) => Answer;
  /** Is told what a tool, the judge or `approve` has thrown. Without it, that is a process warning. */
  onError?: (error: unknown) => void;
  skills?: Skill[];
  selectSkills?: "tools" | "model";
  shadow?: boolean;
  addCompanions?: boolean;
  appendDisclosures?: boolean;
  plainSpeech?: boolean;
  guidance?: boolean;
  maxModelCalls?: number;
}

/** @internal */
export interface RawCall {
  id: string;
  name: string;
  arguments: string;
}

/** @internal */
export type Step<Message = unknown> = { history: Message[]; is_verbatim: boolean } & (
  | {
      action: "model";
      request: Record<string, unknown>;
      history_key: string;
      asides: { at: number; messages: Message[] }[];
    }
  | { action: "run"; calls: RawCall[] }
  | { action: "judge"; questions: string[]; context: string }
  | { action: "approve"; questions: string[]; calls: RawCall[] }
  | { action: "done"; text: string; refused: boolean; model_calls: number; reply_length: number }
);

const JUDGE_TIMEOUT_MS = 10_000;

/** @internal */
export function optionsJson(options: LoopOptions, more: object): string {
  const { facts, judge, approve, judgeTimeoutMs: _, onError: __, ...plain } = options;
  const all = { ...plain, hasJudge: !!judge, hasApprover: !!approve, ...more };
  const snakeCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return valueJson({
    ...Object.fromEntries(Object.entries(all).map(([key, value]) => [snakeCase(key), value])),
    facts: typeof facts === "function" ? facts() : facts,
  });
}

/** What the model sees: the history, and this turn's held proposals in their places. @internal */
export function withAsides<T>(history: readonly T[], asides: readonly { at: number; messages: T[] }[]): T[] {
  const messages = [...history];
  for (const aside of asides.toReversed()) messages.splice(aside.at, 0, ...aside.messages);
  return messages;
}

/** @internal */
export function argumentsOf(call: RawCall): unknown {
  return fromJson(call.arguments.trim() || "{}");
}

/** Feeds one native dialogue. @internal */
export class Driver<Message = unknown> {
  constructor(
    readonly dialogue: native.Dialogue,
    readonly options: LoopOptions,
  ) {}

  advance(kind: string, json: string): Step<Message> {
    const { facts } = this.options;
    const now = typeof facts === "function" ? facts() : undefined;
    return typed(() => fromJson(this.dialogue.advance(`{"${kind}":${json}}`, now && valueJson(now))));
  }

  respond(response: unknown): Step<Message> {
    return this.advance(
      "response",
      typed(() => documentJson(response)),
    );
  }

  interrupt(): Step<Message> {
    return typed(() => fromJson(this.dialogue.advance('"interrupt"')));
  }

  report(error: unknown): void {
    if (this.options.onError) this.options.onError(error);
    else process.emitWarning(error instanceof Error ? error : String(error));
  }

  /** Asks the judge or the user. */
  async ask(step: Extract<Step, { questions: string[] }>, signal: AbortSignal | undefined): Promise<Step<Message>> {
    const { judge, approve, judgeTimeoutMs = JUDGE_TIMEOUT_MS } = this.options;
    const isYes = (job: (cancellation: Cancellation) => unknown, milliseconds?: number) =>
      within(job, milliseconds, signal).then(
        (answer) => answer === true,
        (error) => {
          if (!signal?.aborted) this.report(error);
          return false;
        },
      );
    let answers: boolean[] = [];
    if (step.action === "judge") {
      const ask = (question: string) => isYes((it) => judge?.(question, step.context, it), judgeTimeoutMs);
      answers = await Promise.all(step.questions.map(ask));
    } else {
      // A person takes one question at a time.
      for (const [index, call] of step.calls.entries()) {
        const asked = { name: call.name, arguments: argumentsOf(call) };
        answers.push(await isYes((it) => approve?.(asked, step.questions[index], it)));
      }
    }
    signal?.throwIfAborted();
    return this.advance("answers", JSON.stringify(answers));
  }
}
