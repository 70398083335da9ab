// The plugin of OpenCode, and of Kilo Code, which grew from it: https://opencode.ai/docs/plugins/

async function server({ directory, client }) {
  // What is known of each session, by its id.
  const sessions = new Map();
  // The calls that were let through and have no result yet.
  const openCalls = new Map();
  // The finished parts of each answer that is still being written.
  const answers = new Map();
  // The calls that wait for the person's permission, by the id of the question.
  const questions = new Map();

  const tell = (message) => {
    return client.tui.showToast({ body: { title: "Picket", message, variant: "warning" } });
  };
  const session = (id) => ({ session_id: id, cwd: directory, ...sessions.get(id) });
  const learn = (id, facts) => remember(sessions, id, { ...sessions.get(id), ...facts });
  const call = ({ sessionID, callID, tool }, args) => ({
    ...session(sessionID),
    tool_name: tool,
    tool_use_id: callID,
    tool_input: args,
  });
  const callKey = ({ sessionID, callID }) => `${sessionID} ${callID}`;

  const events = {
    "session.created"({ info }) {
      const subAgent = { parent_session_id: info.parentID, agent_type: info.agent };
      if (info.parentID) learn(info.id, { ...subAgent, agent_id: info.id });
      report("session-start", session(info.id), tell);
    },
    "session.deleted"({ info }) {
      report("session-end", session(info.id), tell);
      sessions.delete(info.id);
    },
    "message.part.updated"({ part }) {
      if (["text", "reasoning"].includes(part.type) && part.time?.end && !part.synthetic) {
        const parts = answers.get(part.messageID) ?? new Map();
        remember(answers, part.messageID, parts.set(part.id, { type: part.type, text: part.text }));
      }
      // A tool that throws gets no `tool.execute.after`.
      if (part.state?.status === "error" && openCalls.delete(callKey(part))) {
        report("post-tool", { ...call(part, part.state.input), error: part.state.error }, tell);
      }
    },
    "message.updated"({ info }) {
      if (info.role !== "assistant" || !info.time?.completed) return;
      const parts = [...(answers.get(info.id)?.values() ?? [])].filter((part) => part.text);
      answers.delete(info.id);
      if (parts.length === 0 || info.summary) return;
      report("stop", { ...session(info.sessionID), message_parts: parts }, tell);
    },
    "permission.asked"({ id, sessionID, permission, metadata, tool }) {
      const question = call({ sessionID, callID: tool?.callID, tool: permission }, metadata);
      remember(questions, id, { tool_name: permission, tool_use_id: tool?.callID });
      report("permission-request", question, tell);
    },
    "permission.replied"({ requestID, sessionID, reply }) {
      const decision = reply === "reject" ? "deny" : "allow";
      const answer = { ...session(sessionID), ...questions.get(requestID), decision };
      questions.delete(requestID);
      report("permission-request", answer, tell);
    },
  };

  const decide = guarded((input, output) => judge(call(input, output.args), tell), {});

  return {
    event: guarded(({ event }) => events[event.type]?.(event.properties)),
    "chat.message": guarded((input, output) => {
      const model = output.message?.model ?? input.model;
      learn(input.sessionID, { model: model?.modelID, model_provider: model?.providerID });
      const prompt = textOf(output.parts);
      if (prompt) report("prompt-submit", { ...session(input.sessionID), prompt }, tell);
    }),
    "tool.execute.before": async (input, output) => {
      const reply = await decide(input, output);
      // The one way to refuse a call. The model reads the message.
      if (reply.block) throw new Error(reply.reason);
      remember(openCalls, callKey(input ?? {}), true);
    },
    "tool.execute.after": guarded(async (input, output) => {
      openCalls.delete(callKey(input));
      // A tool of an MCP server gives `content`, and a built-in one `output`.
      const result = {
        tool_response: output?.output ?? resultOf(output?.content),
        exit_code: output?.metadata?.exit,
        is_error: output?.isError,
      };
      const reply = await judge({ ...call(input, input.args), ...result }, tell, "post-tool");
      if (reply.result === undefined) return;
      if (typeof output.output === "string") output.output = reply.result;
      else output.content = replaced(output.content, reply);
      delete output.structuredContent;
      if (reply.withheld) delete output.attachments;
    }),
    dispose: settle,
  };
}
