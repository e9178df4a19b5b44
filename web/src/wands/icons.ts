import type { WandKind } from "../protocol";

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
