import { effect, signal } from "@preact/signals";
import { request } from "../../net/http";
import type { SurveyForm, SurveyItem } from "../../net/protocol";
import { address } from "../../net/socket";
import { pause } from "../../state/playback";
import { recording } from "../../state/store";
import { LESSONS } from "../lessons/course";
import { given, order, participant } from "./answers";

/** Surveys are numbered as the lessons are, and the one about the whole comes last. */
export const FINAL = LESSONS.length;

export const form = signal<SurveyForm | null>(null);
/** Whether the dialog for joining, or the list of surveys, is open. */
export const isSurveyMenuOpen = signal(false);
/** The surveys that wait to be shown, of which the first is on show. */
export const due = signal<number[]>([]);

export interface Page {
  kind: "ratings" | "pairs" | "likert";
  items: SurveyItem[];
}

export function pagesOf({ ratings, pairs, likert }: SurveyForm, survey: number): Page[] {
  const cut = (kind: Page["kind"], items: SurveyItem[], size: number) =>
    items.flatMap((_, at) => (at % size ? [] : [{ kind, items: items.slice(at, at + size) }]));
  const last = survey === FINAL ? likert : [];
  return [...cut("ratings", ratings, 6), ...cut("pairs", pairs, 5), ...cut("likert", last, 7)];
}

export function titleOf(survey: number): string {
  return survey === FINAL ? "Purrform as a whole" : LESSONS[survey].title;
}

export function tally(form: SurveyForm, survey: number) {
  const answers = given.value[form.tasks[survey]] ?? {};
  const items = [...form.ratings, ...form.pairs]; // the rest are optional
  const done = items.filter(({ key }) => key in answers).length;
  return { done, all: items.length, isDone: done === items.length };
}

/** Resolves to the form, once it and the participant's answers are up to date. */
async function refresh(): Promise<SurveyForm | null> {
  const response = await request(address("/api/survey"));
  if (response) form.value = await response.json();
  if (participant.value !== null) await order("look", participant.value);
  return form.value;
}

export async function openSurveyMenu(): Promise<void> {
  isSurveyMenuOpen.value = !!(await refresh());
}

/** Shows the surveys that are due on leaving a lesson. Skipped lessons are surveyed too. */
export async function askAbout(lesson: number, isLast: boolean): Promise<void> {
  const fresh = participant.value !== null && !recording.value && (await refresh());
  if (!fresh) return;
  due.value = [lesson, ...(isLast ? [FINAL] : [])].filter((survey) => !tally(fresh, survey).isDone);
}

effect(() => {
  if (participant.value === null) due.value = [];
});
effect(() => {
  if (due.value.length) pause();
});
