import { useComputed } from "@preact/signals";
import { createPortal } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Point } from "../lib/math";
import type { Vec3 } from "../net/protocol";
import { isAtEnd, pause, playing, seek, time } from "../state/playback";
import { select } from "../state/selection";
import { mode, recording, state } from "../state/store";
import { phase } from "../tools/layers/recorder";
import { chooseMode } from "../tools/Toolbar";
import { Button } from "../ui/controls";
import { CLOSE, Icon, TICK } from "../ui/icons";
import { uiScale } from "../ui/size";
import { Pin } from "../viewport/Pin";
import { view } from "../viewport/view";
import { LESSONS, type Lesson, NO_BIRD, ON_A_GROUND, type Over, type Task } from "./lessons/course";
import {
  close,
  goalOf,
  goals,
  isDone,
  needsDrawing,
  offered,
  open,
  shown,
  tasksOf,
  ticked,
} from "./lessons/progress";
import { askAbout } from "./survey/form";
import { SurveyButton } from "./survey/Survey";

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
    select(null); // or the last lesson's panel and menu would lie over this one's floor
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
  const [cheer, words] = tasksOf(lesson).length
    ? ["Well done!", lesson.praise]
    : ["Nothing to do here.", "This kind of animal never does that."];
  return (
    <div class="lesson-praise">
      <span class="lesson-tick met" aria-hidden="true">
        <Icon path={TICK} size={22} />
        {SPARKS.map((spark) => (
          <i key={spark} style={{ rotate: `${spark / SPARKS.length}turn` }} />
        ))}
      </span>
      <p>
        <strong>{all ? "All five done!" : cheer}</strong>
        {all ? "Use Export to share what you have made." : words}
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

const LEAD_IN = 0.6; // seconds before a span from which a recording will reach it

/** How to do the current task, given what the take has so far. */
function Guidance({ task }: { task: Task }) {
  const span = goalOf(task)?.span;
  const spot = task.marked && !span && goals.value?.find((goal) => goal.spot)?.spot;
  const isLed = useRef(false);
  let words = task.over && !span ? task.over.missing : task.how;
  if (task.marked && !state.value?.post) words = state.value?.ground ? ON_A_GROUND : NO_BIRD;
  return (
    <div class="lesson-how">
      <p>{words.split("*").map((part, index) => (index % 2 ? <b key={part}>{part}</b> : part))}</p>
      {task.over && span && <Cue key={`${span}`} over={task.over} {...{ span, isLed }} />}
      {spot && <Marker at={spot} />}
    </div>
  );
}

interface CueProps {
  over: Over;
  span: [number, number];
  /** Whether the playhead has been put in place once. From then on it is left to the user. */
  isLed: { current: boolean };
}

/** Moves the playhead to the task's span when acting begins, and later offers a button for that. */
function Cue({ over, span: [start, end], isLed }: CueProps) {
  const astray = useComputed(() => {
    if (playing.value || recording.value || (over.startsOver && isAtEnd())) return false;
    // A span that reaches the take's end has no limit, since acting lengthens the take.
    const endless = end >= (state.value?.duration ?? 0) - 1e-3;
    return time.value < start - LEAD_IN || (!endless && time.value > (start + end) / 2);
  });
  const go = () => {
    pause();
    seek(start);
  };
  const isReady = mode.value === "act" && phase.value === "trying" && !playing.value;
  useEffect(() => {
    if (!isReady || isLed.current) return;
    isLed.current = true;
    if (astray.value) go();
  }, [isReady]);
  return astray.value ? <Button label={over.go} look="plain" onClick={go} /> : null;
}

function Marker({ at }: { at: Vec3 }) {
  const pins = document.querySelector(".pins");
  const marker = (
    <Pin at={at}>
      <span class="lesson-ring" role="img" aria-label="Stop here" />
    </Pin>
  );
  return pins && createPortal(marker, pins);
}

const MARGIN = 36; // px kept clear round what must be seen
const FOOT = 60; // px left for the bar at the foot of the stage
const BESIDE = 440; // px left for the camera's bar

/** Returns a ref for the card. While `active`, the card slides aside so as not to hide the bird. */
function useAvoidBird(active: boolean) {
  const card = useRef<HTMLElement>(null);
  const stage = view.value;
  useEffect(() => {
    const element = card.current;
    if (!active || !stage || !element) return undefined;
    const stop = stage.onDrawn(() => {
      const { offsetWidth: width, offsetHeight: height } = element;
      const drop = (element.parentElement?.clientHeight ?? 0) - height - FOOT;
      const places = [
        { x: 0, y: 0 },
        { x: 0, y: drop },
      ];
      const scale = uiScale.value; // the card's own pixels are scaled by this
      if (stage.canvas.clientWidth / scale > 2 * width + BESIDE)
        places.push({ x: width + MARGIN, y: 0 });
      const seen = sights().flatMap((point) => stage.project(point) ?? []);
      const hides = (place: Point) =>
        seen.some(
          ({ x, y }) => covers(place.x, width, x / scale) && covers(place.y, height, y / scale),
        );
      const { x, y } = places.find((place) => !hides(place)) ?? places[0];
      element.style.transform = `translate(${x}px, ${y}px)`;
    });
    return () => {
      stop();
      element.style.transform = "";
    };
  }, [active, stage]);
  return card;
}

function covers(start: number, length: number, at: number): boolean {
  return at > start && at < start + length + MARGIN;
}

/** The points that the card must not hide: the bird at rest, and the place to stop. */
function sights(): Vec3[] {
  const post = state.value?.post;
  if (!post) return [];
  const { x, z, heading, arm, height, string } = post;
  const bird: Vec3 = [x + arm * Math.sin(heading), height - string, z + arm * Math.cos(heading)];
  return [bird, ...(goals.value ?? []).flatMap((goal) => (goal.spot ? [goal.spot] : []))];
}
