import { useEffect, useState } from "preact/hooks";
import { Icon } from "../ui/icons";
import { openPicked } from "./filing";
import { UPLOAD } from "./icons";
import { dropped } from "./picking";

/** Opens what is dropped anywhere on the window. */
export function DropZone() {
  // Entering a child comes before leaving its parent, so the two are counted.
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const listen = (
      type: "dragenter" | "dragleave" | "dragover" | "drop",
      react?: (held: DataTransfer) => void,
    ) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          react?.(event.dataTransfer);
        },
        { signal: listening.signal },
      );
    listen("dragenter", () => setDepth((was) => was + 1));
    listen("dragleave", () => setDepth((was) => Math.max(was - 1, 0)));
    listen("dragover");
    listen("drop", async (held) => {
      setDepth(0);
      const picked = await dropped(held);
      if (picked) openPicked(picked);
    });
    return () => listening.abort();
  }, []);
  if (!depth) return null;
  return (
    <div class="files-drop">
      <Icon path={UPLOAD} size={44} />
      Drop a rigged animal, a take or a curve
    </div>
  );
}
