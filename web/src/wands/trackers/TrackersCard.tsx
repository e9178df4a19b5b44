import type { TrackerStatus, Vec3 } from "../../protocol";
import { Button } from "../../ui/controls";
import { Fields } from "./Fields";
import { amend, connecting, disconnect, follow, refusal, setup, tracker } from "./following";
import "./trackers.css";

export function TrackersCard() {
  return (
    <div class="tracker">
      {tracker.value ? <Connected {...tracker.value} /> : <Form />}
      {refusal.value && (
        <p class="tracker-advice" role="alert">
          {refusal.value}
        </p>
      )}
    </div>
  );
}

function Form() {
  const isReady = !connecting.value && !!setup.value.place.trim();
  const verb = setup.value.system === "osc" ? "Listen" : "Connect";
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (isReady) follow();
      }}
    >
      <Fields />
      <button type="submit" class="button primary" disabled={!isReady}>
        {connecting.value ? "Connecting…" : verb}
      </button>
    </form>
  );
}

function Connected({ state, url, name, names, position, rate, advice, remedy }: TrackerStatus) {
  const others = names.filter((each) => each !== name);
  const mustChoose = state === "waiting" && others.length > 0 && !names.includes(name);
  const news = {
    off: "",
    waiting: mustChoose
      ? `${name ? `There is no “${name}”. ` : ""}Which of these is the wand?`
      : "Waiting for the first sample…",
    live: `${rate} samples a second. Lift the wand, and Up should grow.`,
    lost: "The wand is out of sight, or the system has stopped. It rejoins by itself.",
  };
  return (
    <>
      <p>{news[state]}</p>
      {position && <Place position={position} isStale={state === "lost"} />}
      {advice && !mustChoose && (
        <p class="tracker-advice" role="status">
          {advice}
          {remedy && (
            <Button
              label={remedy
                .replace(/^up=(.)/, (_, up) => `${up.toUpperCase()} is up`)
                .replace("units=", "It is in ")}
              look="primary"
              onClick={() => amend(Object.fromEntries([remedy.split("=")]))}
            />
          )}
        </p>
      )}
      {others.length > 0 && (
        <fieldset class="tracker-others" aria-label="Other trackers">
          {!mustChoose && <span class="soft">Or follow</span>}
          {others.map((each) => (
            <Button key={each} label={each} look="plain" onClick={() => amend({ name: each })} />
          ))}
        </fieldset>
      )}
      {position && (
        <p>
          No buttons on it? Close this, then press <kbd>B</kbd> to begin and end a recording. Hold{" "}
          <kbd>V</kbd> for the camera and <kbd>M</kbd> for the menu.
        </p>
      )}
      <div class="tracker-address">
        <code title="The same address works with purrform record --from">{url}</code>
        <Button label="Disconnect" look="plain" onClick={disconnect} />
      </div>
    </>
  );
}

function Place({ position: [x, y, z], isStale }: { position: Vec3; isStale: boolean }) {
  return (
    <dl class={`tracker-place ${isStale ? "soft" : ""}`}>
      {Object.entries({ Right: x, Up: y, Ahead: -z }).map(([way, metres]) => (
        <div key={way}>
          <dt class="soft">{way}</dt>
          <dd>{metres.toFixed(2).replace(/^-(0\.00$)?/, (_, zero) => zero ?? "−")} m</dd>
        </div>
      ))}
    </dl>
  );
}
