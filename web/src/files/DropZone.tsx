import { useEffect, useState } from "preact/hooks";
import { tell } from "../core/toasts";
import { Icon } from "../ui/icons";
import { openFile } from "./filing";
import { UPLOAD } from "./icons";

/** Opens a file that is dropped anywhere on the window. */
export function DropZone() {
  // Entering a child comes before leaving its parent, so the two are counted.
  const [depth, setDepth] = useState(0);
  useEffect(() => {
    const listening = new AbortController();
    const listen = (
      type: "dragenter" | "dragleave" | "dragover" | "drop",
      react?: (files: FileList) => void,
    ) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          react?.(event.dataTransfer.files);
        },
        { signal: listening.signal },
      );
    listen("dragenter", () => setDepth((was) => was + 1));
    listen("dragleave", () => setDepth((was) => Math.max(was - 1, 0)));
    listen("dragover");
    listen("drop", (files) => {
      setDepth(0);
      if (files.length > 1) tell("The studio holds one take. Drop one file at a time.", "problem");
      else if (files[0]) openFile(files[0]);
    });
    return () => listening.abort();
  }, []);
  if (!depth) return null;
  return (
    <div class="files-drop">
      <Icon path={UPLOAD} size={44} />
      Drop a take or a curve to open it
    </div>
  );
}
