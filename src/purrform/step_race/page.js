// Plays the frames that page.py lists. It follows sky.js in the page, and uses its `paintSky`.

const byId = (id) => document.getElementById(id);
const race = JSON.parse(byId("race").textContent);
const last = race.frames.length - 1;
const percent = (share) => `${(100 * share).toFixed(3)}%`;
const ICONS = {
  Play: "M8 4.5v15l12-7.5z",
  Pause: "M6 5h4.4v14H6zm7.6 0H18v14h-4.4z",
  Replay: "M12 1.5v3a8.5 8.5 0 1 1-8.5 8.5h2.8A5.7 5.7 0 1 0 12 7.3v3L6.5 6z",
};

function set(element, variables) {
  for (const [name, value] of Object.entries(variables))
    element.style.setProperty(`--${name}`, value);
}

function add(parent, tag, text) {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  return child;
}

/** Hard-edged bands from left to right, each a colour, a start and an end. */
function bands(list) {
  return `linear-gradient(90deg, ${list.map((band) => band.join(" ")).join()})`;
}

function makeLane({ name, colour, date, avatar, day, tufts }) {
  const lane = byId("lane").content.firstElementChild.cloneNode(true);
  const part = (selector) => lane.querySelector(selector);
  const { image, ...measures } = race.avatars[avatar];
  const edges = [0, ...race.posts.map(([along]) => along), 1];
  const stripes = edges.slice(1).map((end, n) => [n % 2 ? "#0000" : "var(--mown)", 0, percent(end)]);
  const marks = race.posts.flatMap(([along]) => [
    ["#0000", 0, `calc(${percent(along)} - 1px)`],
    ["var(--chalk)", 0, `calc(${percent(along)} + 1px)`],
  ]);
  set(lane, { colour, stripes: bands(stripes), marks: bands([...marks, ["#0000", 0, "100%"]]) });
  set(part(".figure"), measures);
  part(".figure").style.backgroundImage = `url(${image})`;
  part(".name").textContent = part(".name").title = name;
  part(".date").textContent = date;
  part(".date").hidden = !date;
  part(".strip").style.background = bands(
    day.map(([act, ...span]) => [race.activities[act].colour, ...span.map((m) => percent(m / 1440))]),
  );
  for (const [across, up] of tufts) set(add(part(".verge"), "i", ""), { across, up: up ** 2 });
  byId("lanes").append(lane);
  return ([pose, along, steps, rank, act], minute) => {
    const ranked = race.competitors.length > 1;
    const { words, colour: dot } = race.activities[act];
    lane.classList.toggle("first", ranked && rank === 1);
    set(lane, { along: percent(along), done: percent(minute / 1440), dot });
    part(".figure").style.backgroundPositionX = percent(pose / 11);
    part(".rank").textContent = rank > (ranked ? 1 : 0) ? rank : "";
    part(".count b").textContent = steps.toLocaleString("en");
    part(".activity").textContent = words;
  };
}

/** A canvas's context, cleared, with a unit of one CSS pixel; and its width and height. */
function cleared(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const fine = Math.min(devicePixelRatio, 2);
  const size = [Math.round(width * fine), Math.round(height * fine)];
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.setTransform(fine, 0, 0, fine, 0, 0);
  context.clearRect(0, 0, width, height);
  return [context, width, height];
}

function paintField(hour) {
  const place = Math.min(hour * 4, race.field.length - 1.001);
  const [before, after] = race.field.slice(Math.floor(place));
  ["grass", "mown", "tuft", "path", "chalk"].forEach((name, n) => {
    const mixed = before[n].map((v, i) => Math.round(v + (after[n][i] - v) * (place % 1)));
    set(byId("lanes").parentNode, { [name]: `rgb(${mixed.join(" ")})` });
  });
}

function paintConfetti(seconds) {
  byId("confetti").hidden = seconds < 0;
  if (seconds < 0) return;
  const [context, width, height] = cleared(byId("confetti"));
  context.globalAlpha = Math.min((last - race.finish) / race.fps - seconds, 1);
  race.confetti.forEach(([across, delay, fall, spin], index) => {
    const age = seconds - delay;
    context.fillStyle = race.confettiColours[index % race.confettiColours.length];
    const x = across * width + 18 * Math.sin((spin * age) / 2);
    context.fillRect(x, age * fall * 0.6 * height - 12, 9, 2 + 7 * Math.abs(Math.cos(spin * age)));
  });
}

let place = 0; // in frames
let playing = false;
let request;
const lanes = race.competitors.map(makeLane);

function show() {
  const index = Math.floor(place);
  const [minute, time, leader, news, runners] = race.frames[index];
  const [context, width, height] = cleared(byId("sky"));
  paintSky(context, race.sky, minute / 60, width, height, 1);
  paintField(minute / 60);
  paintConfetti((index - race.finish) / race.fps);
  for (const [n, update] of lanes.entries()) update(runners[n], minute);
  document.body.classList.toggle("over", index >= race.finish);
  byId("time").textContent = time;
  byId("leader").textContent = race.competitors[leader]?.name ?? "";
  byId("leader").hidden = byId("headline").firstElementChild.hidden = leader === null;
  set(byId("leader"), { colour: race.competitors[leader]?.colour });
  byId("news").textContent = news;
  byId("scrubber").value = index;
  byId("scrubber").setAttribute("aria-valuetext", time);
  const action = playing ? "Pause" : index === last ? "Replay" : "Play";
  byId("play").setAttribute("aria-label", action);
  byId("play").querySelector("path").setAttribute("d", ICONS[action]);
}

function play(wanted) {
  cancelAnimationFrame(request);
  playing = wanted;
  if (playing && place >= last) place = 0;
  let before;
  const tick = (now) => {
    const shown = Math.floor(place);
    // A tab that was hidden carries on from where it was.
    place = Math.min(place + (Math.min(now - (before ?? now), 250) * race.fps) / 1000, last);
    before = now;
    playing = place < last;
    if (playing) request = requestAnimationFrame(tick);
    if (Math.floor(place) !== shown) show();
  };
  if (playing) request = requestAnimationFrame(tick);
  show();
}

document.title = `The race: ${race.title}${race.label && ` (${race.label.toLowerCase()})`}`;
set(document.documentElement, { count: lanes.length });
byId("title").textContent = race.title;
byId("label").textContent = race.label;
byId("label").hidden = !race.label;
for (const [along, text] of [[0, "Start"], ...race.posts, [1, "Finish"]])
  add(byId("posts"), "span", text).style.left = percent(along);
for (const { words, colour } of race.activities.slice(0, race.legend))
  set(add(byId("legend"), "li", words), { dot: colour });

byId("scrubber").max = last;
byId("scrubber").addEventListener("input", ({ target }) => {
  place = target.valueAsNumber;
  play(false);
});
byId("play").addEventListener("click", () => play(!playing));
addEventListener("keydown", (event) => {
  if (event.key !== " " || event.target === byId("play")) return;
  event.preventDefault();
  play(!playing);
});
addEventListener("resize", show);
play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
