// A CodeMirror editor in the page's theme, which underlines problems.
//
// It lives in a shadow root. There CodeMirror adopts its styles, where in the document it would add a
// `<style>` that a strict content security policy refuses.

import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";

/** Its place is counted from 1. */
export interface Problem {
  line: number;
  column: number;
  end_line?: number;
  end_column?: number;
  /** By default an error. */
  level?: string;
  message: string;
}

interface Props {
  label: string;
  value: string;
  language: Extension;
  problems: Problem[];
  /** A problem to put the cursor at, each time that it is another object. */
  focus?: Problem;
  readOnly?: boolean;
  onChange: (value: string) => void;
  /** Called for Ctrl+Enter. */
  onSubmit: () => void;
}

const THEME = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "12px 0" },
  ".cm-cursor": { borderColor: "var(--text)" },
  ".cm-gutters": { background: "var(--surface)", color: "var(--faint)", border: "none", padding: "0 6px" },
  ".cm-activeLine": { background: "var(--wash)" },
  "& .cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
    background: "var(--selection)",
  },
  ".cm-tooltip": { background: "var(--surface)", border: "1px solid var(--border)", borderRadius: "6px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": { background: "var(--selection)", color: "inherit" },
  // The usual underline is an image, which the policy would refuse too.
  ".cm-lintRange-error": { backgroundImage: "none", textDecoration: "underline wavy var(--red)" },
  ".cm-lintRange-warning": { backgroundImage: "none", textDecoration: "underline wavy var(--yellow)" },
});

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--violet)" },
  { tag: tags.string, color: "var(--green)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--orange)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--blue)" },
  { tag: tags.definition(tags.propertyName), color: "var(--violet)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

export function Editor({ label, value, language, problems, focus, readOnly = false, onChange, onSubmit }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const change = useEffectEvent(onChange);
  const submit = useEffectEvent(onSubmit);
  const current = useEffectEvent(() => value);
  useEffect(() => {
    if (!host.current) return;
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const run = () => {
      submit();
      return true;
    };
    const editor = new EditorView({
      root,
      parent: root,
      doc: current(),
      extensions: [
        keymap.of([
          { key: "Mod-Enter", run },
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
          indentWithTab,
        ]),
        [EditorView.lineWrapping, lineNumbers(), history(), drawSelection(), highlightActiveLine(), indentOnInput()],
        [highlightSpecialChars(), bracketMatching(), closeBrackets(), autocompletion({ icons: false })],
        [EditorState.readOnly.of(readOnly), language, THEME, syntaxHighlighting(COLOURS)],
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of((update) => update.docChanged && change(update.state.doc.toString())),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, language, readOnly]);
  // Any later, and a key pressed meanwhile would be undone.
  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== value)
      view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value } });
  }, [value]);
  useEffect(() => {
    const state = view.current?.state;
    if (state)
      view.current?.dispatch(
        setDiagnostics(
          state,
          problems.flatMap((it) => underline(state, it)),
        ),
      );
  }, [problems]);
  useEffect(() => {
    const [place] = view.current && focus ? underline(view.current.state, focus) : [];
    if (!place) return;
    view.current?.dispatch({ selection: { anchor: place.from }, scrollIntoView: true });
    view.current?.focus();
  }, [focus]);
  return <div className="editor" ref={host} />;
}

function underline(state: EditorState, { line, column, end_line, end_column, level, message }: Problem): Diagnostic[] {
  if (line < 1 || line > state.doc.lines) return [];
  const offset = (line: number, column: number) => {
    const { from, text } = state.doc.line(Math.min(line, state.doc.lines));
    return (
      from +
      Array.from(text)
        .slice(0, Math.max(0, column - 1))
        .join("").length
    );
  };
  const from = offset(line, column);
  const end = end_line && end_column ? offset(end_line, end_column) : from;
  const to = end > from ? end : (state.wordAt(from)?.to ?? state.doc.line(line).to);
  return [{ from, to, severity: level === "warning" ? "warning" : "error", message }];
}
