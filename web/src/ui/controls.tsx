import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { draft } from "../core/draft";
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
