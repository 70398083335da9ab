// The small parts: badges, notices, empty states, lists of facts and a few controls.

import { Check, Copy, type LucideIcon, Search, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { visible } from "./text";
import { type Look, type Tone, toneOf } from "./vocabulary";

export function Badge({ word }: { word: string }) {
  return word ? <span className={`badge ${toneOf(word)}`}>{word.replaceAll("_", " ")}</span> : null;
}

export function Glyph({ look: { Icon, tone, name } }: { look: Look }) {
  return (
    <span className={`glyph ${tone}`} title={name}>
      <Icon />
    </span>
  );
}

export function Notice({ tone = "yellow", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className={`notice ${tone}`} role={tone === "red" ? "alert" : "status"}>
      <TriangleAlert />
      <div>{children}</div>
    </div>
  );
}

export function Notices({ texts, tone }: { texts: string[]; tone?: Tone }) {
  return texts.map((text, index) => (
    <Notice key={index} tone={tone}>
      {text}
    </Notice>
  ));
}

/** Says why there is nothing, and what to do about it. */
export function Empty({ Icon, title, children }: { Icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <span className="glyph violet">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Those without a value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts
        .filter(([, value]) => value)
        .map(([name, value], index) => (
          <div key={index}>
            <dt>{visible(name)}</dt>
            <dd>{typeof value === "string" ? visible(value) : value}</dd>
          </div>
        ))}
    </dl>
  );
}

/** A command of Picket's, to copy. */
export function Command({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(true));
  // Only a secure page has a clipboard.
  return (
    <span className="command">
      <code>{text}</code>
      <button
        className="quiet"
        hidden={!isSecureContext}
        aria-label="Copy"
        title="Copy"
        onClick={copy}
        onBlur={() => setCopied(false)}
      >
        {copied ? <Check /> : <Copy />}
      </button>
    </span>
  );
}

interface Input {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function Choice({ label, value, onChange, options }: Input & { options: [value: string, text: ReactNode][] }) {
  return (
    <div className="choice" role="group" aria-label={label}>
      {options.map(([option, text]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}

export function SearchBox({ label, value, onChange, autoFocus }: Input & { autoFocus?: boolean }) {
  return (
    <label className="search-box">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        autoFocus={autoFocus}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}

/** Marks the words of a query in a text. */
export function Marked({ text, query }: { text: string; query: string }) {
  const words = query.match(/[\p{L}\p{N}_]+/gu)?.sort((a, b) => b.length - a.length);
  const pieces = words ? text.split(new RegExp(`(${words.join("|")})`, "iu")) : [text];
  return pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece));
}
