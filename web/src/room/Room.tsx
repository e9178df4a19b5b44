import { select } from "../core/selection";
import { state } from "../core/store";
import { Button } from "../ui/controls";
import { PLATFORM, POST, RAMP } from "./icons";
import { addBlock, addPost } from "./placing";
import { type Prop, selectedProp, selectionOf } from "./props";
import "./room.css";

export { RoomHandles } from "./Handles";
export { RoomPanel } from "./Panel";

export function RoomBar() {
  const take = state.value;
  const ids: Prop["id"][] = take ? [...take.block_ids] : [];
  if (take?.post) ids.push("post");
  // The way to select by keyboard, and to reach what is hidden.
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
