import { useComputed } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { chooseMode } from "../app/Rail";
import { mode, recording, state } from "../core/store";
import { SurveyButton } from "../survey/Survey";
import { askAbout } from "../survey/taking";
import { Button } from "../ui/controls";
import { CLOSE, Icon, TICK } from "../ui/icons";
import { LESSONS, type Lesson } from "./course";
import { useAvoidBird } from "./dodging";
import { Guidance } from "./Guidance";
import "./lessons.css";
import { close, isDone, needsDrawing, offered, open, shown, tasksOf, ticked } from "./progress";

const CAP = "M2.5 9.5L12 5l9.5 4.5L12 14zM6.5 11.8v4.4c3 2.9 8 2.9 11 0v-4.4M21.5 9.5v5";
const SPARKS = [0, 1, 2, 3, 4, 5, 6, 7];

export function LessonsButton() {
  const isOpen = shown.value !== null;
  return <Button label="Lessons" icon={CAP} pressed={isOpen} onClick={isOpen ? close : open} />;
}

export function LessonCard() {
  const hasDrawn = useComputed(() => !!state.value?.paths.length && state.value.undo !== null);
  if (shown.value !== null) return <Card number={shown.value} />;
  const isBusy = recording.value || mode.value === "animal";
  return hasDrawn.value && !offered.value && !isBusy ? <Offer /> : null;
}

function Offer() {
  return (
    <div class="lesson-offer card">
      <Button label="Try five short lessons" icon={CAP} onClick={open} />
      <Button label="Not now" icon={CLOSE} bare onClick={() => (offered.value = true)} />
    </div>
  );
}

function Card({ number }: { number: number }) {
  const lesson = LESSONS[number];
  const done = isDone(lesson);
  const card = useAvoidBird(lesson.tasks.some((task) => task.marked));
  useEffect(() => {
    if (needsDrawing(lesson) && mode.value !== "draw" && !recording.value) chooseMode("draw");
  }, [lesson]);
  const order = LESSONS.map((_, step) => (number + 1 + step) % LESSONS.length).slice(0, -1);
  const next = order.find((other) => !isDone(LESSONS[other]) && (done || other > number));
  const moveOn = () => {
    if (next === undefined) close();
    else shown.value = next;
    askAbout(number, next === undefined);
  };
  return (
    <section ref={card} class="lesson card" aria-label="Lesson">
      <header>
        <h2>{lesson.title}</h2>
        <SurveyButton />
        <Button label="Close lessons" icon={CLOSE} bare onClick={close} />
      </header>
      <div aria-live="polite">
        {done ? (
          <Praise key={number} lesson={lesson} />
        ) : (
          <Checklist key={number} lesson={lesson} />
        )}
      </div>
      <footer>
        <Dots number={number} />
        <Button
          label={!done ? "Skip" : next === undefined ? "Finish" : "Next"}
          look={done ? "primary" : undefined}
          onClick={moveOn}
        />
      </footer>
    </section>
  );
}

function Checklist({ lesson }: { lesson: Lesson }) {
  const tasks = tasksOf(lesson);
  const current = tasks.find((task) => !ticked.value.has(task.goal));
  return (
    <ol class="lesson-tasks">
      {tasks.map((task) => {
        const met = ticked.value.has(task.goal);
        return (
          <li key={task.goal} aria-current={task === current ? "step" : undefined}>
            <span
              class={`lesson-tick ${met ? "met" : ""}`}
              role="img"
              aria-label={`${task.label}: ${met ? "done" : "to do"}`}
            >
              {met && <Icon path={TICK} size={13} />}
            </span>
            <span aria-hidden="true">{task.label}</span>
            {task === current && <Guidance task={task} />}
          </li>
        );
      })}
    </ol>
  );
}

function Praise({ lesson }: { lesson: Lesson }) {
  const all = LESSONS.every(isDone);
  return (
    <div class="lesson-praise">
      <span class="lesson-tick met" aria-hidden="true">
        <Icon path={TICK} size={22} />
        {SPARKS.map((spark) => (
          <i key={spark} style={{ rotate: `${spark / SPARKS.length}turn` }} />
        ))}
      </span>
      <p>
        <strong>{all ? "All five done!" : "Well done!"}</strong>
        {all ? "Use Export to share what you have made." : lesson.praise}
      </p>
    </div>
  );
}

function Dots({ number }: { number: number }) {
  return (
    <div class="lesson-dots">
      {LESSONS.map((lesson, index) => (
        <button
          key={lesson.title}
          type="button"
          class={isDone(lesson) ? "done" : ""}
          title={lesson.title}
          aria-label={`Lesson ${index + 1}: ${lesson.title}${isDone(lesson) ? ", done" : ""}`}
          aria-current={index === number ? "step" : undefined}
          onClick={() => (shown.value = index)}
        />
      ))}
    </div>
  );
}
