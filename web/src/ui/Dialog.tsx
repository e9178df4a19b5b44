import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./controls";
import { CLOSE, Icon } from "./icons";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => element.current?.showModal(), []);
  return (
    <dialog ref={element} class="dialog card" aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <Button label="Close" icon={CLOSE} bare onClick={() => element.current?.close()} />
      </header>
      {children}
    </dialog>
  );
}

/** A dialog's row of buttons. The primary one gets the focus, so that Enter activates it. */
export function DialogButtons({ children }: { children: ComponentChildren }) {
  const row = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const primary = row.current?.querySelector<HTMLElement>(".primary");
    primary?.setAttribute("autofocus", ""); // for a dialog that is not shown yet
    primary?.focus();
  }, []);
  return (
    <div ref={row} class="dialog-buttons">
      {children}
    </div>
  );
}

interface Question {
  title: string;
  text: string;
  /** The words on the two buttons. */
  agree: string;
  refuse: string;
}

const asked = signal<(Question & { answer: (agreed: boolean) => void }) | null>(null);

/** Ask before something that the user made is deleted. Enter and Escape both keep it. */
export function confirmed(question: Question): Promise<boolean> {
  asked.value?.answer(false);
  return new Promise((resolve) => {
    const answer = (agreed: boolean) => {
      asked.value = null;
      resolve(agreed);
    };
    asked.value = { ...question, answer };
  });
}

export function Confirm() {
  if (!asked.value) return null;
  const { title, text, agree, refuse, answer } = asked.value;
  return (
    <Dialog title={title} onClose={() => answer(false)}>
      <p class="dialog-text">{text}</p>
      <DialogButtons>
        <Button label={agree} onClick={() => answer(true)} />
        <span class="spacer" />
        <Button label={refuse} look="primary" onClick={() => answer(false)} />
      </DialogButtons>
    </Dialog>
  );
}

export function DropArea({ icon, children }: { icon?: string; children: ComponentChildren }) {
  return (
    <div class="drop-area">
      {icon && <Icon path={icon} size={36} />}
      {children}
    </div>
  );
}
