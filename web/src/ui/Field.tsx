import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { offerCommit } from "../core/editing";

interface FieldProps {
  label: string;
  /** Its classes. */
  look: string;
  tip?: string;
  unit?: string;
  box: { type: "text"; maxLength: number } | { type: "number"; min: number; step: number };
  value: string;
  onCommit: (text: string) => Promise<unknown> | undefined;
}

/**
 * A box whose typing is one edit. That is made by Enter, by leaving the box, by letting go of a
 * number's arrows or by saving. Escape drops it.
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
      commit.current(); // a box that is taken away gets no blur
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
