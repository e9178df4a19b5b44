import { connection } from "../core/connection";
import { hideToast, toast } from "../core/toasts";
import { Button } from "../ui/controls";
import { CLOSE } from "../ui/icons";
import logo from "../ui/logo.svg?inline";

const WAITS = {
  starting: ["Waking up…", ""],
  compiling: ["Waking up…", "The first start takes up to half a minute. Later ones are quick."],
  lost: [
    "The studio has stopped answering",
    "Your work is kept. If the studio was closed, start it again and use its new link: it will offer your take back.",
  ],
};

/** Covers the studio while there is no server to work with. */
export function ConnectionOverlay() {
  if (connection.value === "ready") return null;
  const [title, detail] = WAITS[connection.value];
  return (
    <div class={`connection-overlay ${connection.value}`} role="status">
      <div class="card">
        <img src={logo} alt="" width={56} height={56} />
        <h2>{title}</h2>
        <p class="soft">{detail}</p>
      </div>
    </div>
  );
}

export function Toast() {
  const shown = toast.value;
  return (
    <div class="toasts" aria-live="polite">
      {shown && (
        <div
          class={`toast card ${shown.kind}`}
          role={shown.kind === "problem" ? "alert" : undefined}
        >
          <p>{shown.text}</p>
          {shown.kind === "problem" && (
            <Button label="Dismiss" icon={CLOSE} bare onClick={hideToast} />
          )}
        </div>
      )}
    </div>
  );
}
