import { useEffect, useRef, useState } from "preact/hooks";
import { keyNamesOf } from "../lib/keyNames";
import { showToast } from "../lib/toasts";
import { postOrder } from "../net/http";
import type { Refusal } from "../net/protocol";
import { Button } from "../ui/controls";
import { Dialog, DialogButtons } from "../ui/Dialog";
import { Note } from "../ui/messages";
import { CURVE_OPTIONS, curveSetting, file, type Prompt, prompt, takeName } from "./document";

export function Prompts() {
  const asked = prompt.value;
  if (asked?.kind === "name") return <NameDialog {...asked} />;
  if (asked?.kind === "unsaved") {
    return (
      <Dialog key="unsaved" title="Save your changes?" onClose={() => asked.answer(null)}>
        <p class="dialog-text">“{takeName()}” has changes that are not saved.</p>
        <DialogButtons>
          <Button label="Don’t save" onClick={() => asked.answer("discard")} />
          <span class="spacer" />
          <Button label="Cancel" look="plain" onClick={() => asked.answer(null)} />
          <Button label="Save" look="primary" onClick={() => asked.answer("save")} />
        </DialogButtons>
      </Dialog>
    );
  }
  if (asked?.kind === "curve") {
    const { text, remedies } = asked.problem;
    return (
      <Dialog key={text} title="The curve needs a setting" onClose={() => asked.answer(null)}>
        <div class="dialog-text" role="alert">
          <Note
            text={text}
            remedies={remedies}
            offers={CURVE_OPTIONS}
            apply={(option, value) => asked.answer(curveSetting(option, value))}
          />
        </div>
      </Dialog>
    );
  }
  if (asked?.kind === "changed") {
    return (
      <Dialog key="changed" title="The file has changed" onClose={() => asked.answer(null)}>
        <p class="dialog-text">
          Something else has changed “{takeName()}” since you opened it. Save a copy to keep both.
        </p>
        <DialogButtons>
          <Button label="Overwrite" onClick={() => asked.answer("overwrite")} />
          <span class="spacer" />
          <Button label="Cancel" look="plain" onClick={() => asked.answer(null)} />
          <Button label="Save a copy" look="primary" onClick={() => asked.answer("copy")} />
        </DialogButtons>
      </Dialog>
    );
  }
  return null;
}

function NameDialog({ name: suggested, serial, answer }: Extract<Prompt, { kind: "name" }>) {
  const [name, setName] = useState(suggested);
  const [refusal, setRefusal] = useState<Refusal | null>(null);
  const [busy, setBusy] = useState(false);
  const field = useRef<HTMLInputElement>(null);
  const folder = file.value?.folder;
  useEffect(() => field.current?.select(), []);

  async function save(overwrite: boolean): Promise<void> {
    const typed = field.current?.value ?? "";
    if (busy) return;
    setBusy(true);
    const refused = await postOrder("save", { serial, name: typed, overwrite });
    setBusy(false);
    setRefusal(refused);
    if (refused) return field.current?.focus();
    showToast(`Saved “${typed.trim()}” in ${folder}`);
    answer(true);
  }

  const clash = refusal?.question === "exists" || refusal?.question === "changed";
  return (
    <Dialog title="Name your take" onClose={() => answer(null)}>
      <div class="field dialog-text">
        <input
          ref={field}
          autofocus
          type="text"
          aria-label="Name"
          aria-invalid={!!refusal}
          autocomplete="off"
          maxLength={200}
          value={name}
          onInput={(event) => {
            setName(event.currentTarget.value);
            setRefusal(null);
          }}
          onKeyDown={(event) => {
            const isSave = (event.ctrlKey || event.metaKey) && keyNamesOf(event).includes("S");
            if ((event.key !== "Enter" && !isSave) || event.isComposing) return;
            event.preventDefault();
            save(false);
          }}
        />
        {refusal ? (
          <p class="files-problem" role="alert">
            {refusal.text} {clash && "Choose another name, or replace it."}
          </p>
        ) : (
          <p class="soft">It goes in {folder}</p>
        )}
      </div>
      <DialogButtons>
        {clash && <Button label="Replace it" onClick={() => save(true)} />}
        <span class="spacer" />
        <Button label="Cancel" look="plain" onClick={() => answer(null)} />
        <Button label="Save" look="primary" disabled={clash} onClick={() => save(false)} />
      </DialogButtons>
    </Dialog>
  );
}
