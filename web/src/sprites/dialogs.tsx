import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { hideToast, toast } from "../lib/toasts";
import type { Picked } from "../net/http";
import { Button } from "../ui/controls";
import { Dialog, DialogButtons, DropArea } from "../ui/Dialog";
import { PICTURES, pick } from "../ui/filePicker";
import { EXPORT, GRID, OPEN, UPLOAD } from "../ui/icons";
import { addCompetitors, Race } from "./Race";
import { adopt, deleteSet, download, fetchFile, shown } from "./store";

export const dialog = signal<"drawings" | "diagram" | "race" | "delete" | null>(null);
const working = signal(false);

dialog.subscribe((open) => open && hideToast());

function close(): void {
  dialog.value = null;
  hideToast();
}

async function attempt<T>(job: Promise<T>): Promise<T> {
  hideToast();
  working.value = true;
  const result = await job;
  working.value = false;
  return result;
}

export async function takeDrop(picked: Picked): Promise<void> {
  if (dialog.value === "race") addCompetitors(picked);
  if (dialog.value === "drawings" && (await attempt(adopt(picked)))) close();
}

export function Dialogs() {
  if (!dialog.value) return null;
  const Open = { drawings: Drawings, diagram: Diagram, race: Race, delete: DeleteSet }[
    dialog.value
  ];
  return <Open close={close} />;
}

/** Shows progress or the last problem inside the dialog, where a toast would be hidden. */
function Outcome() {
  const [problem, setProblem] = useState("");
  useEffect(() => toast.subscribe((told) => told?.kind === "problem" && setProblem(told.text)), []);
  if (working.value) return <progress aria-label="Working" />;
  return problem ? (
    <p class="sprites-problem" role="alert">
      {problem}
    </p>
  ) : null;
}

function Drawings() {
  return (
    <Dialog title="Your own drawings" onClose={close}>
      <DropArea icon={GRID}>
        <strong>Drop twelve poses here</strong>
        <p class="soft">
          Twelve numbered pictures or their folder, one grid image, or an Aseprite export with its
          picture.
        </p>
        <div class="row">
          <Button
            label="Choose files"
            icon={UPLOAD}
            look="primary"
            onClick={() => pick("several", `${PICTURES},.json,.zip`, takeDrop)}
          />
          <Button
            label="Choose a folder"
            icon={OPEN}
            look="plain"
            onClick={() => pick("folder", "", takeDrop)}
          />
        </div>
      </DropArea>
      <Outcome />
      <Button
        label="Download a blank template to draw on"
        icon={EXPORT}
        onClick={async () => download(await fetchFile("template"))}
      />
    </Dialog>
  );
}

function Diagram() {
  const [made, setMade] = useState<{ file: File; url: string } | null>(null);
  useEffect(() => {
    let url = "";
    fetchFile("diagram").then((file) => {
      if (!file) {
        dialog.value = null; // so that the toast with the reason shows
        return;
      }
      url = URL.createObjectURL(file);
      setMade({ file, url });
    });
    return () => URL.revokeObjectURL(url);
  }, []);
  return (
    <Dialog title="Group diagram" onClose={close}>
      <div class="sprites-diagram">
        {made && <img src={made.url} alt="The twelve poses, and the coset that each cycle is" />}
      </div>
      <Button
        label="Download the diagram"
        icon={EXPORT}
        look="plain"
        disabled={!made}
        onClick={() => download(made?.file ?? null)}
      />
    </Dialog>
  );
}

function DeleteSet() {
  const [[key, name] = []] = useState(
    shown.value?.sets.find(([k]) => k === shown.value?.character),
  );
  return (
    <Dialog title="Delete these drawings?" onClose={close}>
      <p class="dialog-text">
        The studio’s copy of “{name}” goes, with any poses that you replaced in it. Your own files
        stay where they are.
      </p>
      <DialogButtons>
        <Button label="Delete" onClick={() => key && deleteSet(key).then(close)} />
        <span class="spacer" />
        <Button label="Keep" look="primary" onClick={close} />
      </DialogButtons>
    </Dialog>
  );
}
