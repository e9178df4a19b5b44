import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { keyNamesOf } from "../../lib/keyNames";
import { showToast } from "../../lib/toasts";
import type { SurveyForm, SurveyItem } from "../../net/protocol";
import { Button } from "../../ui/controls";
import { Dialog } from "../../ui/Dialog";
import { answer, given, trouble, unsent } from "./answers";
import { due, FINAL, type Page, pagesOf, titleOf } from "./form";

const KEYS = {
  ratings: "Keys: 0 to 9, T for ten, Enter to go on",
  pairs: "Keys: 1 or 2, Enter to go on",
  likert: "Keys: 1 to 5, Enter to finish",
};

function lead(kind: Page["kind"], survey: number): string {
  const subject = survey === FINAL ? "all the lessons together" : "this lesson";
  if (kind === "ratings") return `Think of ${subject}. How true is each, from 0 to 10?`;
  if (kind === "pairs") return `For ${subject}, which of each pair matters more to you?`;
  return "Last page. These questions are optional.";
}

export function Trouble() {
  if (!trouble.value) return null;
  return (
    <p class="survey-warning" role="alert">
      {trouble.value} {unsent.value.size > 0 && "Your answers wait in this browser until then."}
    </p>
  );
}

export function Questions({ form, survey }: { form: SurveyForm; survey: number }) {
  const [task, pages] = [form.tasks[survey], pagesOf(form, survey)];
  const answers = given.value[task] ?? {};
  const gapIn = ({ items }: Page) => items.findIndex(({ key }) => !(key in answers));
  const firstOpen = pages.findIndex((page) => gapIn(page) >= 0);
  const [number, setNumber] = useState(Math.max(firstOpen, 0));
  const [isWanting, setWanting] = useState(false);
  const body = useRef<HTMLDivElement>(null);
  const page = pages[number];
  const isLast = number === pages.length - 1;

  const focusRow = (row: number) => {
    const group = body.current?.querySelectorAll("fieldset")[row];
    const radio = group?.querySelector(":checked") ?? group?.querySelector("input");
    const target = (radio ?? body.current?.querySelector(".primary")) as HTMLElement | null;
    target?.focus();
    return target;
  };
  useLayoutEffect(() => {
    setWanting(false);
    focusRow(Math.max(gapIn(page), 0))?.setAttribute("autofocus", ""); // for a dialog not yet open
  }, [number]);

  const leave = () => (due.value = due.value.filter((other) => other !== survey));
  const goOn = () => {
    if (page.kind !== "likert" && gapIn(page) >= 0) {
      setWanting(true);
      focusRow(gapIn(page));
    } else if (!isLast) setNumber(number + 1);
    else {
      leave();
      if (trouble.value) showToast(trouble.value, "problem");
      else if (!due.value.length) showToast("Thank you for your answers.");
    }
  };
  const press = (event: KeyboardEvent, item: SurveyItem, row: number) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const name = keyNamesOf(event).find((each) => /^[\dT]$/.test(each));
    const digit = name === "T" ? 10 : Number(name);
    const value = page.kind === "pairs" ? digit - 1 : digit;
    if (event.key === "Enter") goOn();
    else if (item.options[value - item.low] !== undefined) {
      answer(task, item.key, value);
      focusRow(row + 1);
    } else return;
    event.preventDefault();
  };

  return (
    <Dialog title={`Survey: ${titleOf(survey)}`} onClose={leave}>
      <div ref={body} class={`survey survey-${page.kind}`}>
        <p class="survey-lead" aria-live="polite">
          {lead(page.kind, survey)}
          <span class="soft">{`Page ${number + 1} of ${pages.length}`}</span>
        </p>
        <div class="survey-items">
          {page.kind === "ratings" && (
            <p class="survey-ends soft">
              <span>Not at all true</span>
              <span>Entirely true</span>
            </p>
          )}
          {page.items.map((item, row) => (
            <Item
              key={item.key}
              item={item}
              value={answers[item.key]}
              isWanted={isWanting && !(item.key in answers)}
              onAnswer={(value) => answer(task, item.key, value)}
              onKey={(event) => press(event, item, row)}
            />
          ))}
        </div>
        <Trouble />
        <footer>
          <Button label="Skip for now" tip="Your answers so far are kept" onClick={leave} />
          <span class="spacer survey-note" aria-live="polite">
            {isWanting && gapIn(page) >= 0 ? (
              <span class="survey-warning">Answer the marked ones to go on.</span>
            ) : (
              <span class="survey-keys soft">{KEYS[page.kind]}</span>
            )}
          </span>
          <Button label="Back" disabled={!number} onClick={() => setNumber(number - 1)} />
          <Button label={isLast ? "Finish" : "Next"} look="primary" onClick={goOn} />
        </footer>
      </div>
    </Dialog>
  );
}

interface ItemProps {
  item: SurveyItem;
  value: number | undefined;
  isWanted: boolean;
  onAnswer: (value: number) => void;
  onKey: (event: KeyboardEvent) => void;
}

function Item({ item, value, isWanted, onAnswer, onKey }: ItemProps) {
  return (
    <fieldset aria-label={item.text || item.options.join(", or ")} class={isWanted ? "wanted" : ""}>
      {item.text && <p aria-hidden="true">{item.text}</p>}
      <div class="survey-options">
        {item.options.map((option, index) => (
          <label key={option}>
            <input
              type="radio"
              name={item.key}
              checked={value === item.low + index}
              onChange={() => onAnswer(item.low + index)}
              onKeyDown={onKey}
            />
            {option}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
