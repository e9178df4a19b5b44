import type { WandKind } from "../net/protocol";

/** Draws an icon from SVG path data on a 24 by 24 grid. */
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

export const DRAW = "M3 17c3-9 6-10 7-6s2 8 5 5c1.5-1.5 2-4 3-6M15 9.5l3.6-1.5 1.5 3.7";
export const JUMP = "M3.5 19C5.5 3 16 3 19.5 17M15.7 15.2l4 2.8 1.8-4.4";
export const UP_DOWN = "M8 9l4-4 4 4M8 15l4 4 4-4";
export const PAUSED = "M9 6v12M15 6v12";
export const NOTE = "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M12 11v5M12 8v.1";

export const MOVE =
  "M12 4v16M4 12h16M9.7 6.3L12 4l2.3 2.3M9.7 17.7L12 20l2.3-2.3M6.3 9.7L4 12l2.3 2.3M17.7 9.7L20 12l-2.3 2.3";
export const TURN = "M18.5 13a6.6 6.6 0 1 1-1.5-5.3l1.8 1.8M19 5v4.7h-4.7";
export const RAISE = "M12 4.5v15M8.5 8L12 4.5 15.5 8M8.5 16l3.5 3.5 3.5-3.5";
export const RAMP = "M3.5 17.5h17v-10z";
export const PLATFORM = "M3.5 11.5h13v6h-13zM3.5 11.5l4-4h13v6l-4 4M16.5 11.5l4-4";
export const POST = "M4.5 20h7M8 20V4M8 6h9v6M17 12a2 2 0 1 0 0 4 2 2 0 0 0 0-4z";

export const TO_START = "M6.5 6v12M18 6.5v11L9.5 12z";
export const STEP_BACK = "M14 7.5L9.5 12l4.5 4.5";
export const STEP_ON = "M10 7.5l4.5 4.5-4.5 4.5";
export const PLAY = "M8.5 6v12l10-6z";
export const PAUSE = "M7.5 6.5h2.5v11H7.5zM14 6.5h2.5v11H14z";
export const LOOP =
  "M4.5 12.5V11A3.5 3.5 0 0 1 8 7.5h10.5M16 5l2.5 2.5L16 10M19.5 11.5V13a3.5 3.5 0 0 1-3.5 3.5H5.5M8 14l-2.5 2.5L8 19";
const LENS = "M10.5 4.5a6 6 0 1 0 0 12 6 6 0 0 0 0-12zM15 15l4.5 4.5M8 10.5h5";
export const ZOOM_OUT = LENS;
export const ZOOM_IN = `${LENS}M10.5 8v5`;
export const ENLARGE = "M7 14.5l5-5 5 5";
export const FOLD = "M7 9.5l5 5 5-5";
export const EYE_OPEN =
  "M3 12c2.2-4 5.2-6 9-6s6.8 2 9 6c-2.2 4-5.2 6-9 6s-6.8-2-9-6zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z";
export const EYE_SHUT = "M3.5 10c4.5 6 12.5 6 17 0M12 14.5V18M7 13l-2 3M17 13l2 3";
export const STAR = "M12 4l2.4 5.3 5.6.6-4.2 3.9 1.2 5.7-5-2.9-5 2.9 1.2-5.7L4 9.9l5.6-.6z";
export const LEAP = "M4 18C6 3 18 3 20 18";

export const NEW = "M13.5 3.5h-7v17h12v-12zM13.5 3.5v5h5M12.5 12v5M10 14.5h5";
export const OPEN = "M3.5 18.5v-13h6l2 2.5h7v3M3.5 18.5l3-7.5h15l-3 7.5z";
export const SAVE = "M4.5 4.5h12l3 3v12h-15zM8 4.5v4.5h7v-4.5M8 19.5v-6h8v6";
export const EXPORT = "M12 4v11M7.5 10.5l4.5 4.5l4.5-4.5M4.5 16v3.5h15v-3.5";
export const UPLOAD = "M12 15v-11M7.5 8.5l4.5-4.5l4.5 4.5M4.5 16v3.5h15v-3.5";
export const TAKE = "M5 18.5c7 0 0-9 7-9s2-4 7-4M5 18.5h.01M16.5 3l2.5 2.5l-2.5 2.5";
export const RESTORE = "M4.5 12a7.5 7.5 0 1 0 2.4-5.5l-2.4 2.3M4.5 4.5v4.3h4.3M12 8.5v4l2.5 1.5";
export const WARNING = "M12 4l9 15.5h-18zM12 10v4.5M12 17v.01";
export const PENCIL = "M5 19l1-4l10-10l3 3l-10 10zM14 7l3 3";
export const FILM = "M3.5 6.5h12v11h-12zM15.5 10.5l5-3v9l-5-3";
export const GLOBE =
  "M12 4a8 8 0 1 0 0 16a8 8 0 1 0 0-16M4 12h16M12 4c-4.5 4-4.5 12 0 16c4.5-4 4.5-12 0-16";
