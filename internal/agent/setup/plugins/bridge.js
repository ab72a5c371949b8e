import { execFile } from "node:child_process";

const [program, ...programArguments] = ["daubert", "hook"];

/** @typedef {Record<string, unknown>} Input */

/**
 * Hands an event to Daubert. Anything but a plain yes is a refusal.
 * @param {object} event
 * @param {AbortSignal} [signal]
 * @returns {Promise<{block: boolean, reason?: string, input?: Input}>}
 */
export function consult(event, signal) {
  return new Promise((resolve) => {
    const options = { maxBuffer: Infinity, killSignal: /** @type {const} */ ("SIGINT"), signal };
    const child = execFile(program, programArguments, options, (error, stdout, stderr) => {
      let answer;
      try {
        answer = JSON.parse(stdout);
      } catch {
        // Refused below, with what it printed.
      }
      if (!error && answer?.block === false) return resolve(answer);
      const cause = stderr.trim() || error?.message || "it gave no answer";
      resolve({ block: true, reason: answer?.reason ?? `blocked, because ${program} could not check the call: ${cause}` });
    });
    child.stdin?.on("error", () => {}); // its exit tells the cause
    child.stdin?.end(JSON.stringify(event));
  });
}

/**
 * Asks whether a call may run, and applies Daubert's changes to its input, in place.
 * @param {object} event
 * @param {Input} input
 * @param {AbortSignal} [signal]
 * @returns {Promise<string | undefined>} the reason for a refusal
 */
export async function refusal(event, input, signal) {
  const answer = await consult(event, signal);
  if (answer.block) return answer.reason || "blocked by Daubert";
  Object.assign(input, answer.input);
}
