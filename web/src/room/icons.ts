export const MOVE =
  "M12 4v16M4 12h16M9.7 6.3L12 4l2.3 2.3M9.7 17.7L12 20l2.3-2.3M6.3 9.7L4 12l2.3 2.3M17.7 9.7L20 12l-2.3 2.3";
export const TURN = "M18.5 13a6.6 6.6 0 1 1-1.5-5.3l1.8 1.8M19 5v4.7h-4.7";
export const RAISE = "M12 4.5v15M8.5 8L12 4.5 15.5 8M8.5 16l3.5 3.5 3.5-3.5";
export const RAMP = "M3.5 17.5h17v-10z";
export const PLATFORM = "M3.5 11.5h13v6h-13zM3.5 11.5l4-4h13v6l-4 4M16.5 11.5l4-4";
export const POST = "M4.5 20h7M8 20V4M8 6h9v6M17 12a2 2 0 1 0 0 4 2 2 0 0 0 0-4z";
