import { useComputed } from "@preact/signals";
import { createPortal } from "preact";
import { isAtEnd, pause, playing, seek, time } from "../core/playback";
import { recording, state } from "../core/store";
import type { Vec3 } from "../protocol";
import { Button } from "../ui/controls";
import { Pin } from "../ui/Pin";
import { NO_BIRD, type Over, type Task } from "./course";
import { goalOf, goals } from "./progress";

const LEAD_IN = 0.6; // seconds before a span from which a recording will reach it

/** How to do the current task, given what the take has so far. */
export function Guidance({ task }: { task: Task }) {
  const span = goalOf(task)?.span;
  const spot = task.marked && !span && goals.value?.find((goal) => goal.spot)?.spot;
  let words = task.over && !span ? task.over.missing : task.how;
  if (task.marked && !state.value?.post) words = NO_BIRD;
  return (
    <div class="lesson-how">
      <p>{words.split("*").map((part, index) => (index % 2 ? <b key={part}>{part}</b> : part))}</p>
      {task.over && span && <Cue key={`${task.goal} ${span}`} over={task.over} span={span} />}
      {spot && <Marker at={spot} />}
    </div>
  );
}

/** Offered while the playhead rests where acting would not count. */
function Cue({ over, span: [start, end] }: { over: Over; span: [number, number] }) {
  const astray = useComputed(() => {
    if (playing.value || recording.value || (over.startsOver && isAtEnd())) return false;
    // What goes on to the take's end goes on for as long as one acts.
    const endless = end >= (state.value?.duration ?? 0) - 1e-3;
    return time.value < start - LEAD_IN || (!endless && time.value > (start + end) / 2);
  });
  const go = () => {
    pause();
    seek(start);
  };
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
