import { useState } from "preact/hooks";
import logo from "../ui/logo.svg";
import { isPairing, pair, refusal, secureLink } from "./pairing";

const DIGITS = 8;

export function Pair() {
  const [code, setCode] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    pair(code);
  };
  return (
    <form class="pair" onSubmit={submit}>
      <img src={logo} alt="" width="72" height="72" />
      <h1>Pair with the studio</h1>
      <p class="soft">
        On the computer, open <b>Wands</b>. Scan its QR code, or type the number beside it.
      </p>
      <input
        type="text"
        aria-label="Code"
        inputMode="numeric"
        autocomplete="off"
        placeholder="0000 0000"
        value={code.replace(/^(\d{4})(?=\d)/, "$1 ")}
        onInput={({ currentTarget }) =>
          setCode(currentTarget.value.replace(/\D/g, "").slice(0, DIGITS))
        }
      />
      <button
        type="submit"
        class="button primary"
        disabled={isPairing.value || code.length < DIGITS}
      >
        {isPairing.value ? "Pairing…" : "Pair"}
      </button>
      <p role="alert">{refusal.value}</p>
      {!isSecureContext && (
        <p class="soft">
          This page is on plain HTTP, where only touch works.{" "}
          <a href={secureLink()}>Open the secure page</a> to aim with the phone too.
        </p>
      )}
    </form>
  );
}
