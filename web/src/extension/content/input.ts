// Judges what is pasted, dropped or picked on a chat site, before the page gets it. Start at `guardInput`.
//
// Files are not caught as requests: sites announce a file's size first, and send it in pieces or as Base64. The
// person's event is stopped here, and a copy with what may pass takes its place.

import { MAX_LENGTH, PICKER } from "../wire";
import { ask } from "./ask";

interface Content {
  /** By their media types. */
  texts: Record<string, string>;
  files: File[];
}

/** How much of a file tells whether it is text. */
const SAMPLE_BYTES = 8192;
const FIRST = { capture: true };

/** Firefox hides from a page what a content script puts in a transfer, unless that is done through this view. */
const asThePageSees = <T extends object>(it: T): T => (it as { wrappedJSObject?: T }).wrappedJSObject ?? it;

export function guardInput(): void {
  addEventListener("paste", paste, FIRST);
  addEventListener("drop", drop, FIRST);
  addEventListener("input", pick, FIRST);
  addEventListener(PICKER, (event) => event.target?.addEventListener("input", pick, FIRST), FIRST);
  addEventListener("change", withhold, FIRST);
}

async function paste(event: ClipboardEvent): Promise<void> {
  const target = targetOf(event);
  const isPassword = target instanceof HTMLInputElement && target.type === "password";
  if (!event.isTrusted || !event.clipboardData || isPassword) return;
  stop(event);
  const content = await judged(event.clipboardData);
  if (!content) return;
  const [clipboardData, text] = [transfer(content), content.texts["text/plain"]];
  const copy = new ClipboardEvent("paste", { bubbles: true, cancelable: true, composed: true, clipboardData });
  // Firefox takes no data for such an event.
  Object.defineProperty(asThePageSees(copy), "clipboardData", { value: clipboardData });
  // An event that a script makes does nothing of itself. Only this call keeps the field's undo history.
  if (target.dispatchEvent(copy) && text) document.execCommand("insertText", false, text);
}

async function drop(event: DragEvent): Promise<void> {
  if (!event.isTrusted || !event.dataTransfer?.files.length) return;
  const [target, { clientX, clientY }] = [targetOf(event), event];
  // The browser hands such files to the input, where `pick` gets them.
  if (isPicker(target)) return event.stopImmediatePropagation();
  stop(event);
  // A page that gets no drop would go on showing where to drop.
  const dataTransfer = transfer((await judged(event.dataTransfer)) ?? { texts: {}, files: [] });
  const init = { bubbles: true, cancelable: true, composed: true, clientX, clientY, dataTransfer };
  target.dispatchEvent(new DragEvent("drop", init));
}

async function pick(event: Event): Promise<void> {
  const input = targetOf(event);
  if (!event.isTrusted || !isPicker(input)) return;
  const picked = [...(input.files ?? [])];
  stop(event);
  // In a shadow root or in no document, its `change` never reaches the window.
  input.addEventListener("change", withhold, FIRST);
  input.value = "";
  const files = await judgedFiles(picked);
  if (!files) return;
  input.files = transfer({ texts: {}, files }).files;
  input.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

function withhold(event: Event): void {
  if (event.isTrusted && isPicker(targetOf(event))) stop(event);
}

/** What may pass of it, unless any is blocked. It can be read only until the first wait. */
async function judged(source: DataTransfer): Promise<Content | undefined> {
  const types = [...source.types].filter((type) => type !== "Files");
  const [texts, given] = [Object.fromEntries(types.map((type) => [type, source.getData(type)])), [...source.files]];
  const text = texts["text/plain"];
  const verdict = text ? await ask({ type: "text", text }) : undefined;
  const files = verdict?.isStopped ? undefined : await judgedFiles(given);
  // The other forms of a redacted text have the same words.
  return files && { texts: typeof verdict?.text === "string" ? { "text/plain": verdict.text } : texts, files };
}

function transfer({ texts, files }: Content): DataTransfer {
  const data = asThePageSees(new DataTransfer());
  for (const [type, text] of Object.entries(texts)) data.setData(type, text);
  for (const file of files) data.items.add(file);
  return data;
}

async function judgedFiles(given: File[]): Promise<File[] | undefined> {
  const files = [];
  for (const file of given) {
    const passed = await judgedFile(file);
    if (!passed) return undefined;
    files.push(passed);
  }
  return files;
}

async function judgedFile(file: File): Promise<File | undefined> {
  const start = file.slice(0, SAMPLE_BYTES).arrayBuffer();
  // A folder cannot be read, here or by the page.
  const sample = new Uint8Array(await start.catch(() => new ArrayBuffer(0)));
  const encoding = encodingOf(sample);
  if (!encoding) return file;
  const verdict =
    file.size > MAX_LENGTH
      ? await ask({ type: "unreadable", url: null, flaw: "large" })
      : await ask({ type: "text", text: new TextDecoder(encoding).decode(await file.arrayBuffer()) });
  if (verdict.isStopped) return undefined;
  const { name, type, lastModified } = file;
  return verdict.text === null ? file : new File([verdict.text], name, { type, lastModified });
}

/** There is none if this is not the start of a text. */
function encodingOf(sample: Uint8Array): string | undefined {
  const start = String.fromCharCode(...Array.from({ length: 5 }, (_, at) => sample[at] ?? 0));
  if (start.startsWith("\xff\xfe")) return "utf-16le";
  if (start.startsWith("\xfe\xff")) return "utf-16be";
  if (sample.length === 0 || sample.includes(0) || start === "%PDF-") return undefined;
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(sample, { stream: true });
    return "utf-8";
  } catch {
    return "windows-1252";
  }
}

const targetOf = (event: Event): EventTarget => event.composedPath()[0] ?? document;
const isPicker = (it: EventTarget): it is HTMLInputElement => it instanceof HTMLInputElement && it.type === "file";

function stop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}
