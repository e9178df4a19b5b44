import { capitalise } from "../../lib/format";
import { DEGREE, wrapAngle } from "../../lib/math";
import type { PostSpec } from "../../net/protocol";
import { removeSelection, select } from "../../state/selection";
import { state } from "../../state/store";
import { Button, Panel, Slider } from "../../ui/controls";
import { PLATFORM, POST, RAMP } from "../../ui/icons";
import { addBlock, addPost } from "./placement";
import {
  type Block,
  editOf,
  HALF_STEP,
  heightOf,
  hip,
  LOWEST,
  lifted,
  nameOf,
  neighbours,
  POST_HEIGHTS,
  type Post,
  type Prop,
  pulled,
  SMALLEST,
  selectedProp,
  selectionOf,
  turned,
} from "./props";
import { edgeOf, isRamp, lowSide, withHeight } from "./shapes";
import { snappedHeight } from "./snap";

/** A round number of metres that is a small step for this animal. */
const grain = () => 10 ** Math.floor(Math.log10(hip() / 8));

interface SizeProps {
  label: string;
  value: number;
  range: readonly [least: number, most: number];
  make: (metres: number) => Prop;
}

function Size({ label, value, range: [least, most], make }: SizeProps) {
  const step = grain();
  const decimals = Math.max(Math.round(-Math.log10(step)), 0);
  return (
    <Slider
      {...{ label, value, step }}
      min={Number((Math.ceil(least / step) * step).toFixed(decimals))}
      max={most}
      show={(metres) => `${metres.toFixed(decimals)} m`}
      edit={(metres) => editOf(make(metres))}
    />
  );
}

const hips = (least: number, most: number) => [least * hip(), most * hip()] as const;

function BlockSizes({ block }: { block: Block }) {
  const { id, spec } = block;
  const reach = HALF_STEP * grain();
  const low = lowSide(spec);
  const lowered = (metres: number) => {
    const most = Math.max(heightOf(block) - LOWEST * hip(), 0);
    const height = Math.min(snappedHeight(metres, neighbours(block), reach), most);
    return { id, spec: withHeight(spec, low, height) };
  };
  return (
    <>
      {/* A ramp grows at its low end, so that its top stays joined. */}
      <Size
        label="Length"
        value={spec.length}
        range={hips(SMALLEST, 20)}
        make={(length) =>
          isRamp(spec) ? pulled(block, low, length, 0) : { id, spec: { ...spec, length } }
        }
      />
      <Size
        label="Width"
        value={spec.width}
        range={hips(SMALLEST, 20)}
        make={(width) => ({ id, spec: { ...spec, width } })}
      />
      <Size
        label={isRamp(spec) ? "High end" : "Height"}
        value={heightOf(block)}
        range={hips(LOWEST, 5)}
        make={(metres) => lifted(block, metres, reach)}
      />
      {isRamp(spec) && (
        <Size label="Low end" value={edgeOf(spec, low).height} range={hips(0, 5)} make={lowered} />
      )}
    </>
  );
}

function PostSizes({ post }: { post: Post }) {
  const { height, arm, string } = post.spec;
  const changed = (changes: Partial<PostSpec>) => ({ ...post, spec: { ...post.spec, ...changes } });
  return (
    <>
      <Size
        label="Height"
        value={height}
        range={hips(...POST_HEIGHTS)}
        make={(metres) => lifted(post, metres, 0)}
      />
      <Size
        label="Arm"
        value={arm}
        range={[0.25 * height, 1.5 * height]}
        make={(metres) => changed({ arm: metres })}
      />
      <Size
        label="String"
        value={string}
        range={[0.16 * height, 0.89 * height]}
        make={(metres) => changed({ string: metres })}
      />
    </>
  );
}

export function RoomPanel() {
  const prop = selectedProp();
  if (!prop) return null;
  return (
    <Panel
      key={prop.id}
      title={capitalise(nameOf(prop))}
      onClose={() => select(null)}
      onDelete={removeSelection}
    >
      {prop.id === "post" ? <PostSizes post={prop} /> : <BlockSizes block={prop} />}
      <Slider
        label="Turn"
        value={Math.round(wrapAngle(prop.spec.heading) / DEGREE)}
        min={-180}
        max={180}
        step={5}
        show={(degrees) => `${degrees}°`}
        edit={(degrees) => editOf(turned(prop, degrees * DEGREE, 0))}
      />
    </Panel>
  );
}

export function RoomBar() {
  const take = state.value;
  const ids: Prop["id"][] = take ? [...take.block_ids] : [];
  if (take?.post) ids.push("post");
  // Selecting the next prop lets a keyboard select, and reaches props that are hidden.
  const next = () => {
    const now = ids.indexOf(selectedProp()?.id ?? -1);
    select(selectionOf(ids[(now + 1) % ids.length]));
  };
  return (
    <section class="bar card room-bar" aria-label="Room">
      <span class="soft">{ids.length ? "Drag anything to move it" : "The room is empty"}</span>
      <div class="row">
        <Button label="Add ramp" icon={RAMP} look="plain" onClick={() => addBlock("ramp")} />
        <Button
          label="Add platform"
          icon={PLATFORM}
          look="plain"
          onClick={() => addBlock("platform")}
        />
        {!take?.post && <Button label="Add post" icon={POST} look="plain" onClick={addPost} />}
        {ids.length > 0 && <Button label="Select next" onClick={next} />}
      </div>
    </section>
  );
}
