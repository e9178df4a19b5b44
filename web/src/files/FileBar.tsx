import { useEffect, useState } from "preact/hooks";
import { postOrder } from "../net/http";
import type { Card } from "../net/protocol";
import { connection } from "../net/socket";
import { Button } from "../ui/controls";
import { dropped } from "../ui/filePicker";
import { Icon, NEW, OPEN, PENCIL, RESTORE, SAVE, TICK, UPLOAD, WARNING } from "../ui/icons";
import {
  cardDetails,
  discardUnsaved,
  file,
  isOpenDialogShown,
  isOpening,
  openPicked,
  openTake,
  save,
  saveAs,
  takeName,
} from "./document";
import { OpenDialog } from "./OpenDialog";
import { Prompts } from "./Prompts";

export function FileBar() {
  const status = file.value;
  const disabled = connection.value !== "ready" || !status;
  return (
    <div class="files-bar">
      <Button
        label="New"
        icon={NEW}
        tip="New take"
        {...{ disabled }}
        onClick={() => openTake("new")}
      />
      <Button
        label="Open"
        icon={OPEN}
        tip="Open a take or a sample"
        {...{ disabled }}
        onClick={() => (isOpenDialogShown.value = true)}
      />
      <Button label="Save" icon={SAVE} tip="Save" {...{ disabled }} onClick={save} />
      <div class="files-title">
        <button
          type="button"
          class="button files-name"
          aria-label={`${takeName()}: save as`}
          title={`Save as…${status?.place ? `\nNow in ${status.place}` : ""}`}
          {...{ disabled }}
          onClick={() => saveAs()}
        >
          <bdi>{takeName()}</bdi>
          <Icon path={PENCIL} size={15} />
        </button>
        <SavedState />
      </div>
      {status?.offer && !disabled && <Offer card={status.offer} />}
      {isOpenDialogShown.value && <OpenDialog />}
      <Prompts />
      <DropZone />
    </div>
  );
}

function SavedState() {
  const status = file.value;
  let [words, icon, tip] = ["", "", ""];
  if (isOpening.value) words = "Opening…";
  else if (status?.unsaved && status.trouble)
    [words, icon, tip] = ["Unsaved", WARNING, status.trouble];
  else if (status?.unsaved) [words, tip] = ["Unsaved", "Autosave keeps it until you save"];
  else if (status?.place) [words, icon, tip] = ["Saved", TICK, status.place];
  return (
    <span class="files-state soft" title={tip} aria-live="polite">
      {icon && <Icon path={icon} size={15} />}
      {words}
    </span>
  );
}

/** Offers unsaved work from an earlier run. It is a card, so the user can ignore it and draw. */
function Offer({ card }: { card: Card }) {
  const { key } = card;
  return (
    <section class="files-offer card" aria-label="Unsaved work from last time">
      <Icon path={RESTORE} size={26} />
      <div>
        <strong>Pick up where you left off?</strong>
        <p class="soft">
          <bdi>{card.name}</bdi>
          <span> · {cardDetails(card)}</span>
        </p>
      </div>
      <Button label="Discard" onClick={() => discardUnsaved(card)} />
      <Button
        label="Later"
        look="plain"
        tip="Keep it under Open"
        onClick={() => postOrder("offer", { key, answer: "later" })}
      />
      <Button label="Restore" look="primary" onClick={() => openTake("unsaved", key)} />
    </section>
  );
}

/** Opens what is dropped anywhere on the window. */
function DropZone() {
  // The browser fires dragenter on a child before dragleave on its parent, so both are counted.
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const listen = (
      type: "dragenter" | "dragleave" | "dragover" | "drop",
      react?: (held: DataTransfer) => void,
    ) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          react?.(event.dataTransfer);
        },
        { signal: listening.signal },
      );
    listen("dragenter", () => setDepth((was) => was + 1));
    listen("dragleave", () => setDepth((was) => Math.max(was - 1, 0)));
    listen("dragover");
    listen("drop", async (held) => {
      setDepth(0);
      const picked = await dropped(held);
      if (picked) openPicked(picked);
    });
    return () => listening.abort();
  }, []);
  if (!depth) return null;
  return (
    <div class="files-drop">
      <Icon path={UPLOAD} size={44} />
      Drop a rigged animal, a take or a curve
    </div>
  );
}
