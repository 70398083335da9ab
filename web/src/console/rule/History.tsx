// A rule's revisions, what each changed, and the way back to one.

import { Badge } from "../../parts/basics";
import { Progress } from "../../parts/Frame";
import { Ago } from "../../parts/Time";
import type { Rule } from "../../wire/server";
import { call, useList } from "../api";
import { Chips, More, useGroups } from "../common";
import { Confirm } from "../forms";
import { useMay } from "../session";

const PAGE = 20;
const TONES: Record<string, string> = { "+": "green", "-": "red", "@": "grey" };

export function History({
  rule,
  isEdited,
  onRestored,
}: {
  rule: Rule;
  isEdited: boolean;
  onRestored: (rule: Rule) => void;
}) {
  const revisions = useList("GET /rules/{id}/revisions", {}, rule.id, PAGE);
  const [{ namesOf }, may] = [useGroups(), useMay("admin")];
  const restore = (revision: number) =>
    call("POST /rules/{id}/restore", { revision }, { id: rule.id, revision: rule.revision }).then(onRestored);
  return (
    <div>
      <Progress of={revisions} />
      {revisions.rows.map(({ revision, summary, author, created_at, mode, group_ids, diff, tests_diff }, index) => (
        <article key={revision} className="revision" aria-label={`Revision ${revision}`}>
          <header>
            <div>
              <strong>Revision {revision}</strong> <Badge word={mode} />{" "}
              {group_ids.length > 0 && <Chips texts={namesOf(group_ids)} />}
              <small>
                {summary} by {author} {created_at && <Ago ts={created_at} />}
              </small>
            </div>
            {may && index > 0 && !isEdited && (
              <Confirm verb="Roll back" name={`to revision ${revision}`} action={() => restore(revision)}>
                Its text, tests, mode and groups are saved as a new revision, which clients get at their next sync.
              </Confirm>
            )}
          </header>
          {(diff || tests_diff) && (
            <details open={index === 0}>
              <summary>Changes</summary>
              <Diff text={diff} />
              {tests_diff && <h3>Tests</h3>}
              <Diff text={tests_diff} />
            </details>
          )}
        </article>
      ))}
      <More of={revisions} />
    </div>
  );
}

function Diff({ text }: { text: string }) {
  const lines = text.trimEnd().split("\n");
  return (
    text && (
      <pre className="diff">
        {lines.map((line, index) => (
          <span key={index} className={TONES[line.charAt(0)]}>
            {line}
          </span>
        ))}
      </pre>
    )
  );
}
