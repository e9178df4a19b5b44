import { useComputed } from "@preact/signals";
import { createPortal } from "preact";
import { pause, playing, seek, time } from "../core/playback";
import { recording, state } from "../core/store";
import type { Vec3 } from "../protocol";
import { Button } from "../ui/controls";
import { Pin } from "../ui/Pin";
import { NO_BIRD, type Task } from "./course";
import { goalOf, goals } from "./progress";

const ROOM_TO_ACT = 0.5; // of a span, which must lie ahead of the playhead

/** How to do the current task, given what the take has so far. */
export function Guidance({ task }: { task: Task }) {
  const span = goalOf(task)?.span;
  const spot = task.marked && !span && goals.value?.find((goal) => goal.spot)?.spot;
  let words = task.over && !span ? task.over.missing : task.how;
  if (task.marked && !state.value?.post) words = NO_BIRD;
  return (
    <div class="lesson-how">
      <p>{words.split("*").map((part, index) => (index % 2 ? <b key={part}>{part}</b> : part))}</p>
      {task.over && span && <Cue key={span.join()} label={task.over.go} span={span} />}
      {spot && <Marker at={spot} />}
    </div>
  );
}

/** Offered while the playhead rests where acting would not count. */
function Cue({ label, span: [start, end] }: { label: string; span: [number, number] }) {
  const astray = useComputed(() => {
    // What goes on to the take's end goes on for as long as one acts.
    const endless = end >= (state.value?.duration ?? 0) - 1e-3;
    const there =
      time.value >= start && (endless || time.value < end - ROOM_TO_ACT * (end - start));
    return !there && !playing.value && !recording.value;
  });
  const go = () => {
    pause();
    seek(start);
  };
  return astray.value ? <Button label={label} look="plain" onClick={go} /> : null;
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
