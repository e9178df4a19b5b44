import type { WandKind } from "../../net/protocol";
import { gamepads, isWandsDialogOpen } from "../../state/devices";
import { Button, Choice } from "../../ui/controls";
import { Dialog } from "../../ui/Dialog";
import { CAMERA, DEVICES, Icon, RECORD, RING, WAND } from "../../ui/icons";
import { roomScale } from "../buttonActions";
import { wands } from "../connections";
import { HeadsetCard } from "./HeadsetCard";
import { PhoneCard } from "./PhoneCard";
import { TrackersCard } from "./TrackersCard";
import "../gamepad";
import "../relay";

const CARDS = [
  ["phone", "Phone", PhoneCard],
  ["headset", "Headset", HeadsetCard],
  ["gamepad", "Gamepad", GamepadCard],
  ["tracker", "Trackers", TrackersCard],
] as const;
const BUTTONS = [
  [RECORD, "Act", "Hold it to draw a path, or to record the part in hand."],
  [CAMERA, "Camera", "Hold it and move to look around. Tap it to follow the animal."],
  [RING, "Menu", "Hold it and point for tools, play and undo. Tap it to recentre."],
];
const SCALES = [
  [1, "Walking", "A metre of room is a metre of path"],
  [2.5, "Standing", "A metre of room is 2.5 m of path"],
  [6, "At a desk", "A metre of room is 6 m of path"],
] as const;

export function WandsButton() {
  const isLive = wands.value.some(({ isLost }) => !isLost);
  return (
    <>
      <Button
        label="Wands"
        tip="Perform with a phone, a headset, a gamepad or a tracker"
        icon={WAND}
        pressed={isLive || undefined}
        onClick={() => (isWandsDialogOpen.value = true)}
      />
      {isWandsDialogOpen.value && (
        <Dialog title="Wands" onClose={() => (isWandsDialogOpen.value = false)}>
          <ul class="wand-buttons" aria-label="Every wand has three buttons">
            {BUTTONS.map(([icon, name, use]) => (
              <li key={name}>
                <Icon path={icon} size={24} />
                <p>
                  <b>{name}</b> <span class="soft">{use}</span>
                </p>
              </li>
            ))}
          </ul>
          <div class="wand-cards">
            {CARDS.map(([kind, title, Card]) => (
              <section key={kind} class="wand-card" aria-label={title}>
                <header>
                  <Icon path={DEVICES[kind]} size={24} />
                  <h3>{title}</h3>
                  <Connected kind={kind} />
                </header>
                <Card />
              </section>
            ))}
          </div>
          <div class="row wand-scale">
            <span class="soft">Room for a path</span>
            <Choice<number>
              label="Room for a path"
              value={roomScale.value}
              options={SCALES}
              onChange={(value) => (roomScale.value = value)}
            />
            <span class="soft">{SCALES.find(([value]) => value === roomScale.value)?.[2]}.</span>
          </div>
        </Dialog>
      )}
    </>
  );
}

function Connected({ kind }: { kind: WandKind }) {
  return (
    <ul class="wand-list" aria-label="Connected">
      {wands.value.map(
        (each) =>
          each.kind === kind && (
            <li key={each.id} class={each.isLost ? "lost" : ""} title={each.name}>
              {each.isLost ? `Waiting for ${each.name}` : each.name}
            </li>
          ),
      )}
    </ul>
  );
}

const CONTROLS = [
  ["Left stick", "Steer; the push sets the gait", "Move the part"],
  ["A", "Jump", "Hold to record"],
  ["B", "Finish the path", "Back to Draw"],
  ["Shoulders", "", "Depth and twist"],
];

function GamepadCard() {
  const pads = gamepads.value;
  const odd = pads.find(({ isStandard }) => !isStandard);
  return (
    <>
      {odd && (
        <p role="alert">
          This browser does not know the layout of {odd.name}. Switch the pad to its XInput mode, or
          try another browser.
        </p>
      )}
      {!pads.length && (
        <p>
          Plug one in and press any button. With none, <kbd>W</kbd> steers by the keyboard.
        </p>
      )}
      <table class="gamepad-controls">
        <thead>
          <tr>
            <td />
            <th scope="col">Draw</th>
            <th scope="col">Act</th>
          </tr>
        </thead>
        <tbody>
          {CONTROLS.map(([control, drawing, acting]) => (
            <tr key={control}>
              <th scope="row">{control}</th>
              <td>{drawing}</td>
              <td>{acting}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="soft">Right stick looks around · Y holds the menu · Start plays · Back undoes</p>
    </>
  );
}
