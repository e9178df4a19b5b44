import { activityColour, gearGaits } from "../core/gaits";
import { selection } from "../core/selection";
import { state } from "../core/store";
import type { Join } from "../protocol";
import { Choice } from "../ui/controls";
import { capitalise } from "../ui/words";
import { view } from "../view/view";
import { pen } from "./drawing";
import { join } from "./finishing";
import { Notes } from "./Notes";
import { SteerBar, SteerButton } from "./SteerBar";
import { livePath } from "./steering";
import "./paths.css";

const HINTS: Record<string, string> = {
  path: "Drag the points to reshape it",
  jump: "Drag its handle up to jump higher",
};
const HANDS = ["slowly", "briskly", "fast"]; // for each gear

export function DrawBar() {
  const take = state.value;
  if (!take || !view.value) return null;
  if (livePath.value) return <SteerBar path={livePath.value} />;
  if (!take.paths.length && !pen.value) return <FirstHint />;
  if (selection.value) {
    const hint = HINTS[selection.value.kind];
    return hint ? <p class="hint beside">{hint}</p> : null;
  }
  return (
    <>
      <p class="hint">
        {pen.value ? (
          <>
            Hold still to pause · <kbd>J</kbd> to jump
          </>
        ) : (
          "Draw on · Click the path to change it · Click the animal to act"
        )}
      </p>
      <div class={`bar card ${pen.value ? "passive" : ""}`}>
        <Legend />
        {take.paths.length > 0 && (
          <Choice<Join>
            label="The next line"
            value={join.value}
            options={[
              ["blend", "Continue", "The next line carries on from the last path"],
              ["separate", "New path", "The next line starts somewhere else, after a cut"],
            ]}
            onChange={(value) => (join.value = value)}
          />
        )}
        <SteerButton />
        <Notes take={take} />
      </div>
    </>
  );
}

function FirstHint() {
  return (
    <div class="first-hint card">
      <svg viewBox="0 0 96 40" width="96" height="40" aria-hidden="true">
        <path pathLength={1} d="M6 30C22 2 34 6 44 20S70 40 90 10" />
      </svg>
      <div>
        <strong>Drag on the floor to draw a path</strong>
        <Legend />
      </div>
      <div class="steer-offer">
        <SteerButton />
      </div>
    </div>
  );
}

function Legend() {
  return (
    <ul class="legend" aria-label="Drawing speed sets the gait">
      {gearGaits.value.map((gait, gear) => (
        <li key={gear}>
          <i style={{ background: activityColour(gait) }} />
          {capitalise(gait)} <span class="soft">{HANDS[gear]}</span>
        </li>
      ))}
    </ul>
  );
}
