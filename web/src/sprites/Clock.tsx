import { useSignal, useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { paintSky } from "../../../src/purrform/assets/web/sky.js";
import { capitalise } from "../lib/format";
import type { Poses, Seat } from "../net/protocol";
import { PICTURES, pick } from "../ui/filePicker";
import { BACK, Icon } from "../ui/icons";
import { useResize } from "../ui/size";
import { clockTime, hour, player, wanted } from "./player";
import { putBack, replace, replaced, type Scene, shown } from "./store";

type Look = Scene["look"];

function at(pose: number, distance: number): [number, number] {
  const angle = (pose * Math.PI) / 6;
  return [distance * Math.sin(angle), -distance * Math.cos(angle)];
}

/** A CSS length from a number of dial radii. The style sheet has the radius as `--r`. */
const radii = (length: number) => `calc(${length.toFixed(5)} * var(--r))`;

function disc([x, y]: [number, number], radius: number) {
  const size = radii(2 * radius);
  return { left: radii(x - radius), top: radii(y - radius), width: size, height: size };
}

export function Clock({ scene, target }: { scene: Scene; target: number | null }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSignal([0, 0]);
  const { look } = scene;
  const place = ([width, height]: number[]) => {
    const radius = Math.min(look.tallest * height, look.widest * width);
    return { radius, top: height / 2 + look.drop * radius };
  };
  useResize(canvas, ({ width, height }) => (size.value = [width, height]));
  useSignalEffect(() => {
    const [width, height] = size.value.map((side) => Math.round(side * devicePixelRatio));
    const context = canvas.current?.getContext("2d", { alpha: false });
    if (!context || !height) return;
    if (context.canvas.width !== width || context.canvas.height !== height) {
      Object.assign(context.canvas, { width, height });
    }
    const { radius, top } = place([width, height]);
    paintSky(context, scene.sky, hour.value, width, height, (top + look.horizon * radius) / height);
  });

  const { radius, top } = place(size.value);
  const poses = shown.value?.poses;
  const inks = { "--pale": look.pale, "--dark": look.dark, "--glow": look.glow };
  return (
    <>
      <canvas ref={canvas} class="clock-sky" role="img" aria-label="Sky" />
      {poses && (
        <div class="clock" style={{ top: `${top}px`, "--r": `${radius}px`, ...inks }}>
          <Dial {...{ scene, poses, target }} />
        </div>
      )}
      {poses && <Caption scene={scene} />}
    </>
  );
}

function Dial({ scene, poses, target }: { scene: Scene; poses: Poses; target: number | null }) {
  const { look } = scene;
  const { pose, activity } = player.value;
  const cycle = scene.cycles[activity];
  const [x, y, width] = poses.shadow;
  return (
    <div
      class={`clock-dial ${poses.pixel_art ? "blocky" : ""}`}
      style={{ "--cycle": look.colours[activity] }}
    >
      <svg
        class={`clock-face ${poses.middle.is_dark ? "dark" : ""}`}
        style={disc([0, 0], 1)}
        viewBox="-1 -1 2 2"
        aria-hidden="true"
      >
        <circle class="ground" r={look.face} opacity={look.face_opacity} />
        <circle class="ticks" r={look.face - 0.022} pathLength={60} />
        <ellipse cx={x} cy={y} rx={width} ry={0.13 * width} opacity={0.16} />
        <polygon class="cycle" points={cycle.map((each) => at(each, look.face)).join(" ")} />
        <Hands look={look} />
      </svg>
      <div role="img" aria-label={`The character: ${activity}`} class="clock-middle">
        {/* All twelve stay in the page, so that none has to be decoded as its turn comes. */}
        {poses.images.map((image, n) => (
          <Figure key={n} image={image} seat={poses.middle} hidden={n !== pose} />
        ))}
      </div>
      {poses.hours.map((seat, n) => {
        const states = { dark: seat.is_dark, in: cycle.includes(n), lit: n === pose };
        const names = Object.entries({ ...states, target: n === target }).filter(([, is]) => is);
        const uses = Object.entries(scene.cycles).filter(([, each]) => each.includes(n));
        return (
          <div key={n} class={`clock-hour ${names.map(([name]) => name).join(" ")}`} data-pose={n}>
            <button
              type="button"
              class="clock-plate"
              style={disc(at(n, look.ring), look.plate)}
              aria-label={`Replace pose ${n}`}
              aria-current={n === pose}
              title={`Pose ${n}: ${uses.map(([name]) => name).join(" and ")}. Click, or drop a drawing, to replace it.`}
              onClick={() => pick("one", PICTURES, (picked) => replace(n, picked))}
            >
              <Figure image={poses.images[n]} seat={seat} />
            </button>
            <span class="clock-number" style={disc(at(n, look.face), look.badge)}>
              {n}
            </span>
            {replaced.value.includes(n) && (
              <button
                type="button"
                class="clock-back"
                style={disc(at(n + 0.3, look.ring + 0.14), 0)}
                aria-label={`Put back pose ${n}`}
                title="Put the original back"
                onClick={() => putBack(n)}
              >
                <Icon path={BACK} size={17} />
              </button>
            )}
          </div>
        );
      })}
    </div>
  );
}

function Figure({ image, seat, hidden }: { image: string; seat: Seat; hidden?: boolean }) {
  const [marginLeft, marginTop, width, height] = seat.box.map(radii);
  const style = { marginLeft, marginTop, width, height, opacity: hidden ? 0 : 1 };
  return <img src={image} alt="" draggable={false} style={style} />;
}

function Hands({ look }: { look: Look }) {
  return (
    <>
      <polygon points={look.hour_hand.join(" ")} transform={`rotate(${hour.value * 30})`} />
      <polygon points={look.minute_hand.join(" ")} transform={`rotate(${hour.value * 360})`} />
    </>
  );
}

/** Lists the cycle's poses. While a change of cycle is due, the shared poses are ringed. */
function Caption({ scene }: { scene: Scene }) {
  const { pose, activity } = player.value;
  const next = wanted.value === activity ? [] : scene.cycles[wanted.value];
  return (
    <div class="clock-caption card" style={{ "--cycle": scene.look.colours[activity] }}>
      <strong>{clockTime}</strong>
      <b>{capitalise(activity)}</b>
      <span aria-hidden="true">
        {scene.cycles[activity].map((n) => (
          <i key={n} class={n === pose ? "lit" : next.includes(n) ? "shared" : ""}>
            {n}
          </i>
        ))}
      </span>
    </div>
  );
}
