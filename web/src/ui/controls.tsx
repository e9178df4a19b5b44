import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Edit } from "../net/protocol";
import { draft } from "../state/draft";
import { offerCommit } from "../state/edits";
import { BIN, CLOSE, Icon } from "./icons";

interface ButtonProps {
  label: string;
  onClick: () => void;
  icon?: string;
  /** Show the icon alone; the label is still its name and its tooltip. */
  bare?: boolean;
  look?: "plain" | "primary";
  pressed?: boolean;
  disabled?: boolean;
  /** A tooltip that says more than the label. */
  tip?: string;
}

export function Button({ label, onClick, icon, bare, look, pressed, disabled, tip }: ButtonProps) {
  return (
    <button
      type="button"
      class={`button ${look ?? ""} ${bare ? "bare" : ""}`}
      aria-label={label}
      aria-pressed={pressed}
      title={tip ?? (bare ? label : undefined)}
      disabled={disabled}
      onClick={onClick}
    >
      {icon && <Icon path={icon} />}
      {!bare && <span>{label}</span>}
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T | null;
  options: ReadonlyArray<readonly [value: T, label: string, tip?: string]>;
  onChange: (value: T) => void;
}

/** A row of buttons, of which at most one is down. */
export function Choice<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, name, tip]) => (
        <Button
          key={name}
          label={name}
          tip={tip}
          pressed={option === value}
          onClick={() => onChange(option)}
        />
      ))}
    </fieldset>
  );
}

/** A Choice under its label. */
export function ChoiceField<T>(props: ChoiceProps<T>) {
  return (
    <div class="field">
      <span aria-hidden="true">{props.label}</span>
      <Choice {...props} />
    </div>
  );
}

interface CheckboxProps {
  label: string;
  value: boolean;
  onChange: (value: boolean) => void;
  /** CSS classes. */
  look?: string;
  tip?: string;
}

export function Checkbox({ label, value, onChange, look, tip }: CheckboxProps) {
  return (
    <label class={look} title={tip}>
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      {label}
    </label>
  );
}

interface SliderProps {
  label: string;
  value: number;
  min: number;
  max: number;
  step: number;
  /** The edit that sets it to a value. One drag undoes as one. */
  edit: (value: number) => Edit;
  show?: (value: number) => string;
}

const slid = draft<number>();

export function Slider({ label, value, min, max, step, edit, show }: SliderProps) {
  const input = useRef<HTMLInputElement>(null);
  const shown = slid.of(input) ?? value;
  return (
    <label class="slider">
      <span>
        {label}
        <span class="soft" aria-hidden="true">
          {show?.(shown)}
        </span>
      </span>
      <input
        ref={input}
        type="range"
        aria-valuetext={show?.(shown)}
        {...{ min, max, step }}
        value={shown}
        onInput={({ currentTarget }) => {
          slid.move(input, currentTarget.valueAsNumber, edit(currentTarget.valueAsNumber));
          if (slid.of(input) === null) currentTarget.valueAsNumber = value; // it was dropped
        }}
      />
    </label>
  );
}

/** A bar that fills from 0 to 1. With no `share`, it shows only that work is going on. */
export function ProgressBar({ label, share }: { label: string; share?: number | null }) {
  const isKnown = typeof share === "number";
  // The key gives a new bar, since one that has had a value cannot lose it.
  return (
    <progress
      key={isKnown}
      class="progress"
      aria-label={label}
      {...(isKnown && { value: share })}
    />
  );
}

interface PanelProps {
  title: string;
  onClose: () => void;
  onDelete?: () => void;
  children: ComponentChildren;
}

/** The card that shows the settings of whatever is selected. */
export function Panel({ title, onClose, onDelete, children }: PanelProps) {
  return (
    <section class="panel card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <Button label="Close" icon={CLOSE} bare onClick={onClose} />
      </header>
      {children}
      {onDelete && <Button label="Delete" icon={BIN} look="plain" onClick={onDelete} />}
    </section>
  );
}

interface FieldProps {
  label: string;
  /** CSS classes. */
  look: string;
  tip?: string;
  unit?: string;
  box: { type: "text"; maxLength: number } | { type: "number"; min: number; step: number };
  value: string;
  onCommit: (text: string) => Promise<unknown> | undefined;
}

/**
 * A text or number box whose typing is one edit. It commits on Enter, on blur, on releasing a
 * number's arrow key, or on saving. Escape cancels it.
 */
export function Field({ label, look, tip, unit, value, onCommit, box }: FieldProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const unsent = useRef<string | null>(null);
  const isStepping = useRef(false);
  const commit = useRef(async () => {});
  commit.current = async () => {
    const text = unsent.current;
    unsent.current = null;
    if (text === null) return;
    if (text !== value) await onCommit(text);
    setTyped((now) => (now === text ? null : now));
  };
  useLayoutEffect(() => {
    const withdraw = offerCommit(() => commit.current());
    return () => {
      withdraw();
      commit.current(); // an unmounted input fires no blur
    };
  }, []);

  function onKeyDown(event: KeyboardEvent): void {
    isStepping.current = box.type === "number" && /^Arrow(Up|Down)$/.test(event.key);
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    if (event.key === "Enter") commit.current();
    else {
      unsent.current = null;
      setTyped(null);
    }
    if (event.key === "Escape" || box.type === "text") (event.currentTarget as HTMLElement).blur();
  }

  return (
    <label class={look} title={tip}>
      <span>{label}</span>
      <input
        {...box}
        onKeyDown={onKeyDown}
        value={typed ?? value}
        data-committed={typed === null}
        onInput={({ currentTarget }) => {
          unsent.current = currentTarget.value;
          setTyped(currentTarget.value);
        }}
        onChange={() => isStepping.current || commit.current()}
        onKeyUp={() => {
          if (isStepping.current) commit.current();
          isStepping.current = false;
        }}
        onBlur={() => commit.current()}
      />
      {unit}
    </label>
  );
}
