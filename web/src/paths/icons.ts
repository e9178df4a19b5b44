export const DRAW = "M3 17c3-9 6-10 7-6s2 8 5 5c1.5-1.5 2-4 3-6M15 9.5l3.6-1.5 1.5 3.7";
export const JUMP = "M3.5 19C5.5 3 16 3 19.5 17M15.7 15.2l4 2.8 1.8-4.4";
export const UP_DOWN = "M8 9l4-4 4 4M8 15l4 4 4-4";
export const PAUSED = "M9 6v12M15 6v12";
export const NOTE = "M12 3.5a8.5 8.5 0 1 0 0 17 8.5 8.5 0 0 0 0-17M12 11v5M12 8v.1";
