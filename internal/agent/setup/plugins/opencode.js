import { consult, refusal } from "./bridge.js";

/** @typedef {{tool: string, sessionID: string, callID: string}} Call */

/** @param {{directory: string}} project */
export const Daubert = async ({ directory: cwd }) => ({
  /** @type {(call: Call, output: {args: Record<string, unknown>}) => Promise<void>} */
  "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
    const reason = await refusal({ tool, sessionID, callID, args, cwd }, args);
    if (reason) throw new Error(reason);
  },
  /** @type {(call: Call, result?: {output?: string}) => Promise<void>} */
  "tool.execute.after": async ({ tool, sessionID, callID }, result) => {
    const answer = await consult({ hook_event_name: "PostToolUse", tool, sessionID, callID, tool_response: result?.output ?? result });
    if (answer.block) throw new Error(answer.reason);
  },
});
