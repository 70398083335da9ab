// The part of the extension API that is used here. Firefox has it under the same name.

declare namespace chrome {
  interface Listeners<A extends unknown[]> {
    addListener(listener: (...values: A) => unknown): void;
  }
  interface Sender {
    url?: string;
    origin?: string;
    tab?: { id: number };
  }
  interface Port {
    /** Firefox's form of `runtime.lastError`. */
    error?: { message: string };
    postMessage(message: unknown): void;
    disconnect(): void;
    onMessage: Listeners<[never]>;
    onDisconnect: Listeners<[]>;
  }
  const runtime: {
    lastError?: { message: string };
    getURL(path: string): string;
    connectNative(name: string): Port;
    sendMessage<T>(message: unknown): Promise<T>;
    onMessage: Listeners<[never, Sender, (reply: unknown) => void]>;
    onInstalled: Listeners<[]>;
    onStartup: Listeners<[]>;
  };
  const tabs: { sendMessage(tab: number, message: unknown, to: { frameId: number }): Promise<void> };
  const storage: {
    local: { get(key: "isClosed"): Promise<{ isClosed?: boolean }>; set(items: { isClosed: boolean }): Promise<void> };
  };
  const action: {
    setBadgeText(details: { text: string }): Promise<void>;
    setBadgeBackgroundColor(details: { color: string }): Promise<void>;
    setTitle(details: { title: string }): Promise<void>;
  };
}
