import { useState } from "preact/hooks";
import { capitalise, percent } from "../../lib/format";
import type {
  ActionState,
  Animal,
  Edit,
  Join,
  JumpState,
  PathState,
  State,
  StyleSpec,
} from "../../net/protocol";
import { actionLabel, mainActions } from "../../state/actions";
import { change } from "../../state/edits";
import { play, playing } from "../../state/playback";
import { removeSelection, select, selection } from "../../state/selection";
import { animal, state } from "../../state/store";
import { Checkbox, Choice, Panel, Slider } from "../../ui/controls";
import { MoreActions } from "./MoreActions";
import { RISES } from "./PathPins";

const SLIDERS = ["crouch", "bounce", "stride", "energy"] as const;
const LAST = 3; // seconds that are played to show a new ending
const panelActions = { onClose: () => select(null), onDelete: removeSelection };

interface Shown<T> {
  own: T;
  rig: Animal;
}

/** The settings of the selected path, jump or action. */
export function PathPanel() {
  const [chosen, take, rig] = [selection.value, state.value, animal.value];
  if (!take || !rig) return null;
  if (chosen?.kind === "path") {
    const { path, time } = chosen;
    return <PathSettings key={path.id} own={path} {...{ take, rig, time }} />;
  }
  if (chosen?.kind === "jump") return <JumpSettings own={chosen.jump} rig={rig} />;
  if (chosen?.kind === "action") return <ActionSettings own={chosen.action} rig={rig} />;
  return null;
}

function PathSettings({ own, rig, take, time }: Shown<PathState> & { take: State; time: number }) {
  const [onwards, setOnwards] = useState(false);
  const [path, index] = [own.id, take.paths.indexOf(own)];
  const presets = Object.entries(rig.styles);
  const isOwn = (style: StyleSpec) => SLIDERS.every((name) => style[name] === own.style[name]);
  const tryOut = async (edit: Edit, from = own.start) => {
    if ((await change(edit)) && !playing.value) play(from);
  };
  const force = (gait: string | null) =>
    onwards
      ? tryOut({ op: "force_gait", path, gait, span: [time, take.duration] }, time - 1)
      : tryOut({ op: "force_gait", path, gait });

  return (
    <Panel title={take.paths.length > 1 ? `Path ${index + 1}` : "Path"} {...panelActions}>
      <Slider
        label="Speed"
        value={Math.log2(own.speed)}
        min={-2}
        max={2}
        step={0.1}
        show={(value) => percent(2 ** value)}
        edit={(value) => ({ op: "edit_path", path, speed: 2 ** value })}
      />
      <div class="field gait-field">
        Gait
        <Choice<string>
          label="Gait"
          value={own.gait}
          options={[
            ["free", "Auto", "The speed picks the gait"],
            ...rig.gaits.map(({ name }) => [name, capitalise(name)] as const),
          ]}
          onChange={(value) => force(value === "free" ? null : value)}
        />
        <Checkbox
          label="From this spot onwards"
          tip="The next gait that you choose runs from the spot on the floor to the take's end"
          look="row soft"
          value={onwards}
          onChange={setOnwards}
        />
      </div>
      <div class="field">
        Style
        <Choice
          label="Style"
          value={presets.find(([, style]) => isOwn(style))?.[0] ?? null}
          options={presets.map(([name]) => [name, capitalise(name)] as const)}
          onChange={(name) => tryOut({ op: "edit_path", path, style: rig.styles[name] })}
        />
      </div>
      {index > 0 && (
        <div class="field">
          After the last path
          <Choice<Join>
            label="After the last path"
            value={own.join}
            options={[
              ["blend", "Go on", "Cross any gap on foot, without stopping"],
              ["extend", "Attach", "Move this path to start where the last one ends"],
              ["separate", "Cut", "Stand at the end, then cut to this path"],
            ]}
            onChange={(join) => tryOut({ op: "edit_path", path, join })}
          />
        </div>
      )}
      <details>
        <summary class="soft">Fine-tune</summary>
        {SLIDERS.map((name) => (
          <Slider
            key={name}
            label={capitalise(name)}
            value={own.style[name]}
            min={-1}
            max={1}
            step={0.05}
            edit={(value) => ({ op: "edit_path", path, style: { ...own.style, [name]: value } })}
          />
        ))}
        <div class="field ends-field">
          The whole take
          <div class="row">
            <Checkbox
              label="Start moving"
              look="row tick-box"
              tip="The take opens in mid-stride, and not from a stand"
              value={take.starts_moving}
              onChange={(starts_moving) => tryOut({ op: "set_ends", starts_moving }, 0)}
            />
            <Checkbox
              label="End moving"
              look="row tick-box"
              tip="The take closes in mid-stride, and does not pull up"
              value={take.ends_moving}
              onChange={(ends_moving) =>
                tryOut({ op: "set_ends", ends_moving }, take.duration - LAST)
              }
            />
          </div>
        </div>
      </details>
    </Panel>
  );
}

function JumpSettings({ own, rig }: Shown<JumpState>) {
  return (
    <Panel title="Jump" {...panelActions}>
      <Slider
        label="Height"
        value={own.height / rig.hip_height}
        min={RISES[0]}
        max={RISES[1]}
        step={0.05}
        show={(value) => `${Math.round(100 * value * rig.hip_height)} cm`}
        edit={(value) => ({ op: "edit_jump", jump: own.id, height: value * rig.hip_height })}
      />
    </Panel>
  );
}

function ActionSettings({ own }: Shown<ActionState>) {
  const action = own.id;
  const rename = (name: string) => change({ op: "edit_action", action, name });
  const isMain = mainActions.value.includes(own.name);
  return (
    <Panel title={actionLabel(own.name)} {...panelActions}>
      <div class="choice-grid">
        <Choice
          label="Action"
          value={own.name}
          options={mainActions.value.map((name) => [name, actionLabel(name)] as const)}
          onChange={rename}
        />
      </div>
      <MoreActions value={own.name} onChange={rename} />
      <Slider
        label="Lasts"
        value={own.duration}
        min={isMain && own.name !== "pause" ? 1.5 : 0.5}
        max={Math.max(30, own.duration)}
        step={isMain ? 0.5 : 0.1}
        show={(value) => `${value.toFixed(1)} s`}
        edit={(duration) => ({ op: "edit_action", action, duration })}
      />
    </Panel>
  );
}
