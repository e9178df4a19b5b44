import { useEffect, useRef, useState } from "preact/hooks";
import { formatDuration } from "../lib/format";
import { fetchLibrary, postOrder } from "../net/http";
import type { Card, Library, Refusal } from "../net/protocol";
import { address, connection } from "../net/socket";
import { mode } from "../state/store";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { dropped } from "../ui/filePicker";
import {
  BIN,
  Icon,
  NEW,
  OPEN,
  PENCIL,
  RESTORE,
  SAVE,
  TAKE,
  TICK,
  UPLOAD,
  WARNING,
} from "../ui/icons";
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
      react?: (held: DataTransfer, target: EventTarget | null) => void,
    ) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          react?.(event.dataTransfer, event.target);
        },
        { signal: listening.signal },
      );
    listen("dragenter", () => setDepth((was) => was + 1));
    listen("dragleave", () => setDepth((was) => Math.max(was - 1, 0)));
    listen("dragover");
    listen("drop", async (held, target) => {
      const asGround = target instanceof Element && !!target.closest(".files-drop-ground");
      setDepth(0);
      const picked = await dropped(held);
      if (picked) openPicked(picked, asGround || undefined);
    });
    return () => listening.abort();
  }, []);
  if (!depth) return null;
  return (
    <div class="files-drop">
      <Icon path={UPLOAD} size={44} />
      Drop {mode.value === "room" ? "a ground" : "an animal"}, a take or a curve
      {mode.value !== "room" && (
        <div class="files-drop-ground">Or drop a ground here, to walk on</div>
      )}
    </div>
  );
}

function OpenDialog() {
  const [library, setLibrary] = useState<Library | Refusal | null>(null);
  const refresh = () => fetchLibrary().then(setLibrary);
  useEffect(() => void refresh(), []);
  if (!library) return null; // wait, or the dialog would change size as the list arrives
  return (
    <Dialog title="Open a take" onClose={() => (isOpenDialogShown.value = false)}>
      {"text" in library ? (
        <p role="alert">{library.text}</p>
      ) : (
        <>
          <LibraryLists library={library} refresh={refresh} />
          <Picker />
        </>
      )}
    </Dialog>
  );
}

function LibraryLists({ library, refresh }: { library: Library; refresh: () => void }) {
  return (
    <div class="files-library">
      {library.unsaved.length > 0 && (
        <section aria-label="Unsaved work">
          <h3>Unsaved work</h3>
          <ul class="files-rows">
            {library.unsaved.map((card) => (
              <li key={card.key}>
                <Row card={card} icon={RESTORE} onClick={() => openTake("unsaved", card.key)} />
                <Button
                  label={`Discard ${card.name}`}
                  icon={BIN}
                  bare
                  onClick={() => discardUnsaved(card).then(refresh)}
                />
              </li>
            ))}
          </ul>
        </section>
      )}
      {library.takes.length > 0 && (
        <section aria-label="Your takes">
          <h3>
            Your takes <span class="soft">{library.folder}</span>
          </h3>
          <ul class="files-rows">
            {library.takes.map((card) => (
              <li key={card.key}>
                <Row card={card} icon={TAKE} onClick={() => openTake("take", card.key)} />
              </li>
            ))}
          </ul>
        </section>
      )}
      <section aria-label="Samples">
        <h3>Samples</h3>
        <div class="files-samples">
          {library.samples.map(({ key, name, about, duration }) => (
            <button key={key} type="button" onClick={() => openTake("sample", key)}>
              <img src={address(`/api/samples/${key}`)} alt="" width={448} height={252} />
              <span>
                <strong>{name}</strong>
                <span class="soft">{formatDuration(duration ?? 0)}</span>
              </span>
              <span class="soft">{about}</span>
            </button>
          ))}
        </div>
      </section>
    </div>
  );
}

function Row({ card, icon, onClick }: { card: Card; icon: string; onClick: () => void }) {
  return (
    <button type="button" class="button files-row" title={card.name} onClick={onClick}>
      <Icon path={icon} />
      <bdi>{card.name}</bdi>
      <span class="soft">{cardDetails(card)}</span>
    </button>
  );
}

function Picker() {
  const input = useRef<HTMLInputElement>(null);
  return (
    <div class="row">
      <Button
        label="From this computer…"
        icon={UPLOAD}
        look="plain"
        onClick={() => input.current?.click()}
      />
      <span class="soft">
        or drop a take (.purr), a curve (.csv) or an animal (.glb, .fbx, .obj) on the window
      </span>
      <input
        ref={input}
        type="file"
        hidden
        onChange={(event) => {
          const chosen = event.currentTarget.files?.[0];
          if (chosen)
            openPicked({ name: chosen.name, isFolder: false, files: [[chosen.name, chosen]] });
        }}
      />
    </div>
  );
}
