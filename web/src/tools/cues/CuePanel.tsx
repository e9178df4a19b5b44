import { capitalise, formatMoment, formatTime, parseTime } from "../../lib/format";
import { showToast } from "../../lib/toasts";
import type { Edit, EditLook, LookState, MarkState, State } from "../../net/protocol";
import { blockName, isAiming, isOutOfReach } from "../../state/cues";
import { change } from "../../state/edits";
import { pause } from "../../state/playback";
import { removeSelection, select, selection } from "../../state/selection";
import { animal, MAX_DURATION, mode, recording, state } from "../../state/store";
import { Button, ChoiceField, Field, Panel, Slider } from "../../ui/controls";
import { CENTRE } from "../../ui/icons";
import { heightAt } from "../../viewport/terrain";

const HIGHEST = 8; // hip heights above the ground, at the top of a point's slider
const panelActions = { onClose: () => select(null), onDelete: removeSelection };

/** The settings of the selected mark or look. */
export function CuePanel() {
  const [chosen, take] = [selection.value, state.value];
  if (!take || recording.value) return null;
  if (chosen?.kind === "mark") return <MarkSettings key={chosen.mark.id} own={chosen.mark} />;
  if (chosen?.kind !== "look") return null;
  return <LookSettings key={chosen.look.id} own={chosen.look} take={take} />;
}

/** A time of the take, written as the timeline shows it. */
function TimeField(props: { label: string; value: number; edit: (seconds: number) => Edit }) {
  function commit(text: string) {
    const seconds = parseTime(text);
    if (seconds !== null && seconds <= MAX_DURATION) return change(props.edit(seconds));
    showToast("Type a time within an hour, such as 4.5 or 1:07.25.", "problem");
    return undefined;
  }
  return (
    <Field
      label={props.label}
      look="time-field"
      tip="The time on the timeline. Type seconds, or minutes:seconds"
      box={{ type: "text", maxLength: 12 }}
      value={formatTime(props.value, 2)}
      onCommit={commit}
    />
  );
}

function MarkSettings({ own }: { own: MarkState }) {
  const edit = (due: number): Edit => ({ op: "edit_mark", mark: own.id, due });
  const isLate = own.time > own.due;
  const nearest = (isLate ? Math.ceil : Math.floor)(100 * own.time) / 100;
  return (
    <Panel title="Mark" {...panelActions}>
      <TimeField label="Be here at" value={own.due} edit={edit} />
      {isOutOfReach(own) ? (
        <div class="cue-trouble" role="status">
          <p>
            <b>Out of reach.</b> The {isLate ? "earliest" : "latest"} that the animal can be here is{" "}
            {formatMoment(nearest)}.
          </p>
          <Button
            label={`Use ${formatMoment(nearest)}`}
            look="primary"
            onClick={() => change(edit(nearest))}
          />
        </div>
      ) : (
        <p class="soft cue-about">The animal speeds up or slows down to be here on time.</p>
      )}
    </Panel>
  );
}

function aim(): void {
  pause(); // or the camera might follow the animal while the user takes aim
  mode.value = "draw";
  isAiming.value = true;
}

function LookSettings({ own, take }: { own: LookState; take: State }) {
  const { target } = own;
  const edit = (changes: Partial<EditLook>): Edit => ({
    op: "edit_look",
    look: own.id,
    ...changes,
  });
  type Key = "bird" | "post" | "point" | number;
  const current = target?.kind === "block" ? target.block : (target?.kind ?? null);

  function choose(key: Key): void {
    if (key === "point") aim();
    else {
      isAiming.value = false;
      change(
        edit({ target: typeof key === "number" ? { kind: "block", block: key } : { kind: key } }),
      );
    }
  }

  return (
    <Panel title="Look" {...panelActions}>
      <div class="choice-grid">
        <ChoiceField<Key>
          label="Look at"
          value={isAiming.value ? "point" : current}
          options={[
            ...(take.post
              ? ([
                  ["bird", "Bird"],
                  ["post", "Post"],
                ] as const)
              : []),
            ["point", "Point", "Any point that you click in the scene"],
            ...take.block_ids.map((id) => [id, capitalise(blockName(take, id))] as const),
          ]}
          onChange={choose}
        />
      </div>
      {!own.position && (
        <p class="cue-trouble">Its target is no longer in the room. Choose another.</p>
      )}
      {target?.kind === "point" && (
        <>
          <PointHeight {...{ take, edit }} position={target.position} />
          <Button
            label="Pick another point"
            icon={CENTRE}
            look="plain"
            pressed={isAiming.value}
            onClick={aim}
          />
        </>
      )}
      <TimeField
        label="From"
        value={own.start}
        edit={(start) =>
          edit(start < own.end ? { start } : { start, end: start + own.end - own.start })
        }
      />
      <TimeField label="Until" value={own.end} edit={(end) => edit({ end })} />
    </Panel>
  );
}

interface PointProps {
  take: State;
  position: [number, number, number];
  edit: (changes: Partial<EditLook>) => Edit;
}

function PointHeight({ take, position: [x, y, z], edit }: PointProps) {
  const [ground, hip] = [heightAt(take.blocks, x, z, y + 1e-3), animal.value?.hip_height ?? 1];
  return (
    <Slider
      label="Height"
      value={(y - ground) / hip}
      min={0}
      max={HIGHEST}
      step={0.1}
      show={(value) => `${Math.round(100 * value * hip)} cm`}
      edit={(value) => edit({ target: { kind: "point", position: [x, ground + value * hip, z] } })}
    />
  );
}
