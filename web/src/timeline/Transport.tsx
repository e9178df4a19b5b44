import { computed } from "@preact/signals";
import { formatTime } from "../core/numbers";
import { looping, playing, rate, time } from "../core/playback";
import { recording } from "../core/store";
import { Button, Choice } from "../ui/controls";
import { LOOP, PAUSE, PLAY, STEP_BACK, STEP_ON, TO_START } from "./icons";
import {
  duration,
  FRAME,
  isEmpty,
  isLocked,
  step,
  toggleLoop,
  togglePlay,
  toStart,
} from "./playing";

const RATES = [
  [1, "1×", "Full speed"],
  [0.5, "½", "Half speed"],
  [0.25, "¼", "Quarter speed"],
] as const;

// As signals, these rewrite their own text and render nothing else.
const blank = computed(() => isEmpty.value && !recording.value);
const now = computed(() => formatTime(blank.value ? 0 : time.value, 2));
const total = computed(() => formatTime(duration.value, duration.value < 60 ? 1 : 0));

export function Transport() {
  const moving = playing.value && !isEmpty.value;
  return (
    <fieldset class="transport" aria-label="Playback" disabled={isLocked.value}>
      <div class="transport-keys">
        <Button label="To start" icon={TO_START} bare onClick={toStart} />
        <Button label="Step back" icon={STEP_BACK} bare onClick={() => step(-FRAME)} />
        <span class="transport-play">
          <Button
            label={moving ? "Pause" : "Play"}
            tip={moving ? "Pause (Space)" : "Play (Space)"}
            icon={moving ? PAUSE : PLAY}
            bare
            onClick={togglePlay}
          />
        </span>
        <Button label="Step on" icon={STEP_ON} bare onClick={() => step(FRAME)} />
        <Button
          label="Loop"
          tip="Loop (L)"
          icon={LOOP}
          bare
          pressed={looping.value}
          onClick={toggleLoop}
        />
      </div>
      <div class="transport-time">
        <span role="timer" aria-label="Time">
          <b>{now}</b> {!isEmpty.value && <span class="soft">/ {total}</span>}
        </span>
        <Choice
          label="Playback speed"
          value={rate.value}
          options={RATES}
          onChange={(chosen) => (rate.value = chosen)}
        />
      </div>
    </fieldset>
  );
}
