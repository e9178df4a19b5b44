/** An icon is the outline of one path, on a grid of 24. */
export function Icon({ path, size = 20 }: { path: string; size?: number }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" width={size} height={size} aria-hidden="true">
      <path d={path} />
    </svg>
  );
}

export const CLOSE = "M6.5 6.5l11 11M17.5 6.5l-11 11";
export const BIN = "M4.5 7h15M9.5 7V4.5h5V7M6.5 7l.8 12.5h9.4L17.5 7M10 10.5v6M14 10.5v6";
export const TICK = "M5 12.5l4.5 4.5L19 7.5";
