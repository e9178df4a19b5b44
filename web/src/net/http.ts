import { showToast } from "../lib/toasts";
import type {
  CurveOrder,
  ExportOrder,
  Library,
  OfferAnswer,
  OpenOrder,
  Refusal,
  SaveOrder,
  SentFiles,
} from "./protocol";
import { address } from "./socket";

/** Files that were chosen or dropped, each with its place inside the folder that held them. */
export interface Picked {
  name: string;
  /** Whether they all came in one folder, which has the name. */
  isFolder: boolean;
  files: Array<[place: string, file: File]>;
}

interface Orders {
  open: OpenOrder;
  save: SaveOrder;
  offer: OfferAnswer;
  exports: ExportOrder;
}

const UNREACHABLE: Refusal = {
  text: "The studio is not answering. Check that it is still running.",
};

/** Posts an order. Like `upload` and `post`, it resolves to null on success, or to the refusal. */
export function postOrder<T extends keyof Orders>(
  route: T,
  body: Orders[T],
): Promise<Refusal | null> {
  return post(address(`/api/${route}`), JSON.stringify(body));
}

export async function upload(
  file: File,
  discard: boolean,
  how: CurveOrder,
): Promise<Refusal | null> {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    return { text: `${file.name} cannot be read. If it is a folder, choose a file inside it.` };
  }
  const query = { name: file.name, order: JSON.stringify(how), ...(discard && { discard: "" }) };
  return post(address("/api/upload", query), file);
}

export async function post(url: string, body?: BodyInit): Promise<Refusal | null> {
  try {
    const response = await fetch(url, { method: "POST", body });
    return response.ok ? null : await response.json();
  } catch {
    return UNREACHABLE;
  }
}

/** Resolves to the response, or to null once the user has been told why there is none. */
export async function request(
  url: string,
  init?: RequestInit,
  complain: (text: string, question: Refusal["question"]) => void = (text) =>
    showToast(text, "problem"),
): Promise<Response | null> {
  let refusal = UNREACHABLE;
  try {
    const response = await fetch(url, init);
    if (response.ok) return response;
    refusal = await response.json();
  } catch {
    // The server cannot be reached.
  }
  complain(refusal.text, refusal.question);
  return null;
}

/** The request that sends several files to a route. */
export function uploadRequest(
  path: string,
  { name, files }: Pick<Picked, "name" | "files">,
  query: Record<string, string> = {},
): [string, RequestInit] {
  const sent: SentFiles = { files: files.map(([place, file]) => [place, file.size]) };
  const body = new Blob(files.map(([, file]) => file));
  return [address(path, { name, ...query, sent: JSON.stringify(sent) }), { method: "POST", body }];
}

export function saveLink(url: string, name: string): void {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

export async function fetchLibrary(): Promise<Library | Refusal> {
  try {
    return await (await fetch(address("/api/library"))).json();
  } catch {
    return UNREACHABLE;
  }
}

/** Returns a function that starts each piece of work once the one before it has settled. */
export function serialQueue(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const done = last.then(work);
    last = done.catch(() => {});
    return done;
  };
}
