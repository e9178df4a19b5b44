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
