import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { dismiss, toast } from "../core/toasts";
import { EXPORT, OPEN, UPLOAD } from "../files/icons";
import { PICTURES, type Picked, pick } from "../files/picking";
import type { RaceOutcome } from "../protocol";
import { Button, Dialog } from "../ui/controls";
import { Icon } from "../ui/icons";
import { FLAG, GRID } from "./icons";
import { adopt, download, fetchFile, route, runRace } from "./store";

export const dialog = signal<"drawings" | "diagram" | "race" | null>(null);
const working = signal(false);
const raced = signal<RaceOutcome | null>(null);

dialog.subscribe((open) => open && dismiss());

function close(): void {
  dialog.value = null;
  dismiss();
}

async function attempt<T>(job: Promise<T>): Promise<T> {
  dismiss();
  working.value = true;
  const result = await job;
  working.value = false;
  return result;
}

async function race(picked?: Picked): Promise<void> {
  raced.value = null;
  raced.value = await attempt(runRace(picked));
}

export async function takeDrop(picked: Picked): Promise<void> {
  if (dialog.value === "race") race(picked);
  if (dialog.value === "drawings" && (await attempt(adopt(picked)))) close();
}

export function Dialogs() {
  if (!dialog.value) return null;
  const Open = { drawings: Drawings, diagram: Diagram, race: Race }[dialog.value];
  return <Open />;
}

/** A passing message would be behind the dialog, so it is shown inside, and stays. */
function Outcome() {
  const [problem, setProblem] = useState("");
  useEffect(() => toast.subscribe((told) => told?.kind === "problem" && setProblem(told.text)), []);
  if (working.value) return <progress aria-label="Working" />;
  return problem ? (
    <p class="sprites-problem" role="alert">
      {problem}
    </p>
  ) : null;
}

function DropArea({ icon, children }: { icon: string; children: ComponentChildren }) {
  return (
    <div class="sprites-drop">
      <Icon path={icon} size={36} />
      {children}
    </div>
  );
}

function Drawings() {
  return (
    <Dialog title="Your own drawings" onClose={close}>
      <DropArea icon={GRID}>
        <strong>Drop twelve poses here</strong>
        <p class="soft">
          Twelve numbered pictures or their folder, one grid image, or an Aseprite export with its
          picture.
        </p>
        <div class="row">
          <Button
            label="Choose files"
            icon={UPLOAD}
            look="primary"
            onClick={() => pick("several", `${PICTURES},.json,.zip`, takeDrop)}
          />
          <Button
            label="Choose a folder"
            icon={OPEN}
            look="plain"
            onClick={() => pick("folder", "", takeDrop)}
          />
        </div>
      </DropArea>
      <Outcome />
      <Button
        label="Download a blank template to draw on"
        icon={EXPORT}
        onClick={async () => download(await fetchFile("template"))}
      />
    </Dialog>
  );
}

function Diagram() {
  const [made, setMade] = useState<{ file: File; url: string } | null>(null);
  useEffect(() => {
    let url = "";
    fetchFile("diagram").then((file) => {
      if (!file) {
        dialog.value = null; // which uncovers the reason
        return;
      }
      url = URL.createObjectURL(file);
      setMade({ file, url });
    });
    return () => URL.revokeObjectURL(url);
  }, []);
  return (
    <Dialog title="Group diagram" onClose={close}>
      <div class="sprites-diagram">
        {made && <img src={made.url} alt="The twelve poses, and the coset that each cycle is" />}
      </div>
      <Button
        label="Download the diagram"
        icon={EXPORT}
        look="plain"
        disabled={!made}
        onClick={() => download(made?.file ?? null)}
      />
    </Dialog>
  );
}

function Race() {
  return (
    <Dialog title="Race" onClose={close}>
      <DropArea icon={FLAG}>
        <strong>Drop one step file for each competitor</strong>
        <p class="soft">
          A CSV of times and steps, an Apple Health export or Fitbit JSON. You get a page that plays
          their day side by side.
        </p>
        <div class="row">
          <Button
            label="Choose files"
            icon={UPLOAD}
            look={raced.value ? "plain" : "primary"}
            onClick={() => pick("several", "", takeDrop)}
          />
          <Button label="Use the sample day" look="plain" onClick={() => race()} />
        </div>
      </DropArea>
      {raced.value ? <Standings {...raced.value} /> : <Outcome />}
    </Dialog>
  );
}

function Standings({ standings, synthetic, notes }: RaceOutcome) {
  return (
    <section class="sprites-standings" aria-label="Result">
      <ol>
        {standings.map(([name, steps]) => (
          <li key={name}>
            <bdi>{name}</bdi> <span class="soft">{steps.toLocaleString("en")} steps</span>
          </li>
        ))}
      </ol>
      {[...(synthetic ? ["These steps are synthetic."] : []), ...notes].map((note) => (
        <p key={note} class="soft">
          {note}
        </p>
      ))}
      <div class="row">
        <a class="button primary" href={route("race")} target="_blank" rel="noreferrer">
          Watch the race
        </a>
        <a class="button plain" href={route("race")} download="race.html">
          Download its page
        </a>
      </div>
    </section>
  );
}
