import { CLOSE, Icon } from "../ui/icons";
import { Key } from "./Keys";
import { command, name, status } from "./link";
import { unpair } from "./pairing";

/** The studio's radial menu as a sheet. It is no <dialog>, which would lie outside AR's overlay. */
export function Menu({ onClose }: { onClose: () => void }) {
  const choose = (id: string) => {
    command(id);
    onClose();
  };
  const entries = status.value?.commands.filter(({ id }) => id !== "recentre"); // it has a key
  return (
    <div
      class="backdrop"
      onPointerDown={(event) => event.target === event.currentTarget && onClose()}
    >
      <section class="sheet" aria-label="Menu">
        <p class="soft">
          Paired as {name.value || "a wand"}
          <button type="button" class="button plain" onClick={unpair}>
            Unpair
          </button>
        </p>
        {entries?.map(({ id, label, icon, on, enabled }) => (
          <Key
            key={id}
            {...{ label, icon }}
            pressed={on}
            disabled={!enabled}
            onClick={() => choose(id)}
          />
        ))}
        <button type="button" class="button" onClick={onClose}>
          <Icon path={CLOSE} />
          Close
        </button>
      </section>
    </div>
  );
}