export const REPEAT =
  "M5 12v-1a4 4 0 0 1 4-4h10M16 4l3 3l-3 3M19 12v1a4 4 0 0 1-4 4h-10M8 20l-3-3l3-3";
export const STRIP = "M3 5.5h18v8h-18zM9 5.5v8M15 5.5v8M3 17h5M12 17h5M7 20h5M16 20h5";
export const CUBE = "M12 3.5l7.5 4v9l-7.5 4l-7.5-4v-9zM4.5 7.5l7.5 4l7.5-4M12 11.5v9";
export const JOINTS =
  "M7 4a2 2 0 1 0 0 4a2 2 0 1 0 0-4M17 9.5a2 2 0 1 0 0 4a2 2 0 1 0 0-4M9 16.5a2 2 0 1 0 0 4a2 2 0 1 0 0-4M8.8 7l6.4 3.5M15.5 12.8l-5 4.4";
export const PAD =
  "M7.5 7h9c3 0 4.5 5 4.8 9c.2 2.8-3 3.3-4.6.7l-.7-1.2h-8l-.7 1.2c-1.6 2.6-4.8 2.1-4.6-.7c.3-4 1.8-9 4.8-9M8 9.5v3.4M6.3 11.2h3.4M15 12h.01M17 10.3h.01";
export const BRACKETS = "M7 5h-3v14h3M17 5h3v14h-3M15.5 12a3.5 3.5 0 1 1-1.2-2.6M15 7.3v2.4h-2.4";

export const WAND = "M4 20l10.5-10.5M17 3v2.2M21 7h-2.2M20.3 3.7l-1.5 1.5M20 10.5l-1-1M13.5 4l1 1";
export const CENTRE =
  "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12M12 3v3M12 18v3M3 12h3M18 12h3M12 11.9v.2";
export const RECORD =
  "M12 6a6 6 0 1 0 0 12 6 6 0 0 0 0-12M12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5";
export const CAMERA =
  "M5 7h8.5a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V9a2 2 0 0 1 2-2M15.5 11L21 8v8l-5.5-3";
export const RING =
  "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6M6 6l3.8 3.8M18 6l-3.8 3.8M6 18l3.8-3.8M18 18l-3.8-3.8";

export const DEVICES: Record<WandKind, string> = {
  phone: "M9 3h6a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2M11 18h2",
  headset:
    "M6 7h12a3 3 0 0 1 3 3v4a3 3 0 0 1-3 3h-2.5l-2-2.7a1.9 1.9 0 0 0-3 0l-2 2.7H6a3 3 0 0 1-3-3v-4a3 3 0 0 1 3-3",
  gamepad:
    "M8 7h8c3 0 4.3 2.5 5 8 .4 3-2.5 4-4 1.8L15.8 15H8.2L7 16.8C5.5 19 2.6 18 3 15c.7-5.5 2-8 5-8M8 9.7v3M6.5 11.2h3M15 12v.1M17 10.3v.1",
  tracker:
    "M12 3a2 2 0 1 0 0 4 2 2 0 0 0 0-4M5 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4M19 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4M12 7v6l-5.2 3M12 13l5.2 3",
};

export const BACK = "M9 5l-4.5 4.5l4.5 4.5M4.5 9.5h10a4.75 4.75 0 0 1 0 9.5h-4.5";
export const PLAY_LARGE = "M8 5v14l11-7z";
export const PAUSE_THIN = "M8.5 5.5v13M15.5 5.5v13";
export const NOW = "M12 4a8 8 0 1 0 0 16a8 8 0 1 0 0-16M12 7.5v4.5l3 2";
export const GRID = "M3.5 5.5h17v13h-17zM9.2 5.5v13M14.8 5.5v13M3.5 12h17";
export const DIAGRAM = "M12 3.5a8.5 8.5 0 1 0 0 17a8.5 8.5 0 1 0 0-17l8.5 8.5l-8.5 8.5l-8.5-8.5z";
export const FLAG = "M6 21v-17M6 4.5h12.5l-3 4l3 4h-12.5";
