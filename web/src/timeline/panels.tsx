import { useState } from "preact/hooks";
import { change } from "../core/editing";
import { percent } from "../core/numbers";
import { removeSelection } from "../core/removing";
import { recording, select, selection, state } from "../core/store";
import type { EditClip, LayerState } from "../protocol";
import { Checkbox, Panel, Slider } from "../ui/controls";
import { Weight } from "./Layers";

const close = () => select(null);

function ClipPanel({ owner, layer, clip }: { owner: LayerState; layer: number; clip: number }) {
  const saved = owner.clips[clip];
  const edit = (changes: Partial<EditClip>): EditClip => ({
    op: "edit_clip",
    layer,
    clip,
    ...changes,
  });
  return (
    <Panel title={`${owner.name} clip`} onClose={close} onDelete={removeSelection}>
      <Slider
        label="Strength"
        value={saved.gain}
        min={0}
        max={3}
        step={0.05}
        show={percent}
        edit={(gain) => edit({ gain })}
      />
      <Slider
        label="Smoothing"
        value={saved.smoothing}
        min={0}
        max={0.5}
        step={0.01}
        show={(seconds) => (seconds ? `${seconds.toFixed(2)} s` : "None")}
        edit={(smoothing) => edit({ smoothing })}
      />
      {/* In doublings, so that the speed it was acted at is in the middle. */}
      <Slider
        label="Speed"
        value={Math.log2(saved.speed)}
        min={-2}
        max={2}
        step={0.1}
        show={(doublings) => `${Number((2 ** doublings).toFixed(2))}×`}
        edit={(doublings) => edit({ speed: 2 ** doublings })}
      />
      <Slider
        label="Repeats"
        value={saved.loops}
        min={1}
        max={20}
        step={1}
        show={(loops) => (loops === 1 ? "Once" : `${Number(loops.toFixed(1))} times`)}
        edit={(loops) => edit({ loops })}
      />
      <Checkbox
        label="Hold the last pose"
        look="row tick-box"
        value={saved.hold}
        onChange={(hold) => change(edit({ hold }))}
      />
    </Panel>
  );
}

function LayerPanel({ saved, layer }: { saved: LayerState; layer: number }) {
  const [typed, setTyped] = useState<string | null>(null);
  async function rename(text: string): Promise<void> {
    const name = text.trim();
    if (name && name !== saved.name) await change({ op: "edit_layer", layer, name });
    setTyped(null);
  }
  function finish(event: KeyboardEvent): void {
    const input = event.currentTarget as HTMLInputElement;
    if (event.key === "Escape") input.value = saved.name;
    if (event.key === "Escape" || (event.key === "Enter" && !event.isComposing)) input.blur();
  }
  return (
    <Panel title={saved.name} onClose={close} onDelete={removeSelection}>
      <label class="field">
        Name
        <input
          type="text"
          maxLength={200}
          value={typed ?? saved.name}
          onInput={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={finish}
          onBlur={(event) => rename(event.currentTarget.value)}
        />
      </label>
      <Weight label="Weight" layer={layer} value={saved.weight} />
    </Panel>
  );
}

export function TimelinePanel() {
  const chosen = selection.value;
  if (!chosen || !("layer" in chosen) || !state.value || recording.value) return null;
  const { layer } = chosen;
  const saved = state.value.layers[layer];
  if (chosen.kind === "layer") return <LayerPanel key={layer} {...{ saved, layer }} />;
  return (
    <ClipPanel key={`${layer} ${chosen.clip}`} owner={saved} layer={layer} clip={chosen.clip} />
  );
}
