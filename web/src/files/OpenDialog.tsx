import { useEffect, useRef, useState } from "preact/hooks";
import { formatDuration } from "../lib/format";
import { fetchLibrary } from "../net/http";
import type { Card, Library, Refusal } from "../net/protocol";
import { address } from "../net/socket";
import { Button } from "../ui/controls";
import { Dialog } from "../ui/Dialog";
import { BIN, Icon, RESTORE, TAKE, UPLOAD } from "../ui/icons";
import { cardDetails, discardUnsaved, isOpenDialogShown, openPicked, openTake } from "./document";

export function OpenDialog() {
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
        or drop a take (.purr), a curve (.csv) or an animal (.glb) on the window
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
