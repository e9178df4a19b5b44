import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { request, serialQueue } from "../../net/http";
import type { Invitation, Lan, LanOrder } from "../../net/protocol";
import { address } from "../../net/socket";
import { Button, Checkbox } from "../../ui/controls";

const EVERY = 1000; // ms between polls

/** Null if the studio was started without --lan, and undefined until it has said. */
const lan = signal<Lan | null | undefined>(undefined);
const problem = signal("");

let way: Pick<LanOrder, "address" | "secure"> = {};
const inTurn = serialQueue();

/** Sends an order. They are queued, so that an older answer never replaces a newer one. */
function order(wish: LanOrder = {}): Promise<void> {
  way = { address: wish.address ?? way.address, secure: wish.secure ?? way.secure };
  const init = { method: "POST", body: JSON.stringify({ ...wish, ...way }) };
  return inTurn(async () => {
    const response = await request(address("/api/lan"), init, (text) => (problem.value = text));
    if (!response) return;
    lan.value = await response.json().catch(() => lan.peek());
    problem.value = "";
  });
}

/** Polls `lan`, and asks for a pairing code if nothing is paired. Returns a function to stop. */
function watchLan(): () => void {
  let isWatching = true;
  (async () => {
    await order();
    const first = lan.peek();
    if (first && !first.invitation && !first.devices.length) await order({ offer: true });
    while (isWatching && lan.peek() !== null) {
      await new Promise((wake) => setTimeout(wake, EVERY));
      await order();
    }
  })();
  return () => (isWatching = false);
}

const QUIET = 4; // QR modules of margin, which a scanner needs

export function PhoneCard() {
  useEffect(watchLan, []);
  if (problem.value) return <p role="alert">{problem.value}</p>;
  if (lan.value === undefined) return null;
  if (lan.value) return <PairedPhones {...lan.value} />;
  return (
    <>
      <p>
        Steer with your thumb, and aim the head or the tail by turning the phone. It needs no app.
      </p>
      <p class="soft">
        To get a QR code here, save your take, stop the studio, and start it again like this. In a
        checkout, put <code>uv run</code> first.
      </p>
      <code class="phone-command">purrform --lan</code>
    </>
  );
}

function PairedPhones({ addresses, invitation, devices, fingerprint }: Lan) {
  return (
    <>
      {devices.map(({ id, name, live }) => (
        <div key={id} class="phone-paired">
          <span>
            <b>{name}</b> <span class="soft">{live ? "is paired" : "is paired, but away"}</span>
          </span>
          <Button label="Unpair" look="plain" onClick={() => order({ unpair: id })} />
        </div>
      ))}
      {!addresses.length ? (
        <p>This computer is on no local network. Join the phone's Wi-Fi, or its hotspot.</p>
      ) : invitation ? (
        <Invite {...{ invitation, addresses, fingerprint }} />
      ) : (
        <div class="phone-paired">
          <span class="soft">
            {devices.length ? "Tap Record on it to begin." : "There is no code in use."}
          </span>
          <Button
            label={devices.length ? "Pair another" : "Show a code"}
            look={devices.length ? "plain" : "primary"}
            onClick={() => order({ offer: true })}
          />
        </div>
      )}
    </>
  );
}

type InviteProps = { invitation: Invitation } & Pick<Lan, "addresses" | "fingerprint">;

function Invite({ invitation: { code, link, qr, seconds }, addresses, fingerprint }: InviteProps) {
  const { origin, hostname, protocol } = new URL(link);
  const isSecure = protocol === "https:";
  return (
    <>
      <div class="phone-invite">
        <Qr rows={qr} />
        <div>
          <p>Scan this with a phone on the same Wi-Fi.</p>
          <p class="soft">
            Or open <b>{origin}</b> and type
          </p>
          <output aria-label="Pairing code">{`${code.slice(0, 4)} ${code.slice(4)}`}</output>
          <p class="soft">Good once, for {Math.ceil(seconds / 60)} min</p>
        </div>
      </div>
      {isSecure && (
        <div class="phone-warning">
          <p>The phone will warn you, because this computer made its own certificate. Tap:</p>
          <dl>
            <dt>Android</dt>
            <dd>Advanced, then Proceed</dd>
            <dt>iPhone</dt>
            <dd>Show Details, then visit this website</dd>
          </dl>
        </div>
      )}
      <details class="phone-more">
        <summary>If it does not open</summary>
        <p>Let Purrform through this computer's firewall. Guest Wi-Fi often keeps devices apart.</p>
        {addresses.length > 1 && (
          <label>
            Try another address
            <select
              value={hostname}
              onChange={({ currentTarget }) => order({ address: currentTarget.value })}
            >
              {addresses.map((each) => (
                <option key={each}>{each}</option>
              ))}
            </select>
          </label>
        )}
        <Checkbox
          label="Use plain HTTP: no warning, but touch only and unencrypted"
          value={!isSecure}
          onChange={(isPlain) => order({ secure: !isPlain })}
        />
        <p class="soft">
          The certificate's SHA-256 is <code>{fingerprint}</code>
        </p>
      </details>
    </>
  );
}

function Qr({ rows }: { rows: string[] }) {
  const side = rows.length + 2 * QUIET;
  const runs = rows.flatMap((row, y) =>
    [...row.matchAll(/1+/g)].map(({ index, 0: run }) => `M${index} ${y}h${run.length}v1H${index}z`),
  );
  return (
    <svg role="img" aria-label="QR code" viewBox={`${-QUIET} ${-QUIET} ${side} ${side}`}>
      <path d={runs.join("")} />
    </svg>
  );
}
