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
