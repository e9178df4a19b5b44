import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { openTake } from "../../files/document";
import { keyNamesOf } from "../../lib/keyNames";
import { showToast } from "../../lib/toasts";
import type { SurveyForm, SurveyItem } from "../../net/protocol";
import { Button } from "../../ui/controls";
import { Dialog } from "../../ui/Dialog";
import { startOver } from "../lessons/progress";
import { answer, become, given, order, participant, trouble, unsent } from "./answers";
import {
  due,
  FINAL,
  form,
  isSurveyMenuOpen,
  openSurveyMenu,
  type Page,
  pagesOf,
  tally,
  titleOf,
} from "./form";

const CLIPBOARD = "M9 5H6v15.5h12V5h-3M9 3.5h6v3H9zM9 11.5h6M9 15.5h4";

export function SurveyButton() {
  const who = participant.value;
  return (
    <Button
      label="Survey"
      icon={CLIPBOARD}
      bare
      pressed={who !== null}
      tip={who === null ? "Take part in a survey" : `Survey: taking part as ${who}`}
      onClick={openSurveyMenu}
    />
  );
}

export function Survey() {
  const [who, [survey]] = [participant.value, due.value];
  if (!form.value) return null;
  if (survey !== undefined) {
    return <Questions key={`${survey} ${who}`} form={form.value} survey={survey} />;
  }
  if (!isSurveyMenuOpen.value) return null;
  return who === null ? (
    <JoinDialog form={form.value} />
  ) : (
    <SurveyList form={form.value} who={who} />
  );
}

const close = () => (isSurveyMenuOpen.value = false);

function JoinDialog({ form }: { form: SurveyForm }) {
  const [typed, setTyped] = useState(form.code);
  const [used, setUsed] = useState<string | null>(null);
  const name = typed.trim();
  const isReturning = used === name;

  const join = async () => {
    const found = await order("look", name);
    if (!found) return;
    if (found.given && !isReturning) return setUsed(name);
    // The new take comes first, since the question about unsaved changes can be cancelled.
    if (name && !isReturning && !(await openTake("new"))) return;
    if (!(await order("keep", name))) return;
    close();
    become(name);
    showToast(`You are taking part as ${name}. Questions follow each lesson.`);
    if (!isReturning) startOver();
  };

  return (
    <Dialog title="Take part in a survey?" onClose={close}>
      <div class="survey survey-menu">
        <p>
          It is for a class or a study. After each lesson, and at the end, you answer five or six
          short pages about how it felt. You can skip any survey, or stop and erase your answers.
        </p>
        <dl>
          <dt>What is kept</dt>
          <dd>Your code and your answers. Not your animation, nor how long you took.</dd>
          <dt>Where</dt>
          <dd>
            In <code>{form.folder}</code> on this computer, where its other users can read them.
            Nothing is sent anywhere.
          </dd>
        </dl>
        <label class="field">
          Your code (it need not be your name)
          <input
            type="text"
            value={typed}
            maxLength={40}
            autocomplete="off"
            autofocus
            onInput={(event) => setTyped(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && !event.repeat && join()}
          />
        </label>
        <p class={isReturning ? "survey-warning" : "soft"} aria-live="polite">
          {isReturning
            ? `“${name}” has been used here before. Carry on if that was you, or type another.`
            : "The lessons will start again, on a new take."}
        </p>
        <Trouble />
        <footer>
          <span class="spacer" />
          <Button label="No, thanks" look="plain" onClick={close} />
          <Button label={isReturning ? "Carry on" : "Take part"} look="primary" onClick={join} />
        </footer>
      </div>
    </Dialog>
  );
}

function SurveyList({ form, who }: { form: SurveyForm; who: string }) {
  const [isErasing, setErasing] = useState(false);
  const leave = (news: string) => {
    close();
    become(null);
    showToast(news);
  };
  const erase = async () => {
    if (await order("erase", who)) leave("Your answers are erased, and the survey is off.");
  };
  return (
    <Dialog title={`Taking part as ${who}`} onClose={close}>
      <div class="survey survey-menu">
        <p class="soft">Choose a survey to answer it, or to change your answers.</p>
        <ul>
          {form.tasks.map((task, survey) => {
            const { done, all, isDone } = tally(form, survey);
            const progress = isDone ? "Done" : done ? `${done} of ${all}` : "Not started";
            return (
              <li key={task}>
                <button type="button" class="button" onClick={() => (due.value = [survey])}>
                  {titleOf(survey)} <span class={isDone ? "survey-done" : "soft"}>{progress}</span>
                </button>
              </li>
            );
          })}
        </ul>
        {isErasing ? (
          <p class="survey-warning" role="alert">
            Erase all your answers? This cannot be undone.
          </p>
        ) : (
          <p class="soft">
            Answers are kept in <code>{form.folder}</code>.
          </p>
        )}
        <Trouble />
        <footer>
          <Button
            label={isErasing ? "No, keep them" : "Erase my answers"}
            onClick={() => setErasing(!isErasing)}
          />
          <span class="spacer" />
          {isErasing ? (
            <Button label="Erase them for good" look="primary" onClick={erase} />
          ) : (
            <Button
              label="Stop taking part"
              look="plain"
              onClick={() => leave("The survey is off, and your answers are kept. Thank you!")}
            />
          )}
        </footer>
      </div>
    </Dialog>
  );
}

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

function Trouble() {
  if (!trouble.value) return null;
  return (
    <p class="survey-warning" role="alert">
      {trouble.value} {unsent.value.size > 0 && "Your answers wait in this browser until then."}
    </p>
  );
}

function Questions({ form, survey }: { form: SurveyForm; survey: number }) {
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
