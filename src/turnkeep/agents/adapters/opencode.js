// Written by `turnkeep hooks install opencode`, and taken out by `turnkeep hooks remove opencode`.
// It reports each prompt to turnkeep as a turn, and gives each conversation the summary.
import { spawn } from "node:child_process";

const [PROGRAM, ...ARGUMENTS] = __COMMAND__;

export const Turnkeep = async ({ directory }) => {
  const turns = new Map();
  const summaries = new Map();
  const subagents = new Map();
  const busySubagents = new Set();
  let sent = Promise.resolve();

  const owner = (session) => subagents.get(session) ?? session;

  const stillAtWork = (session) =>
    [...busySubagents]
      .filter((id) => owner(id) === owner(session))
      .map((id) => ({ id, type: "subagent" }));

  const run = (payload) =>
    new Promise((resolve) => {
      let output = "";
      const hook = spawn(PROGRAM, ARGUMENTS, { stdio: ["pipe", "pipe", "ignore"] });
      hook.on("error", () => resolve(""));
      hook.on("close", () => resolve(output));
      hook.stdout.on("data", (data) => (output += data));
      hook.stdin.on("error", () => {});
      hook.stdin.end(JSON.stringify(payload));
    });

  // One at a time, since opencode does not wait for a handler before it calls the next.
  const send = (name, session, fields) => {
    const agent_id = subagents.has(session) ? session : undefined;
    const sender = { session_id: owner(session), agent_id, cwd: directory };
    const payload = { hook_event_name: name, ...sender, ...fields };
    return (sent = sent.then(() => run(payload)).then(JSON.parse).catch(() => ({})));
  };

  const end = (session) => {
    const { id, message, error } = turns.get(session);
    turns.delete(session);
    const aborted = error?.name === "MessageAbortedError";
    return send(aborted ? "Interrupt" : error ? "StopFailure" : "Stop", session, {
      turn_id: id,
      last_assistant_message: message,
      error: error?.name,
      error_details: error?.data?.message,
      background_tasks: aborted ? [] : stillAtWork(session),
    });
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (subagents.has(sessionID)) return;
      if (!summaries.has(sessionID)) {
        const answer = await send("SessionStart", sessionID);
        summaries.set(sessionID, answer.hookSpecificOutput?.additionalContext);
      }
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part) => part.text).join("\n");
      turns.set(sessionID, { id: message.id });
      await send("UserPromptSubmit", sessionID, { turn_id: message.id, prompt });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (summaries.get(sessionID)) system.push(summaries.get(sessionID));
    },

    "tool.execute.after": async ({ sessionID, tool, args }) =>
      void send("PostToolUse", sessionID, { tool_name: tool, tool_input: args }),

    event: async ({ event: { type, properties: about = {} } }) => {
      const session = about.sessionID ?? about.part?.sessionID;
      const turn = turns.get(session);
      if (type === "session.created" && about.info?.parentID) {
        subagents.set(about.info.id, owner(about.info.parentID));
      } else if (type === "permission.asked") {
        const tool_input = { command: about.patterns?.join(", ") };
        await send("PermissionRequest", session, { tool_name: about.permission, tool_input });
      } else if (type === "permission.replied") {
        await send("PostToolUse", session);
      } else if (subagents.has(session) && about.status?.type === "busy") {
        busySubagents.add(session);
      } else if (type === "session.idle" && busySubagents.delete(session)) {
        await send("SubagentStop", session, { background_tasks: stillAtWork(session) });
      } else if (turn && type === "message.part.updated") {
        const { part } = about;
        if (part.type === "text" && part.messageID !== turn.id) turn.message = part.text;
      } else if (turn && type === "session.error") {
        turn.error = about.error ?? { name: "UnknownError" };
      } else if (turn && type === "session.status" && about.status?.type === "busy") {
        turn.error = undefined; // It has recovered, as by compacting.
      } else if (turn && type === "session.idle") {
        await end(session);
      }
    },

    dispose: async () => {
      for (const [session, { error }] of turns) error ? end(session) : send("SessionEnd", session);
      await sent;
    },
  };
};
