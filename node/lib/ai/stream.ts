// A checked result as a stream.

import type { Data } from "./messages.js";

export function streamOf({
  content,
  warnings,
  response = {},
  finishReason,
  usage,
  providerMetadata,
}: Data): ReadableStream {
  const { id, modelId, timestamp } = response;
  const parts = [
    { type: "stream-start", warnings },
    { type: "response-metadata", id, modelId, timestamp },
    ...content.flatMap(partsOf),
    { type: "finish", finishReason, usage, providerMetadata },
  ];
  return ReadableStream.from(parts);
}

function partsOf(part: Data, index: number): object[] {
  const { type, text, providerMetadata } = part;
  if (type !== "text" && type !== "reasoning") return [part];
  const id = String(index);
  return [
    { type: `${type}-start`, id, providerMetadata },
    { type: `${type}-delta`, id, delta: text },
    { type: `${type}-end`, id, providerMetadata },
  ];
}
