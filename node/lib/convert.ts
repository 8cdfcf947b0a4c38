// Values to JSON text and back, with large integers as `bigint`.

import { InputError, typed } from "./errors.js";

function writeExactly(_key: string, value: unknown): unknown {
  if (typeof value === "bigint") return JSON.rawJSON(String(value));
  // JSON would have null in their place, which a schema may allow.
  if (typeof value === "number" && !Number.isFinite(value)) throw new InputError(`${value} cannot be written as JSON`);
  if (value instanceof Promise) throw new InputError("a promise cannot be written as JSON; await it");
  return value;
}

export function valueJson(value: unknown): string {
  const text = JSON.stringify(value, writeExactly);
  if (text === undefined) throw new InputError(`${typeof value} cannot be written as JSON`);
  return text;
}

/** A string is JSON text already. */
export function documentJson(document: unknown): string {
  return typeof document === "string" ? document : valueJson(document);
}

export function optionalJson(document: unknown): string | undefined {
  return document === undefined || document === null ? undefined : documentJson(document);
}

function readExactly(_key: string, value: unknown, { source = "" }: { source?: string }): unknown {
  return typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;
}

export function fromJson<T>(text: string): T {
  return JSON.parse(text, readExactly);
}

/** An event whose value cannot be converted has still happened, so the gate gets it as one that is unreadable. */
export function report<T>(event: (json: string) => T, convert: (value: unknown) => string, value: unknown): T {
  let text: string;
  try {
    text = typed(() => convert(value));
  } catch (error) {
    try {
      event("?");
    } catch {}
    throw error;
  }
  return typed(() => event(text));
}
