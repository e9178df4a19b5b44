import { signal } from "@preact/signals";
import { showToast } from "../lib/toasts";
import type { Done, Reply, Request } from "./protocol";

const RETRY = 700; // ms
const token = new URLSearchParams(location.search).get("token") ?? "";

export const connection = signal<"starting" | "compiling" | "ready" | "lost">("starting");

type RequestWithId = Extract<Request, { id: number }>;
type WithoutId<T> = T extends unknown ? Omit<T, "id"> : never;

const listeners = new Map<string, Array<(reply: never) => void>>();
const waiting = new Map<number, (done: Done | null) => void>();
let socket: WebSocket | null = null;
let asked = 0;

/** The address of one of the server's routes, with the launch token. */
export function address(path: string, query: Record<string, string> = {}): string {
  return `${path}?${new URLSearchParams({ ...query, token })}`;
}

export function on<T extends Reply["type"]>(
  type: T,
  listener: (reply: Extract<Reply, { type: T }>) => void,
): void {
  listeners.set(type, [...(listeners.get(type) ?? []), listener]);
}

export function send(request: Request): boolean {
  const open = socket?.readyState === WebSocket.OPEN;
  if (open) socket?.send(JSON.stringify(request));
  return open;
}

/** Resolves once `state` shows the result, or to null if it failed and the user has been told. */
export function ask(request: WithoutId<RequestWithId>): Promise<Done | null> {
  const id = ++asked;
  if (!send({ ...request, id })) return Promise.resolve(null);
  return new Promise((resolve) => waiting.set(id, resolve));
}

export function connect(): void {
  socket = new WebSocket(location.origin.replace(/^http/, "ws") + address("/socket"));
  socket.onmessage = (event) => {
    const reply: Reply = JSON.parse(event.data);
    for (const listener of listeners.get(reply.type) ?? []) listener(reply as never);
  };
  socket.onclose = () => {
    connection.value = "lost";
    for (const id of waiting.keys()) settle(id, null);
    setTimeout(connect, RETRY);
  };
}

function settle(id: number, done: Done | null): void {
  waiting.get(id)?.(done);
  waiting.delete(id);
}

on("starting", ({ compiling }) => {
  connection.value = compiling ? "compiling" : "starting";
});
on("done", (done) => {
  if (done.note) showToast(done.note);
  settle(done.id, done);
});
on("problem", ({ id, text }) => {
  showToast(text, "problem");
  if (id !== null) settle(id, null);
});
