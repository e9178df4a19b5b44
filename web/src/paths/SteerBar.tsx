import { activityColour, gearGaits } from "../core/gaits";
import { Button } from "../ui/controls";
import { capitalise } from "../ui/words";
import { gamepads } from "../wands/gamepad/pads";
import { DEVICES } from "../wands/icons";
import { driver, IDLE_TIMEOUT } from "./driving";
import { steerByKeys } from "./keyboard";
import type { LivePath } from "./steering";

const PUSH_WORDS = ["light", "firm", "full"]; // for each gear

/** The way into steering, for the Draw bar. */
export function SteerButton() {
  const hasPad = gamepads.value.some(({ isStandard }) => isStandard);
  return hasPad ? (
    <span class="steer-pad">
      <kbd>Left stick</kbd> steers · <kbd>A</kbd> jumps · <kbd>Y</kbd> tools
    </span>
  ) : (
    <Button
      label="Steer"
      tip="Steer the animal live, with the keys (W) or a gamepad's stick"
      icon={DEVICES.gamepad}
      onClick={steerByKeys}
    />
  );
}

/** Takes the Draw bar's place while a path is steered. A wand shows its own buttons. */
export function SteerBar({ path }: { path: LivePath }) {
  const by = driver.value;
  if (!by) return null;
  return (
    <>
      <p class="hint">
        {by === "keys" ? (
          <>
            <kbd>W</kbd> <kbd>A</kbd> <kbd>S</kbd> <kbd>D</kbd> or arrows steer · <kbd>Space</kbd>{" "}
            jumps · <kbd>Enter</kbd> finishes
          </>
        ) : (
          <>
            The push sets the gait · <kbd>A</kbd> jumps · <kbd>B</kbd> finishes
          </>
        )}
      </p>
      <div class="bar card">
        <ul class="legend steer-gaits" aria-label="Gait">
          {gearGaits.value.map((gait, gear) => (
            <li key={gear} aria-current={gait === path.activity.value}>
              <i style={{ background: activityColour(gait) }} />
              {capitalise(gait)}{" "}
              {by === "keys" ? <kbd>{gear + 1}</kbd> : <span class="soft">{PUSH_WORDS[gear]}</span>}
            </li>
          ))}
        </ul>
        <Button
          label="Finish"
          look="primary"
          tip={`Keep the path. Standing for ${IDLE_TIMEOUT} seconds also does`}
          onClick={() => path.finish()}
        />
      </div>
    </>
  );
}
