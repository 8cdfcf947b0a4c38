// Only compiled: the middleware and the wrapped tools fit the types of both versions of the SDK.

import * as ai7 from "ai";
import * as ai6 from "ai6";
import { Policy } from "groundgate";
import { gateMiddleware, withApproval } from "groundgate/ai";

const middleware = gateMiddleware(Policy.none());
export const forSix: ai6.LanguageModelMiddleware = middleware;
export const forSeven: ai7.LanguageModelMiddleware = middleware;
export const sixTools: ai6.ToolSet = withApproval({
  honk: ai6.tool({ inputSchema: ai6.jsonSchema({}), execute: () => 1 }),
});
export const sevenTools: ai7.ToolSet = withApproval({
  honk: ai7.tool({ inputSchema: ai7.jsonSchema({}), execute: () => 1 }),
});
