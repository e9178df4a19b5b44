import { batch, effect, signal } from "@preact/signals";
import { store, storedJson } from "../../lib/storage";
import type { Goal } from "../../net/protocol";
import { on } from "../../net/socket";
import { LESSONS, type Lesson, type Task } from "./course";

const KEY = "purrform.lessons";

/** The server's latest verdict on the take. */
export const goals = signal<Goal[] | null>(null);
/** The goals that have been met in their own lesson. They stay met whatever is edited later. */
export const ticked = signal<ReadonlySet<string>>(new Set());
/** Whether the lessons have ever been opened or turned down. */
export const offered = signal(false);
/** The number of the lesson on show. */
export const shown = signal<number | null>(null);

export function goalOf(task: Task): Goal | undefined {
  return goals.value?.find((goal) => goal.name === task.goal);
}

/** A lesson's tasks, without those that this animal cannot do. */
export function tasksOf(lesson: Lesson): Task[] {
  return lesson.tasks.filter((task) => !goals.value || goalOf(task));
}

export function isDone(lesson: Lesson): boolean {
  return tasksOf(lesson).every((task) => ticked.value.has(task.goal));
}

/** Whether the next thing to do in it takes the Draw tool. */
export function needsDrawing(lesson: Lesson): boolean {
  const task = tasksOf(lesson).find(({ goal }) => !ticked.value.has(goal));
  return !!task && !!(task.drawn || (task.over?.drawn && !goalOf(task)?.span));
}

let left: number | null = null;

export function open(): void {
  const unfinished = LESSONS.findIndex((lesson) => !isDone(lesson));
  batch(() => {
    offered.value = true;
    shown.value = left ?? Math.max(unfinished, 0);
  });
}

export function close(): void {
  left = shown.value !== null && !isDone(LESSONS[shown.value]) ? shown.value : null;
  shown.value = null;
}

/** Resets progress for the next participant, including goals met on the previous take. */
export function startOver(): void {
  left = null;
  batch(() => {
    goals.value = goals.value?.map((goal) => ({ ...goal, met: false })) ?? null;
    ticked.value = new Set();
    if (shown.value !== null) shown.value = 0;
  });
}

function tick(names: string[]): void {
  const before = ticked.peek();
  if (names.some((name) => !before.has(name))) ticked.value = new Set([...before, ...names]);
}

function recall(): void {
  const kept = storedJson(KEY);
  if (!Array.isArray(kept)) return;
  batch(() => {
    offered.value = true;
    tick(kept);
  });
}

function remember(): void {
  if (offered.value) store(KEY, JSON.stringify([...ticked.value].sort()));
}

recall();
addEventListener("storage", ({ key, oldValue, newValue }) => {
  if (key === KEY && oldValue && newValue === "[]") startOver();
  else recall();
});
effect(remember);
on("goals", (reply) => {
  goals.value = reply.goals;
});
effect(() => {
  const tasks = shown.value === null ? [] : LESSONS[shown.value].tasks;
  tick(tasks.filter((task) => goalOf(task)?.met).map((task) => task.goal));
});
