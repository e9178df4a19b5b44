// Paints the day that purrform.cycles.sky.sky_data() describes, as SkyPainter does.

/** The colours and places at an hour since midnight. */
export function skyAt({ day }, hour) {
  const place = ((((hour / 24) % 1) + 1) % 1) * day.length;
  const [before, after] = [0, 1].map((n) => day[(Math.floor(place) + n) % day.length]);
  const mix = (a, b) => (a.map ? a.map((v, i) => mix(v, b[i])) : a + (b - a) * (place % 1));
  return Object.fromEntries(Object.keys(before).map((key) => [key, mix(before[key], after[key])]));
}

/** `horizon` is the share of the height that is above ground. */
export function paintSky(context, data, hour, width, height, horizon = 0.8) {
  const sky = skyAt(data, hour);
  const level = Math.round(height * horizon);
  const unit = Math.min(level, data.narrowest * width);
  const disc = data.disc * unit;
  const rgb = (colour, opacity = 1) => `rgb(${colour.join(" ")} / ${opacity})`;
  const fill = (style, trace) => {
    context.fillStyle = style;
    context.beginPath();
    trace();
    context.fill();
  };
  const capsule = (left, right, y, radius) =>
    context.roundRect(left - radius, y - radius, right - left + 2 * radius, 2 * radius, radius);
  const polygon = (style, points) =>
    fill(style, () => {
      for (const [x, y] of points) context.lineTo(x, y);
    });
  const glow = (colour, [x, y], strength) => {
    let under = 0; // each ring is painted over the last, and makes up the difference
    for (const [radius, opacity] of data.haloes) {
      const more = (strength(opacity) - under) / (1 - under);
      fill(rgb(colour, more), () => capsule(x * width, x * width, y * level, radius * disc));
      under = strength(opacity);
    }
  };

  const air = context.createLinearGradient(0, 0, 0, level);
  air.addColorStop(0, rgb(sky.top));
  air.addColorStop(data.middle, rgb(sky.middle));
  air.addColorStop(1, rgb(sky.foot));
  fill(air, () => context.rect(0, 0, width, level));
  for (const [x, y, radius] of sky.night ? data.stars : []) {
    const light = rgb([255, 255, 255], sky.night * (1 - 0.7 * y));
    fill(light, () => capsule(x * width, x * width, y * level, radius * unit));
  }
  const margin = data.cloudMargin * unit;
  for (const [start, down, scale] of data.clouds) {
    const x = ((start + hour / 24) % 1) * (width + 2 * margin) - margin;
    const size = scale * unit;
    fill(rgb(sky.cloud, data.cloudOpacity), () => {
      for (const [left, right, y, radius] of data.puffs)
        capsule(x + left * size, x + right * size, down * level + y * size, radius * size);
    });
  }
  glow(sky.sun, sky.sun_at, (opacity) => opacity);
  glow(sky.moon, sky.moon_at, (opacity) => opacity ** 0.5 / 7);
  const [moonX, moonY] = [sky.moon_at[0] * width, sky.moon_at[1] * level];
  polygon(
    rgb(sky.moon),
    data.crescent.map(([x, y]) => [moonX + x * disc, moonY + y * disc]),
  );
  for (const [name, heights] of Object.entries(data.hills)) {
    const ridge = heights.map((h, n) => [(n * width) / (heights.length - 1), level - h * unit]);
    polygon(rgb(sky[name]), [...ridge, [width, level + 1], [0, level + 1]]);
  }
  for (const [across, up, size] of data.trees) {
    const [x, foot, tall] = [across * width, level - up * unit, size * unit];
    polygon(rgb(sky.trees), [
      [x - 0.3 * tall, foot],
      [x, foot - tall],
      [x + 0.3 * tall, foot],
    ]);
  }
  fill(rgb(sky.ground), () => context.rect(0, level, width, height - level));
}
