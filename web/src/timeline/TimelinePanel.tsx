import { percent } from "../lib/format";
import type { ClipState, EditClip, LayerState } from "../net/protocol";
import { change } from "../state/edits";
import { removeSelection, select, selection } from "../state/selection";
import { recording } from "../state/store";
import { Checkbox, Field, Panel, Slider } from "../ui/controls";
import { Weight } from "./Layers";

const close = () => select(null);

function ClipPanel({ owner, saved }: { owner: LayerState; saved: ClipState }) {
  const edit = (changes: Partial<EditClip>): EditClip => ({
    op: "edit_clip",
    clip: saved.id,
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
      <Checkbox
        label="Stand until it is over"
        look="row tick-box"
        tip="The animal stops where this clip starts, and goes on when it has played"
        value={saved.stands}
        onChange={(stands) => change(edit({ stands }))}
      />
    </Panel>
  );
}

function LayerPanel({ saved }: { saved: LayerState }) {
  const rename = (text: string) =>
    text.trim() ? change({ op: "edit_layer", layer: saved.id, name: text.trim() }) : undefined;
  return (
    <Panel title={saved.name} onClose={close} onDelete={removeSelection}>
      <Field
        label="Name"
        look="field"
        box={{ type: "text", maxLength: 200 }}
        value={saved.name}
        onCommit={rename}
      />
      <Weight label="Weight" layer={saved.id} value={saved.weight} />
    </Panel>
  );
}

export function TimelinePanel() {
  const chosen = selection.value;
  if (!chosen || !("layer" in chosen) || recording.value) return null;
  if (chosen.kind === "layer") return <LayerPanel key={chosen.layer.id} saved={chosen.layer} />;
  return <ClipPanel key={chosen.clip.id} owner={chosen.layer} saved={chosen.clip} />;
}
