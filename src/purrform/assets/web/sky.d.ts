/** `data` is what purrform.cycles.sky.sky_data() gives. */
export function paintSky(
  context: CanvasRenderingContext2D,
  data: object,
  hour: number,
  width: number,
  height: number,
  horizon?: number,
): void;
