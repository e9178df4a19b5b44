import { signal } from "@preact/signals";
import { capitalise } from "../../lib/format";
import { ALT, keyLabels } from "../../lib/keyNames";
import { activityColour, gaits } from "../../state/gaits";
import { type Shortcut, shortcut, shortcuts } from "../../state/shortcuts";
import { recording } from "../../state/store";
import { steeringKeys } from "../../tools/path/keyboardInput";
import { Button } from "../../ui/controls";
import { Dialog } from "../../ui/Dialog";

const QUESTION =
  "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17zM9.5 9.8a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2.9-1.2 1.7M12 16.6v.1";
type Group = Shortcut["group"] | "Steering";
const GROUPS: Group[] = ["Play", "Paths", "Acting", "View", "Steering", "Take"];
const GESTURES = [
  ["Draw or act", "Drag", "Drag", "One finger"],
  ["Look around", "Right drag", `${ALT} + drag`, "Twist two fingers"],
  ["Slide the view", "Middle drag", `${ALT} + Shift + drag`, "Two fingers"],
  ["Zoom", "Wheel", "Pinch", "Pinch"],
  ["Depth, while acting", "Wheel", "Scroll", "Depth slider"],
];
const BESIDE_GAITS = [
  { name: "stand", summary: "Hold still" },
  { name: "jump", summary: "Tap J as you draw" },
];

const open = signal(false);

function toggle(): void {
  if (!recording.value) open.value = !open.value;
}

shortcut({ keys: ["?"], group: "Take", label: "Help", rank: 3, run: toggle });

function Gestures() {
  return (
    <table>
      <thead>
        <tr>
          {["On the stage", "Mouse", "Trackpad", "Touch"].map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {GESTURES.map(([aim, ...ways]) => (
          <tr key={aim}>
            <th scope="row">{aim}</th>
            {ways.map((way, device) => (
              <td key={device}>{way}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Colours() {
  return (
    <section aria-label="Colours">
      <h3>Colours</h3>
      <dl>
        {[...gaits.value, ...BESIDE_GAITS].map(({ name, summary }) => (
          <div key={name}>
            <dt>
              <span class="help-swatch" style={{ background: activityColour(name) }} />
              {capitalise(name)}
            </dt>
            <dd class="soft">{summary}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function Keys({ group }: { group: Group }) {
  const own = shortcuts.filter((each) => each.group === group);
  const listed =
    group === "Steering" ? steeringKeys.value : own.sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  if (listed.length === 0) return null;
  return (
    <section aria-label={`${group} keys`}>
      <h3>{group}</h3>
      <dl>
        {listed.map(({ label, keys }) => (
          <div key={label}>
            <dt>{label}</dt>
            {/* Any further keys are the same thing on other keyboards. */}
            <dd>
              {keyLabels(keys[0]).map((name) => (
                <kbd key={name}>{name}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function HelpButton() {
  return (
    <>
      <Button label="Help" tip="Gestures and keys (?)" icon={QUESTION} onClick={toggle} />
      {open.value && (
        <Dialog title="Help" onClose={() => (open.value = false)}>
          <div class="help">
            <div class="help-basics">
              <Gestures />
              <Colours />
            </div>
            <div class="help-keys">
              {GROUPS.map((group) => (
                <Keys key={group} group={group} />
              ))}
            </div>
          </div>
        </Dialog>
      )}
    </>
  );
}
