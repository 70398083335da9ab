// Pi's extension: https://github.com/earendil-works/pi/blob/main/packages/coding-agent/docs/extensions.md

export default function picket(pi) {
  const on = (name, handler) => {
    const withContext = (event, ctx) => {
      const session = {
        session_id: ctx.sessionManager?.getSessionId(),
        cwd: ctx.cwd,
        model: ctx.model?.id,
        model_provider: ctx.model?.provider,
      };
      const tell = (text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
      return handler(event, session, tell);
    };
    pi.on(name, guarded(withContext));
  };
  const call = (event) => ({
    tool_name: event.toolName,
    tool_use_id: event.toolCallId,
    tool_input: event.input,
  });

  // Reloading the extensions ends and starts them, but not the session.
  on("session_start", (event, session, tell) => {
    if (event.reason !== "reload") report("session-start", session, tell);
  });
  on("session_shutdown", (event, session, tell) => {
    if (event.reason !== "reload") report("session-end", session, tell);
    return settle();
  });

  on("before_agent_start", (event, session, tell) => {
    report("prompt-submit", { ...session, prompt: event.prompt }, tell);
  });

  on("tool_call", async (event, session, tell) => {
    const reply = await judge({ ...session, ...call(event) }, tell);
    return reply.block ? { block: true, reason: reply.reason } : undefined;
  });

  on("tool_result", async (event, session, tell) => {
    const output = resultOf(event.content);
    // Only the text of a failed command has its exit code.
    const code = event.isError && /Command exited with code (\d+)\s*$/.exec(output.slice(-64));
    const result = {
      tool_response: output,
      is_error: event.isError,
      exit_code: code ? Number(code[1]) : undefined,
    };
    const reply = await judge({ ...session, ...call(event), ...result }, tell, "post-tool");
    return reply.result === undefined ? undefined : { content: replaced(event.content, reply) };
  });

  on("message_end", ({ message }, session, tell) => {
    if (message.role !== "assistant") return;
    const parts = message.content
      .map((block) => ({ type: block.type, text: block.text ?? block.thinking }))
      .filter((part) => part.text);
    if (parts.length > 0) report("stop", { ...session, message_parts: parts }, tell);
  });
}
