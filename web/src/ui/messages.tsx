import type { JSX } from "preact";
import { hideToast, toast } from "../lib/toasts";
import type { Remedy } from "../net/protocol";
import { Button } from "./controls";
import { CLOSE } from "./icons";

export function Toast() {
  const shown = toast.value;
  return (
    <div class="toasts" aria-live="polite">
      {shown && (
        <div
          class={`toast card ${shown.kind}`}
          role={shown.kind === "problem" ? "alert" : undefined}
        >
          <p>{shown.text}</p>
          {shown.kind === "problem" && (
            <Button label="Dismiss" icon={CLOSE} bare onClick={hideToast} />
          )}
        </div>
      )}
    </div>
  );
}

export type Option = Remedy["option"];
type Apply = (option: Option, value: string) => void;

interface NoteProps {
  text: string;
  /** The remedies for all notes. Only this note's are shown. */
  remedies?: Remedy[];
  /** The options that can be set from here. */
  offers: readonly Option[];
  apply: Apply;
}

const FACTOR = { type: "number", min: 1e-9, step: "any" } as const;
const FIELDS: Partial<Record<Option, JSX.IntrinsicElements["input"]>> = {
  scale: { ...FACTOR, placeholder: "0.01" },
  speed: { ...FACTOR, placeholder: "2" },
  cell: { type: "number", min: 16, max: 2040, placeholder: "512" },
  day: { type: "date" },
};

/** A note or an error, with controls that do what it would advise. */
export function Note({ text, remedies = [], offers, apply }: NoteProps) {
  const own = remedies.filter(({ note, option }) => note === text && offers.includes(option));
  return (
    <div class="note">
      <p>{text}</p>
      {own.length > 0 && (
        <div class="note-remedies">
          {own.map((remedy) => (
            <Control key={remedy.label} {...remedy} apply={apply} />
          ))}
        </div>
      )}
    </div>
  );
}

function Control({ option, label, value, apply }: Remedy & { apply: Apply }) {
  const field = FIELDS[option];
  if (value === null && option === "timezone") {
    return <TimeZone label={label} onChange={(zone) => apply(option, zone)} />;
  }
  if (value !== null || !field) {
    return <Button label={label} look="plain" onClick={() => apply(option, value ?? "")} />;
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        apply(option, `${new FormData(event.currentTarget).get(option)}`);
      }}
    >
      <label>
        {label} <input {...field} name={option} required />
      </label>
      <button type="submit" class="button plain">
        Apply
      </button>
    </form>
  );
}

interface TimeZoneProps {
  label: string;
  value?: string;
  onChange: (zone: string) => void;
}

/** A list of time zones, with this machine's first. */
export function TimeZone({ label, value = "", onChange }: TimeZoneProps) {
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = new Set([value, here, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  return (
    <select aria-label={label} value={value} onChange={(e) => onChange(e.currentTarget.value)}>
      {[...zones].map((zone) => (
        <option key={zone} value={zone}>
          {zone.replaceAll("_", " ") || `${label}…`}
        </option>
      ))}
    </select>
  );
}
