export const BACK = "M9 5l-4.5 4.5l4.5 4.5M4.5 9.5h10a4.75 4.75 0 0 1 0 9.5h-4.5";
export const PLAY_LARGE = "M8 5v14l11-7z";
export const PAUSE_THIN = "M8.5 5.5v13M15.5 5.5v13";
export const NOW = "M12 4a8 8 0 1 0 0 16a8 8 0 1 0 0-16M12 7.5v4.5l3 2";
export const GRID = "M3.5 5.5h17v13h-17zM9.2 5.5v13M14.8 5.5v13M3.5 12h17";
export const DIAGRAM = "M12 3.5a8.5 8.5 0 1 0 0 17a8.5 8.5 0 1 0 0-17l8.5 8.5l-8.5 8.5l-8.5-8.5z";
export const FLAG = "M6 21v-17M6 4.5h12.5l-3 4l3 4h-12.5";
