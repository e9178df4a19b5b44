import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Group } from "three";
import { runXrFrame } from "../../lib/frameLoop";
import { showToast } from "../../lib/toasts";
import { mode } from "../../state/store";
import { Button } from "../../ui/controls";
import { view } from "../../viewport/view";
import { runCommand, status } from "../commands";
import { connectWand } from "../connections";
import { DesktopMode } from "../headset/desktopMode";
import { CONTROLLER, RoomScaleMode } from "../headset/roomScaleMode";
import { runXrSession, type XrMode } from "../headset/session";
import { explainXrError, requestXrSession, type XrSupport, xrSupport } from "../headset/support";

const found = signal<XrSupport | null>(null);
const session = signal<XRSession | null>(null);
const trouble = signal<string | null>(null);

async function look(): Promise<void> {
  found.value = await xrSupport();
}

async function enter(seesThrough: boolean, begin: (room: Group) => XrMode): Promise<void> {
  trouble.value = null;
  try {
    session.value = await requestXrSession(seesThrough);
    await runXrSession(session.value, begin);
  } catch (error) {
    trouble.value = explainXrError(error);
  }
  session.value = null;
}

export function HeadsetCard() {
  const row = useRef<HTMLDivElement>(null);
  useEffect(() => {
    look();
    navigator.xr?.addEventListener("devicechange", look);
    return () => navigator.xr?.removeEventListener("devicechange", look);
  }, []);
  const stage = view.value;
  const isReady = !!stage && found.value?.lack === null;
  const makeWay = () => {
    row.current?.closest("dialog")?.close();
    if (mode.value !== "act") runCommand("draw");
  };
  const stand = () =>
    stage &&
    enter(false, (room) => {
      makeWay();
      showToast("Hold the trigger and walk, and the animal follows. Or reach for its paw.");
      return new RoomScaleMode(room, stage);
    });
  const wave = () =>
    enter(!!found.value?.seesThrough, (room) => {
      makeWay();
      return new DesktopMode(room, connectWand(CONTROLLER), () => status.value, runXrFrame);
    });
  return (
    <>
      <p>Walk the path at life size, reach for a paw, and swat the bird.</p>
      <div class="row" ref={row}>
        {session.value ? (
          <Button label="Leave the headset" onClick={() => session.value?.end()} />
        ) : (
          <>
            <Button
              label="Stand in the playroom"
              look="primary"
              disabled={!isReady}
              onClick={stand}
            />
            <Button
              label="Use on this screen"
              tip="The controller is a wand, and you watch the stage here"
              disabled={!isReady}
              onClick={wave}
            />
          </>
        )}
      </div>
      {trouble.value && <p role="alert">{trouble.value}</p>}
      {found.value?.lack && (
        <>
          <p class="soft">{found.value.lack}</p>
          <p class="soft">
            For a stand-alone headset on USB, run{" "}
            <code>
              adb reverse tcp:{location.port} tcp:{location.port}
            </code>{" "}
            and open this page's address in it. Or pair it as a phone, to be a wand for this screen.
          </p>
        </>
      )}
    </>
  );
}
