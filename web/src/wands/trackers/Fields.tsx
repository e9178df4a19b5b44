import { change, setup } from "./following";
import { type Setup, SYSTEMS } from "./setup";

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
export function Fields() {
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
