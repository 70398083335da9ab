// The script that runs among the page's own, and before them: it wraps each way of sending a prompt.
//
// A request that is not in the table of sites goes straight on to the browser's own function.

import { apply } from "../natives";
import { chatAt } from "../sites";
import { PICKER } from "../wire";
import { wrapFetch } from "./fetch";
import { wrapSockets } from "./socket";
import { wrap } from "./wrap";
import { wrapXhr } from "./xhr";

wrapFetch();
wrapXhr();
wrapSockets();
if (chatAt(URL.parse(origin)?.hostname ?? "")) {
  wrap(HTMLElement.prototype, "click", showPicker);
  wrap(HTMLInputElement.prototype, "showPicker", showPicker);
}

/** The events of an input that is in no document would pass the content script by. */
function showPicker(native: () => void, self: HTMLElement, values: unknown[]): void {
  if (self instanceof HTMLInputElement && self.type === "file" && !self.parentNode) {
    document.documentElement.appendChild(self).dispatchEvent(new Event(PICKER));
    self.remove();
  }
  apply(native, self, values);
}
