// Values to JSON text and back, with large integers as `bigint`.

import { isInteger, parse, stringify } from "lossless-json";
import { InputError, typed } from "./errors.js";

// JSON would have null in their place, which a schema may allow.
function refuseNonFinite(_key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new InputError(`${value} cannot be written as JSON`);
  if (value instanceof Promise) throw new InputError("a promise cannot be written as JSON; await it");
  return value;
}

export function valueJson(value: unknown): string {
  const text = stringify(value, refuseNonFinite);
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

function parseNumber(digits: string): number | bigint {
  return isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits);
}

export function fromJson<T>(text: string): T {
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue }) as T;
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
