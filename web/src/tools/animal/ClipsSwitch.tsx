import { ANIMAL_FILES, borrowClips, switchClips } from "../../files/animalModel";
import type { Animal } from "../../net/protocol";
import { Button, Checkbox } from "../../ui/controls";
import { pick } from "../../ui/filePicker";

/** Whether the animal moves by an artist's animations: its model's own, or those in another file. */
export function ClipsSwitch({ rig }: { rig: Animal }) {
  const { own, file, in_use } = rig.animations;
  const count = own === 1 ? "animation" : `${own} animations`;
  return (
    <div class="animal-clips">
      {own || file ? (
        <Checkbox
          label={file ? `Use the animations of ${file}` : `Use its ${count}`}
          look="row"
          tip="Walks and runs become its gaits. The others become actions, under More…"
          value={in_use}
          onChange={(value) => switchClips(value ? "own" : "none")}
        />
      ) : (
        <span class="soft">Borrow animations</span>
      )}
      <Button
        label={own || file ? "Other…" : "From a file…"}
        look="plain"
        tip="Use the animations of another animal, or a file of animations made for this one"
        onClick={() => pick("several", ANIMAL_FILES, borrowClips)}
      />
    </div>
  );
}
