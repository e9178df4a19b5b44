import { signal } from "@preact/signals";
import { Button, Dialog } from "../ui/controls";
import { GamepadCard } from "./gamepad/GamepadCard";
import { HeadsetCard } from "./headset/HeadsetCard";
import { PhoneCard } from "./phone/PhoneCard";
import { TrackersCard } from "./trackers/TrackersCard";
import "./relayed";
import "./wands.css";

const WAND = "M4 20l10.5-10.5M17 3v2.5M21 7h-2.5M20 4l-1.5 1.5M19.8 10.8l-1-1M13.2 4.2l1 1";
const CARDS = [
  ["Phone", PhoneCard],
  ["Headset", HeadsetCard],
  ["Gamepad", GamepadCard],
  ["Trackers", TrackersCard],
] as const;

const open = signal(false);

export function WandsButton() {
  return (
    <>
      <Button
        label="Wands"
        tip="Perform with a phone, a headset, a gamepad or a tracker"
        icon={WAND}
        onClick={() => (open.value = true)}
      />
      {open.value && (
        <Dialog title="Wands" onClose={() => (open.value = false)}>
          <div class="wand-cards">
            {CARDS.map(([title, Card]) => (
              <section key={title} class="wand-card" aria-label={title}>
                <h3>{title}</h3>
                <Card />
              </section>
            ))}
          </div>
        </Dialog>
      )}
    </>
  );
}
