// The editor of one rule, with the assistant below it, and trials, replay and history beside it.

import { CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { Choice, Notice } from "../../parts/basics";
import { Editor } from "../../parts/Editor";
import { Progress, Toolbar } from "../../parts/Frame";
import { link, type Route } from "../../parts/route";
import { count } from "../../parts/text";
import type { Diagnostic, Mode, Rule, Vocabulary } from "../../wire/server";
import { call, useAction, useApi } from "../api";
import { MODES, useGroups } from "../common";
import { Check, Lines, optionsOf, Said, Text, Trouble } from "../forms";
import { Removal } from "../RulesPage";
import { useMay } from "../session";
import { type Draft, useDraft, useValidation } from "./draft";
import { History } from "./History";
import { ruleLanguage } from "./language";
import { ReplayPane } from "./Replay";
import { keysOf, withKey } from "./source";
import { Terminal } from "./Terminal";
import { Trial } from "./Trial";
import "./rule.css";

let names: Vocabulary | undefined;
const LANGUAGE = ruleLanguage(async () => (names ??= await call("GET /language", {})));

export function RulePage(route: Route) {
  const { id } = route.params;
  const loaded = useApi("GET /rules/{id}", id ? {} : undefined, id);
  // What a save gives back is shown at once, or the old text would be for a moment.
  const [saved, setSaved] = useState<Rule>();
  const rule = saved && saved.id === id && saved.revision > (loaded.data?.revision ?? -1) ? saved : loaded.data;
  const onSaved = (rule: Rule) => {
    setSaved(rule);
    route.set({ id: rule.id });
  };
  if (id && !rule)
    return (
      <>
        <Toolbar title={<a href={link("rules")}>Rules</a>} />
        <Progress of={loaded} />
      </>
    );
  return <Workbench key={id} rule={rule} route={route} onSaved={onSaved} />;
}

function Workbench({ rule, route, onSaved }: { rule?: Rule; route: Route; onSaved: (rule: Rule) => void }) {
  const [mayTry, maySave] = [useMay("analyst"), useMay("admin")];
  const { file = "rule", pane = mayTry ? "try" : "history" } = route.params;
  const { draft, isEdited, change, settle, discard } = useDraft(rule);
  const keys = useMemo(() => keysOf(draft.yaml), [draft.yaml]);
  const checked = useValidation(draft, mayTry && keys.size > 0);
  const { validation, isStale } = checked;
  const problems = useMemo(() => validation?.diagnostics.filter((it) => it.file === file) ?? [], [validation, file]);
  const save = async (revision = draft.revision) => {
    const terms = { yaml: draft.yaml, tests: draft.tests, mode: draft.mode, group_ids: draft.group_ids };
    const saved = await (rule ? call("PUT /rules/{id}", terms, { id: rule.id, revision }) : call("POST /rules", terms));
    settle(draft, saved);
    onSaved(saved);
    return saved;
  };
  const saving = useAction(save);
  const press = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    saving.run();
  });
  useEffect(() => {
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
  const edit = (changes: Partial<Draft>) => {
    if (saving.failure) saving.clear();
    change(changes);
  };
  const [focus, setFocus] = useState<Diagnostic>();
  const goTo = (problem: Diagnostic) => {
    route.set({ file: problem.file });
    setFocus({ ...problem });
  };
  const keyed = (key: string) => ({
    value: String(keys.get(key) ?? ""),
    onChange: (event: { target: { value: string } }) => edit({ yaml: withKey(draft.yaml, key, event.target.value) }),
  });
  const isOvertaken = rule && isEdited && rule.revision !== draft.revision && !saving.busy;
  const panes = [...(mayTry ? ["try", "replay"] : []), ...(rule ? ["history"] : [])];
  return (
    <>
      <Toolbar
        title={
          <>
            <a href={link("rules")}>Rules</a> / {rule?.id ?? "New rule"}
          </>
        }
      >
        <small role="status">
          {isEdited ? "Not saved" : rule && (rule.revision ? `Saved as revision ${rule.revision}` : "Built in")}
        </small>
        <fieldset disabled={!mayTry}>
          <Choice
            label="Mode"
            value={draft.mode}
            onChange={(mode) => edit({ mode: mode as Mode })}
            options={optionsOf(MODES)}
          />
        </fieldset>
        {isEdited && <button onClick={discard}>Discard</button>}
        {rule && maySave && !isEdited && <Removal rule={rule} onDone={() => location.assign(link("rules"))} />}
        {maySave && (
          <button className="primary" aria-disabled={saving.busy} onClick={() => saving.run()}>
            Validate and save
          </button>
        )}
      </Toolbar>
      {isOvertaken ? (
        <Notice tone="red">
          {rule.updated_by} has saved revision {rule.revision} while you were editing. History shows what they changed.{" "}
          <button onClick={() => route.set({ pane: "history" })}>Show it</button>{" "}
          <button onClick={discard}>Take theirs</button>{" "}
          <button onClick={() => saving.run(rule.revision)}>Save mine over it</button>
        </Notice>
      ) : (
        <Trouble of={saving.failure} />
      )}
      <div className="panes workbench">
        <section aria-label="Editor">
          <fieldset className="about" disabled={!mayTry}>
            <Text label="Name" placeholder="What it finds" {...keyed("title")} />
            <Lines label="Description" rows={1} placeholder="What a match proves" {...keyed("description")} />
            <Audience draft={draft} rule={rule} change={edit} />
          </fieldset>
          <header>
            <Choice
              label="File"
              value={file}
              onChange={(file) => route.set({ file })}
              options={optionsOf(["rule", "tests"])}
            />
            {validation && (
              <small className={`verdict ${validation.valid ? "green" : "red"}`} aria-busy={isStale}>
                {validation.valid ? <CircleCheck /> : <CircleX />}
                {validation.valid ? `Valid ${validation.format === "cel" ? "CEL" : "Sigma"}` : "Not valid"}
                {validation.cases > 0 &&
                  `, ${validation.cases - validation.failed_cases} of ${count(validation.cases, "test")} passed`}
              </small>
            )}
            {file === "tests" && !draft.tests && mayTry && (
              <button onClick={() => edit({ tests: firstTests(keys.get("id")) })}>Start from an example</button>
            )}
          </header>
          <Editor
            key={file}
            label={file === "tests" ? "Tests" : "Rule YAML"}
            value={file === "tests" ? draft.tests : draft.yaml}
            language={LANGUAGE}
            problems={problems}
            focus={focus?.file === file ? focus : undefined}
            readOnly={!mayTry}
            onChange={(text) => edit(file === "tests" ? { tests: text } : { yaml: text })}
            onSubmit={() => saving.run()}
          />
          <Trouble of={checked.failure} />
          <Problems of={validation?.diagnostics ?? []} isStale={isStale} onPick={goTo} />
          {mayTry && (
            <Terminal
              draft={draft}
              isDefault={rule?.origin === "default"}
              change={edit}
              save={save}
              discard={discard}
            />
          )}
        </section>
        <aside aria-label="Tools">
          <Choice label="Tool" value={pane} onChange={(pane) => route.set({ pane })} options={optionsOf(panes)} />
          <div hidden={pane !== "try"}>{mayTry && <Trial draft={draft} />}</div>
          <div hidden={pane !== "replay"}>{mayTry && <ReplayPane draft={draft} scope={route.params.scope} />}</div>
          {pane === "history" && rule && <History rule={rule} isEdited={isEdited} onRestored={onSaved} />}
        </aside>
      </div>
    </>
  );
}

function Audience({
  draft: { group_ids },
  rule,
  change,
}: {
  draft: Draft;
  rule?: Rule;
  change: (changes: Partial<Draft>) => void;
}) {
  const { options } = useGroups();
  if (rule?.origin === "default") return <small className="audience">A default rule is for every client.</small>;
  const toggle = (id: string) =>
    change({ group_ids: group_ids.includes(id) ? group_ids.filter((it) => it !== id) : [...group_ids, id] });
  return (
    <div className="audience picks" role="group" aria-label="Groups">
      <label>Groups</label>
      {options.map(([id, name]) => (
        <Check key={id} label={name} checked={group_ids.includes(id)} onChange={() => toggle(id)} />
      ))}
      {!group_ids.length && (
        <small>
          {rule?.filter_ids.length
            ? `It is in ${count(rule.filter_ids.length, "filter")}.`
            : "With none, no client gets it."}
        </small>
      )}
    </div>
  );
}

function Problems({
  of,
  isStale,
  onPick,
}: {
  of: Diagnostic[];
  isStale: boolean;
  onPick: (problem: Diagnostic) => void;
}) {
  return (
    <ul className="problems" aria-label="Problems" aria-busy={isStale} hidden={!of.length}>
      {of.map((it, index) => (
        <li key={index} className={it.level === "error" ? "red" : "yellow"}>
          {it.level === "error" ? <CircleX /> : <TriangleAlert />}
          <span>
            <Said text={it.message} />{" "}
            {it.help && (
              <small>
                (<Said text={it.help} />)
              </small>
            )}
          </span>
          <button className="link" onClick={() => onPick(it)}>
            {it.file}, line {it.line}
          </button>
        </li>
      ))}
    </ul>
  );
}

const firstTests = (id: unknown) => `rule_id: ${String(id ?? "acme.release.npm_publish")}
cases:
  - name: what it is for
    expect: match
    events:
      - {event_type: command.exec, command: npm publish}
  - name: a near miss
    expect: no_match
    events:
      - {event_type: command.exec, command: npm pack}
`;
