// What the page shows without a token that the server accepts.

import { KeyRound } from "lucide-react";
import { useState } from "react";
import { Empty } from "../parts/basics";
import { store } from "../parts/stored";

export function Gate({ refused }: { refused: boolean }) {
  const [text, setText] = useState("");
  const token = /^(?:\S*#token=)?([\w-]+)$/.exec(text.trim())?.[1];
  const open = () => {
    if (token) store("token", token);
    setText("");
  };
  return (
    <main className="gate">
      <Empty Icon={KeyRound} title={refused ? "The token was refused" : "This page needs its token"}>
        <p>
          {refused
            ? "It may be from an earlier run. "
            : "It shows what your agents did, so it is not open to every program on this machine. "}
          Open the link that <code>picket watch</code> printed when it started, or paste it here.
        </p>
        <form action={open}>
          <input
            aria-label="Link or token"
            placeholder="Link or token"
            autoComplete="off"
            spellCheck={false}
            autoFocus
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
          <button className="primary" disabled={!token}>
            Open
          </button>
        </form>
      </Empty>
    </main>
  );
}
