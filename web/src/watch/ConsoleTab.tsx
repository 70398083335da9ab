// Runs a Starlark script over the behaviour graph, and shows its verdict, output and kill chain.

import { Play, Terminal } from "lucide-react";
import { useState } from "react";
import { Badge, Empty, Notice, Notices } from "../parts/basics";
import { Editor } from "../parts/Editor";
import { Toolbar } from "../parts/Frame";
import { KillChain } from "../parts/KillChain";
import type { Failure, Loaded } from "../parts/loading";
import { starlark } from "../parts/starlark";
import { store, stored } from "../parts/stored";
import { duration } from "../parts/Time";
import type { ScriptResult } from "../wire/watch";
import { runScript } from "./api";
import { stepLink } from "./common";
import { EXAMPLES } from "./examples";

export function ConsoleTab() {
  const [script, setScript] = useState(() => stored("script") ?? EXAMPLES.values().next().value ?? "");
  const [last, setLast] = useState<Loaded<ScriptResult> & { script?: string }>({});
  const [running, setRunning] = useState(false);
  const edit = (text: string) => {
    setScript(text);
    store("script", text);
  };
  const run = async () => {
    if (running) return;
    setRunning(true);
    setLast({
      script,
      ...(await runScript({ script }).then(
        (data) => ({ data }),
        (failure: Failure) => ({ failure }),
      )),
    });
    setRunning(false);
  };
  const { data, failure } = last;
  return (
    <>
      <Toolbar title="Console">
        <small>Starlark, with the builtins of a periodic rule</small>
        <select aria-label="Examples" value="" onChange={(event) => edit(EXAMPLES.get(event.target.value) ?? script)}>
          <option value="" disabled>
            Examples
          </option>
          {[...EXAMPLES.keys()].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <button className="primary" aria-disabled={running} title="Ctrl+Enter" onClick={run}>
          <Play />
          {running ? "Running" : "Run"}
        </button>
      </Toolbar>
      <div className="panes console">
        <Editor
          label="Script"
          value={script}
          language={starlark}
          problems={data?.error && last.script === script ? [{ ...data, message: data.error }] : []}
          onChange={edit}
          onSubmit={run}
        />
        <section className="pane" aria-label="Result" aria-live="polite" aria-busy={running}>
          {failure && <Notice tone="red">{failure.message}</Notice>}
          {data && <Result result={data} />}
          {!data && !failure && (
            <Empty Icon={Terminal} title="Ask the graph">
              <p>
                Press <kbd>Ctrl</kbd> <kbd>Enter</kbd> to run the script. Its store is thrown away, it cannot call out,
                and its verdict stops nothing.
              </p>
            </Empty>
          )}
        </section>
      </div>
    </>
  );
}

function Result({ result: { action, reason, chain, output, error, gaps, duration_ms } }: { result: ScriptResult }) {
  return (
    <>
      <header className="summary">
        <h2>
          Result <Badge word={error ? "error" : action} /> <small>{duration(duration_ms)}</small>
        </h2>
        {reason && reason.trim() !== output.trim() && <p>{reason}</p>}
      </header>
      {error && <Notice tone="red">{error}</Notice>}
      <Notices texts={gaps} />
      {output && <pre className="output">{output}</pre>}
      {chain.length > 0 && <KillChain steps={chain} outcome={action} linkTo={stepLink} />}
    </>
  );
}
