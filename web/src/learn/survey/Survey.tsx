import { useState } from "preact/hooks";
import { openTake } from "../../files/document";
import { showToast } from "../../lib/toasts";
import type { SurveyForm } from "../../net/protocol";
import { Button } from "../../ui/controls";
import { Dialog } from "../../ui/Dialog";
import { startOver } from "../lessons/progress";
import { become, order, participant } from "./answers";
import { due, form, isSurveyMenuOpen, openSurveyMenu, tally, titleOf } from "./form";
import { Questions, Trouble } from "./Questions";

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
