import { link } from "../core/connection";
import { dismiss, toast } from "../core/toasts";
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
export function Curtain() {
  if (link.value === "ready") return null;
  const [title, detail] = WAITS[link.value];
  return (
    <div class={`curtain ${link.value}`} role="status">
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
            <Button label="Dismiss" icon={CLOSE} bare onClick={dismiss} />
          )}
        </div>
      )}
    </div>
  );
}
