import { busyWith, refused, refusedFiles, rigging } from "../../files/animalModel";
import { canBeGround, loadGroundFiles } from "../../files/groundModel";
import { Button, ProgressBar } from "../../ui/controls";
import { CLOSE } from "../../ui/icons";

/** How far a change to the animal has got. `look` is CSS classes. */
export function Progress({ look = "" }: { look?: string }) {
  const now = rigging.value;
  return (
    <div class={`animal-progress ${look}`}>
      <p role="status">{now ? `${now.step}…` : busyWith.value}</p>
      <ProgressBar label="Progress" share={now?.share} />
    </div>
  );
}

/** Why the last change to the animal was refused. */
export function Refusal() {
  const files = refusedFiles.value;
  return (
    <div class="card animal-notes refusal">
      <div>
        <p role="alert">
          {refused.value} <span class="soft">Nothing was changed.</span>
        </p>
        {files && canBeGround(files.picked) && (
          <Button
            label="Use it as the ground"
            look="plain"
            onClick={() => loadGroundFiles(files.picked, files.model)}
          />
        )}
      </div>
      <Button label="Dismiss" icon={CLOSE} bare onClick={() => (refused.value = null)} />
    </div>
  );
}
