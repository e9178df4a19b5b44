import { address } from "../core/connection";
import type { ExportOrder, Library, OfferAnswer, OpenOrder, Refusal, SaveOrder } from "../protocol";

interface Orders {
  open: OpenOrder;
  save: SaveOrder;
  offer: OfferAnswer;
  exports: ExportOrder;
}

export const AWAY: Refusal = {
  text: "The studio is not answering. Check that it is still running.",
};

/** Each of these resolves to null once it is done, or to why it was not. */
export function order<T extends keyof Orders>(route: T, body: Orders[T]): Promise<Refusal | null> {
  return post(address(`/api/${route}`), JSON.stringify(body));
}

export async function upload(file: File, discard: boolean): Promise<Refusal | null> {
  try {
    await file.slice(0, 1).arrayBuffer();
  } catch {
    return { text: `${file.name} cannot be read. If it is a folder, choose a file inside it.` };
  }
  return post(address("/api/upload", { name: file.name, ...(discard && { discard: "" }) }), file);
}

export async function post(url: string, body?: BodyInit): Promise<Refusal | null> {
  try {
    const response = await fetch(url, { method: "POST", body });
    return response.ok ? null : await response.json();
  } catch {
    return AWAY;
  }
}

export async function fetchLibrary(): Promise<Library | Refusal> {
  try {
    return await (await fetch(address("/api/library"))).json();
  } catch {
    return AWAY;
  }
}
