import { consult, refusal } from "./bridge.js";

/**
 * @typedef {{toolName: string, toolCallId: string, input: Record<string, unknown>, content?: unknown, isError?: boolean}} ToolEvent
 * @typedef {{cwd?: string, signal?: AbortSignal, sessionManager?: {getSessionId(): string}}} Context
 */

/** @param {{on(name: string, handler: (event: ToolEvent, context?: Context) => Promise<unknown>): void}} pi */
export default function (pi) {
  pi.on("tool_call", async ({ toolName, toolCallId, input }, context) => {
    const event = { toolName, toolCallId, input, cwd: context?.cwd, sessionID: context?.sessionManager?.getSessionId() };
    const reason = await refusal(event, input, context?.signal);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async ({ toolName, toolCallId, content, isError }, context) => {
    const outcome = isError ? { hook_event_name: "PostToolUseFailure", error: content } : { hook_event_name: "PostToolUse", tool_response: content };
    const answer = await consult({ toolName, toolCallId, sessionID: context?.sessionManager?.getSessionId(), ...outcome });
    if (answer.block) throw new Error(answer.reason);
  });
}
