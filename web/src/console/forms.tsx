// Forms and their dialogs. A field keeps its own value, and is read when the form is sent.

import { X } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useId, useRef, useState } from "react";
import { Notice } from "../parts/basics";
import type { Failure } from "../parts/loading";
import { matches } from "../parts/text";
import { useAction } from "./api";

export type Option = [value: string, text: string];

export const optionsOf = (words: readonly string[]): Option[] => words.map((it) => [it, capitalised(it)]);

export const capitalised = (word: string) => word.charAt(0).toUpperCase() + word.slice(1).replaceAll("_", " ");

export class Values extends FormData {
  text = <Word extends string = string>(name: string) => String(this.get(name) ?? "") as Word;
  optional = <Word extends string = string>(name: string) => this.text<Word>(name) || null;
  number = (name: string) => (this.text(name) ? Number(this.text(name)) : null);
  list = <Word extends string = string>(name: string) => this.getAll(name).map(String) as Word[];
  words = (name: string) => this.text(name).match(/[^\s,]+/g) ?? [];
}

/** What the server puts in backticks is code. */
export function Said({ text }: { text: string }) {
  return text.split(/`([^`]*)`/).map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece));
}

export function Trouble({ of }: { of?: Failure }) {
  return (
    of && (
      <Notice tone="red">
        <Said text={of.message} />
      </Notice>
    )
  );
}

interface FormProps {
  /** The text of its button. Without one, it cannot be changed. */
  submit?: string;
  onSubmit: (values: Values) => Promise<unknown>;
  /** What it says once it has been sent. */
  done?: string;
  danger?: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

export function Form({ submit, onSubmit, done, danger, onCancel, children }: FormProps) {
  const action = useAction((values: Values) => onSubmit(values).then(() => done));
  return (
    <form
      className="form"
      onChange={() => action.data && action.clear()}
      onSubmit={(event) => {
        event.preventDefault();
        // The form of a dialog may be drawn inside another.
        event.stopPropagation();
        action.run(new Values(event.currentTarget));
      }}
    >
      <fieldset disabled={!submit}>{children}</fieldset>
      <Trouble of={action.failure} />
      {submit && (
        <footer>
          <small role="status">{!action.busy && action.data}</small>
          {onCancel && (
            <button type="button" onClick={onCancel}>
              Cancel
            </button>
          )}
          <button className={danger ? "primary danger" : "primary"} aria-disabled={action.busy}>
            {submit}
          </button>
        </footer>
      )}
    </form>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
  }, []);
  return (
    <dialog
      ref={dialog}
      className="sheet"
      aria-label={title}
      onClose={(event) => event.target === dialog.current && onClose()}
    >
      <h2>{title}</h2>
      {children}
      <button className="quiet corner" aria-label="Close" onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}

/** It closes once the form has been taken. */
export function FormDialog({ title, onClose, onSubmit, ...form }: FormProps & { title: string; onClose: () => void }) {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} onCancel={onClose} onSubmit={(values) => onSubmit(values).then(onClose)} />
    </Dialog>
  );
}

interface ConfirmProps {
  verb: string;
  /** What it is done to. */
  name: string;
  /** With one, the button is only that. */
  icon?: ReactNode;
  action: () => Promise<unknown>;
  /** What will follow. */
  children: ReactNode;
}

/** A button that asks first. */
export function Confirm({ verb, name, icon, action, children }: ConfirmProps) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button
        className={icon ? "quiet" : ""}
        aria-label={`${verb} ${name}`}
        title={verb}
        onClick={() => setAsking(true)}
      >
        {icon ?? verb}
      </button>
      {asking && (
        <FormDialog title={`${verb} ${name}?`} submit={verb} danger onSubmit={action} onClose={() => setAsking(false)}>
          <p>{children}</p>
        </FormDialog>
      )}
    </>
  );
}

interface Labelled {
  label: string;
  hint?: ReactNode;
}

function Field({ label, hint, control }: Labelled & { control: (props: object) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Text({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return <Field label={label} hint={hint} control={(own) => <input autoComplete="off" {...own} {...input} />} />;
}

export function Lines({ label, hint, ...input }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field label={label} hint={hint} control={(own) => <textarea rows={3} spellCheck={false} {...own} {...input} />} />
  );
}

export function Select({
  label,
  hint,
  options,
  ...input
}: Labelled & ComponentProps<"select"> & { options: Option[] }) {
  return (
    <Field
      label={label}
      hint={hint}
      control={(own) => (
        <select {...own} {...input}>
          <Options of={options} />
        </select>
      )}
    />
  );
}

export function Options({ of }: { of: Option[] }) {
  return of.map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

export function Check({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <label className="check">
      <input type="checkbox" {...input} />
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

const SEARCHED_FROM = 12;

/** Any number of the options. What is chosen stays so while the options load, or are searched. */
export function Picks({
  label,
  hint,
  name,
  options,
  chosen = [],
}: Labelled & { name: string; options: Option[]; chosen?: string[] }) {
  const [picked, setPicked] = useState(chosen);
  const [query, setQuery] = useState("");
  const toggle = (value: string) =>
    setPicked(picked.includes(value) ? picked.filter((it) => it !== value) : [...picked, value]);
  return (
    <div className="field" role="group" aria-label={label}>
      <label>{label}</label>
      {options.length > SEARCHED_FROM && (
        <input
          aria-label={`Search ${label}`}
          placeholder="Search"
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      <div className="picks">
        {options
          .filter((it) => matches(query, ...it))
          .map(([value, text]) => (
            <Check key={value} label={text} checked={picked.includes(value)} onChange={() => toggle(value)} />
          ))}
      </div>
      {picked.map((value) => (
        <input key={value} type="hidden" name={name} value={value} />
      ))}
      {hint && <small>{hint}</small>}
    </div>
  );
}
