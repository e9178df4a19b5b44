import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Gesture, gesture } from "../core/editing";
import type { Edit } from "../protocol";
import "./controls.css";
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
  /** Its classes. */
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

export function Slider({ label, value, min, max, step, edit, show }: SliderProps) {
  const [held, setHeld] = useState<number | null>(null);
  const drag = useRef<Gesture | null>(null);
  const shown = held ?? value;
  const release = async () => {
    const ending = drag.current;
    drag.current = null;
    await ending?.end();
    if (!drag.current) setHeld(null);
  };
  return (
    <label class="slider">
      <span>
        {label}
        <span class="soft" aria-hidden="true">
          {show?.(shown)}
        </span>
      </span>
      <input
        type="range"
        aria-valuetext={show?.(shown)}
        {...{ min, max, step }}
        value={shown}
        onInput={(event) => {
          drag.current ??= gesture();
          setHeld(event.currentTarget.valueAsNumber);
          drag.current.move(edit(event.currentTarget.valueAsNumber));
        }}
        onChange={release}
        onPointerUp={release}
      />
    </label>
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

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** Modal for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => element.current?.showModal(), []);
  return (
    <dialog ref={element} class="dialog card" aria-label={title} onClose={onClose}>
      <header>
        <h2>{title}</h2>
        <Button label="Close" icon={CLOSE} bare onClick={() => element.current?.close()} />
      </header>
      {children}
    </dialog>
  );
}
