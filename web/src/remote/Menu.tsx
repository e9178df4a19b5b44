import { CLOSE } from "../ui/icons";
import { Key } from "./Keys";
import { command, name, status } from "./link";
import { unpair } from "./pairing";

/** The studio's radial menu as a sheet. It is no <dialog>, which would lie outside AR's overlay. */
export function Menu({ onClose }: { onClose: () => void }) {
  const choose = (id: string) => {
    command(id);
    onClose();
  };
  return (
    <div class="veil" onPointerDown={(event) => event.target === event.currentTarget && onClose()}>
      <section class="sheet" aria-label="Menu">
        <p class="soft">
          Paired as {name.value || "a wand"}
          <button type="button" class="button plain" onClick={unpair}>
            Unpair
          </button>
        </p>
        {status.value?.commands.map(({ id, label, icon, on, enabled }) => (
          <Key
            key={id}
            {...{ label, icon }}
            pressed={on}
            disabled={!enabled}
            onClick={() => choose(id)}
          />
        ))}
        <Key label="Close" icon={CLOSE} onClick={onClose} />
      </section>
    </div>
  );
}
