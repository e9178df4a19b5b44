/** The least push of a stick, from 0 to 1, for each gait. */
export const PUSHES = { walk: 0.05, trot: 0.5, gallop: 0.9 };
