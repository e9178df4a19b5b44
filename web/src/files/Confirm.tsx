import { signal } from "@preact/signals";
import { Button, Dialog } from "../ui/controls";
import { DialogButtons } from "./Answers";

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
