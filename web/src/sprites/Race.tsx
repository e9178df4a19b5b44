import { signal } from "@preact/signals";
import { type Picked, request, uploadRequest } from "../net/http";
import type { RaceNote, RaceOrder, RaceOutcome } from "../net/protocol";
import { Button, ProgressBar } from "../ui/controls";
import { Dialog, DropArea } from "../ui/Dialog";
import { pick } from "../ui/filePicker";
import { CLOSE, FLAG, OPEN, UPLOAD } from "../ui/icons";
import { Note, type Option, TimeZone } from "../ui/messages";
import { route } from "./store";

/** One person's file, or their folder of files. */
interface Competitor {
  name: string;
  files: File[];
  isFolder: boolean;
  zone?: string;
}

const OFFERS: readonly Option[] = ["date-order", "timezone", "day"];
const competitors = signal<Competitor[]>([]);
const order = signal<RaceOrder>({});
const outcome = signal<RaceOutcome | null>(null);
const working = signal(false);
let turn = 0;

const alone = (file: File): Competitor => ({ name: file.name, files: [file], isFolder: false });

export function addCompetitors({ name, isFolder, files }: Picked): void {
  const added: Competitor[] = [];
  for (const [place, file] of files) {
    const folder = isFolder ? name : place.includes("/") && place.split("/")[0];
    const held = added.find((each) => each.isFolder && each.name === folder);
    if (held) held.files.push(file);
    else added.push(folder ? { name: folder, files: [file], isFolder: true } : alone(file));
  }
  enter([...competitors.value, ...added]);
}

function enter(next: Competitor[]): void {
  const names = new Set<string>();
  competitors.value = next.map((each) => {
    let name = each.name;
    for (let n = 2; names.has(name); n++) name = each.name.replace(/(\.[^.]*)?$/, ` ${n}$1`);
    names.add(name);
    return { ...each, name };
  });
  if (next.length) return void run();
  turn += 1;
  [order.value, outcome.value, working.value] = [{}, null, false];
}

/** Runs the race. With no competitors, it uses the sample day. */
async function run(): Promise<void> {
  const own = ++turn;
  working.value = true;
  // Numbered folders keep the competitors in order, and a folder's files of one name apart.
  const files = competitors.value.flatMap(({ name, files, isFolder }, n) =>
    files.map((file, m): [string, File] => {
      const top = `${100 + n}/${name}`;
      return [isFolder ? `${top}/${m}/${file.name}` : top, file];
    }),
  );
  const timezones = competitors.value.map(({ zone }) => zone || null);
  const query = { order: JSON.stringify({ ...order.value, timezones }) };
  const [url, init] = files.length
    ? uploadRequest("/api/sprites/race", { name: "Steps", files }, query)
    : [route("race", query), { method: "POST" }];
  let result: RaceOutcome = {};
  const response = await request(url, init, (text) => {
    result = { trouble: { text, competitor: null, remedies: [] } };
  });
  if (response) result = await response.json();
  if (own === turn) [outcome.value, working.value] = [result, false];
}

function set(option: Option, value: string, competitor: number | null): void {
  if (option === "timezone") {
    const zoned = (each: Competitor, n: number) =>
      n === competitor ? { ...each, zone: value } : each;
    competitors.value = competitors.value.map(zoned);
  } else {
    order.value = { ...order.value, [option.replace("-", "_")]: value || null };
  }
  run();
}

export function Race({ close }: { close: () => void }) {
  const isEmpty = !competitors.value.length;
  return (
    <Dialog title="Race" onClose={close}>
      <DropArea icon={outcome.value ? undefined : FLAG}>
        <strong>
          {isEmpty ? "Drop a step file or folder for each competitor" : "Drop another to add it"}
        </strong>
        {!outcome.value && (
          <p class="soft">
            A CSV of times and steps, an Apple Health export or Fitbit’s files. You get a page that
            plays their day side by side.
          </p>
        )}
        <div class="row">
          <Button
            label="Choose files"
            icon={UPLOAD}
            look={outcome.value ? "plain" : "primary"}
            onClick={() => pick("several", "", addCompetitors)}
          />
          <Button
            label="Choose a folder"
            icon={OPEN}
            look="plain"
            onClick={() => pick("folder", "", addCompetitors)}
          />
        </div>
        {isEmpty && <Button label="Use the sample day" onClick={run} />}
      </DropArea>
      {!isEmpty && <Roster />}
      {working.value ? (
        <ProgressBar label="Working" />
      ) : (
        outcome.value && <Result {...outcome.value} />
      )}
    </Dialog>
  );
}

function Roster() {
  const all = competitors.value;
  return (
    <ul class="sprites-roster" aria-label="Competitors">
      {all.map((each, n) => (
        <li key={each.name}>
          <bdi>{each.name}</bdi>
          {each.zone && (
            <TimeZone
              label="Time zone"
              value={each.zone}
              onChange={(zone) => set("timezone", zone, n)}
            />
          )}
          <Button
            label={`Remove ${each.name}`}
            icon={CLOSE}
            bare
            onClick={() => enter(all.filter((other) => other !== each))}
          />
        </li>
      ))}
    </ul>
  );
}

function RaceNoteView({ text, competitor, remedies }: RaceNote) {
  const apply = (option: Option, value: string) => set(option, value, competitor);
  return <Note {...{ text, remedies, apply }} offers={OFFERS} />;
}

function Result({ standings = [], days = [], synthetic, notes = [], trouble }: RaceOutcome) {
  if (trouble) {
    const at = competitors.value[trouble.competitor ?? -1];
    const split = () =>
      enter(competitors.value.flatMap((each) => (each === at ? at.files.map(alone) : [each])));
    return (
      <div class="sprites-problem" role="alert">
        <RaceNoteView {...trouble} />
        {at?.files.length > 1 && !trouble.remedies.length && (
          <Button label="Race each of its files" look="plain" onClick={split} />
        )}
      </div>
    );
  }
  const dates = new Set(days.filter((day) => day));
  return (
    <section class="sprites-standings" aria-label="Result">
      <ol>
        {standings.map(([name, steps], n) => (
          <li key={name}>
            <bdi>{name}</bdi>{" "}
            <span class="soft">
              {steps.toLocaleString("en")} steps{spoken(days[n])}
            </span>
          </li>
        ))}
      </ol>
      {dates.size > 0 && (
        <label>
          Race another day{" "}
          <input
            type="date"
            value={dates.size === 1 ? `${[...dates][0]}` : ""}
            onChange={({ currentTarget: { value } }) => value >= "1970" && set("day", value, null)}
          />
        </label>
      )}
      <div class="soft sprites-notes">
        {synthetic && <p>These steps are synthetic.</p>}
        {notes.map((note) => (
          <RaceNoteView key={note} {...note} />
        ))}
      </div>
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

function spoken(day: string | null): string {
  const style = { dateStyle: "long", timeZone: "UTC" } as const;
  return day ? ` on ${new Date(day).toLocaleDateString("en-GB", style)}` : "";
}
