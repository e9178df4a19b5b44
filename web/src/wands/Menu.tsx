import { Icon } from "../ui/icons";
import { commands } from "./commands";
import { menu } from "./picking";

// Pixels from the middle.
const [INNER, OUTER, LABELS] = [58, 152, 107];
const CORNER = 5; // an entry's stroke rounds it, and grows it by as much
const GAP = 2;

function polar(radius: number, angle: number): [number, number] {
  return [radius * Math.sin(angle), -radius * Math.cos(angle)];
}

function wedge(middle: number, width: number): string {
  const edge = (radius: number, side: number) =>
    polar(radius, middle + side * (width / 2 - (CORNER + GAP) / radius)).join(" ");
  const [near, far] = [INNER + CORNER, OUTER - CORNER];
  return `M${edge(far, -1)}A${far} ${far} 0 0 1 ${edge(far, 1)}L${edge(near, 1)}A${near} ${near} 0 0 0 ${edge(near, -1)}z`;
}

/** The radial menu, while a wand holds it open. */
export function RadialMenu() {
  if (!menu.value) return null;
  const { chosen, at: hand } = menu.value;
  const width = (2 * Math.PI) / commands.value.length;
  const reach = Math.min(Math.hypot(...hand), 1);
  const [x, y] = polar(reach * (INNER - 8), Math.atan2(...hand));
  const entries = commands.value.map((each, index) => ({
    ...each,
    angle: index * width,
    look: `${index === chosen ? "chosen" : ""} ${each.on ? "on" : ""} ${each.enabled ? "" : "off"}`,
  }));
  return (
    <div class="wand-menu" role="menu" aria-label="Wand menu">
      <svg viewBox="-160 -160 320 320" aria-hidden="true">
        {entries.map(({ id, angle, look }) => (
          <path key={id} class={look} d={wedge(angle, width)} stroke-width={2 * CORNER} />
        ))}
        <circle cx={x} cy={y} r={6} />
      </svg>
      {entries.map(({ id, label, icon, enabled, angle, look }, index) => (
        <div
          key={id}
          class={look}
          role="menuitem"
          tabIndex={-1}
          aria-current={index === chosen}
          aria-disabled={!enabled}
          style={{
            translate: polar(LABELS, angle)
              .map((px) => `calc(${px}px - 50%)`)
              .join(" "),
          }}
        >
          <Icon path={icon} size={24} />
          {label}
        </div>
      ))}
    </div>
  );
}
