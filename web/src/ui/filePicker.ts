import { showToast } from "../lib/toasts";
import type { Picked } from "../net/http";

export const PICTURES = "image/*,.svg";
const MOST = 400; // files; the server takes no more

function gathered(found: Picked["files"]): Picked | null {
  const files = found.filter(([place]) => !/(^|\/)\./.test(place));
  if (!files.length || found.length > MOST) {
    showToast(
      files.length ? `That is over ${MOST} files. Choose fewer, or zip them.` : "That is empty.",
      "problem",
    );
    return null;
  }
  const [top] = files[0][0].split("/");
  if (!files.every(([place]) => place.startsWith(`${top}/`))) {
    return { name: files.length === 1 ? top.replace(/\.[^.]*$/, "") : "", isFolder: false, files };
  }
  const inside = files.map(([place, file]): [string, File] => [place.slice(top.length + 1), file]);
  return { name: top, isFolder: true, files: inside };
}

/** Ask the browser for one file, several, or a folder. Nothing is called if the user cancels. */
export function pick(
  what: "one" | "several" | "folder",
  accept: string,
  use: (picked: Picked) => void,
): void {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", accept, multiple: what === "several" });
  input.webkitdirectory = what === "folder";
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    const picked = gathered(files.map((file) => [file.webkitRelativePath || file.name, file]));
    if (picked) use(picked);
  };
  input.click();
}

async function walk(entry: FileSystemEntry, found: Picked["files"]): Promise<void> {
  if (found.length > MOST || entry.name.startsWith(".")) return;
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    found.push([entry.fullPath.slice(1), file]);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (!batch.length) return;
    for (const each of batch) await walk(each, found);
  }
}

/** Reads dropped files and folders. Call it during the event, after which they are gone. */
export async function dropped({ items }: DataTransfer): Promise<Picked | null> {
  const held = [...items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()] as const);
  const found: Picked["files"] = [];
  try {
    for (const [entry, file] of held) {
      if (entry?.isDirectory) await walk(entry, found);
      else if (file) found.push([file.name, file]);
    }
  } catch {
    showToast("That folder cannot be read. Choose the files inside it.", "problem");
    return null;
  }
  return gathered(found);
}
