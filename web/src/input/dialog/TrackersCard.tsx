import type { TrackerStatus, Vec3 } from "../../net/protocol";
import { Button } from "../../ui/controls";
import {
  amend,
  change,
  connecting,
  disconnect,
  follow,
  refusal,
  type Setup,
  SYSTEMS,
  setup,
  tracker,
} from "../tracker";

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

type Options = ReadonlyArray<readonly [value: string, label: string]>;

const AXES: Options = ["x", "y", "z", "-x", "-y", "-z"].map((axis) => [
  axis,
  axis.toUpperCase().replace("-", "−"),
]);
const UNITS: Options = ["m", "cm", "mm", "in", "ft"].map((unit) => [unit, unit]);
const HANDS: Options = [
  ["", "Usual"],
  ["right", "Right"],
  ["left", "Left"],
];
const KINDS: Options = Object.entries(SYSTEMS).map(([key, { label }]) => [key, label]);

/** Where the tracker is, and how its system measures the room. */
function Fields() {
  const { system, up, units } = setup.value;
  const isVrpn = SYSTEMS[system].protocol === "vrpn";
  return (
    <>
      <Select label="System" field="system" options={KINDS} />
      <div class="tracker-fields">
        {isVrpn ? (
          <Text label="Its computer" field="place" hint="host, or host:port" />
        ) : (
          <Text label="Listen here, at" field="place" hint="127.0.0.1:39539, say" />
        )}
        <Text
          label={isVrpn ? "Rigid body" : "Device"}
          field="name"
          hint={isVrpn ? "blank, to list them" : "blank, for any"}
        />
      </div>
      <details>
        <summary>
          Axes and units:{" "}
          <span class="soft">
            {up.toUpperCase()} up, in {units}
          </span>
        </summary>
        <div class="tracker-fields">
          <Select label="Up" field="up" options={AXES} />
          <Select label="To the screen" field="ahead" options={[["", "Usual"], ...AXES]} />
          <Select label="Handed" field="hand" options={HANDS} />
          <Select label="Units" field="units" options={UNITS} />
        </div>
        <Text
          label="Other settings"
          field="more"
          hint={isVrpn ? "such as sensor=1,buttons=Clicker" : "such as address=/hand"}
        />
      </details>
    </>
  );
}

function Text({ label, field, hint }: { label: string; field: keyof Setup; hint: string }) {
  return (
    <label class="field">
      {label}
      <input
        type="text"
        value={setup.value[field]}
        placeholder={hint}
        spellcheck={false}
        autocomplete="off"
        maxLength={200}
        onInput={(event) => change({ [field]: event.currentTarget.value })}
      />
    </label>
  );
}

function Select({
  label,
  field,
  options,
}: {
  label: string;
  field: keyof Setup;
  options: Options;
}) {
  const choose = (value: string) => {
    const system = field === "system" && SYSTEMS[value as Setup["system"]];
    // A name or a setting of one protocol means nothing to the other.
    const isOther = system && system.protocol !== SYSTEMS[setup.value.system].protocol;
    change({
      [field]: value,
      ...(system && { up: system.up, ahead: "", hand: "" }),
      ...(isOther && { place: "", name: "", more: "" }),
    });
  };
  return (
    <label class="field">
      {label}
      <select
        aria-label={label}
        value={setup.value[field]}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {options.map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
