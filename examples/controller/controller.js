// A character controller for any animal's in-place clips. It knows them only by their JSON file,
// and nothing of three.js: each update says which clips to play and how far to move.

const FADE = 0.18; // seconds of a cross-fade between clips that do not join exactly
const PROMPT = 0.06; // and of one from a stand, whose paws are already where the next clip has them
const BLEND = 0.35; // seconds in which one loop takes over from another that it is in step with
const STRAIGHT = 1; // degrees that a loop may turn, and still count as straight
const IDLE = "idle-loop";

const dot = (a, b) => a.reduce((sum, each, axis) => sum + each * b[axis], 0);

/** Clips that play in step, at one phase from 0 to 1. */
class Mix {
  constructor(clips, name, phase = 0) {
    Object.assign(this, { clips, name, phase, weights: new Map([[name, 1]]) });
  }

  /** The weighted mean of something that each clip has. */
  mean(of) {
    let sum = 0;
    for (const [name, weight] of this.weights) sum += weight * of(this.clips[name]);
    return sum;
  }

  /** Shifts weight towards one clip. */
  favour(name, seconds) {
    const own = this.weights.get(name) ?? 0;
    const raised = Math.min(own + seconds / BLEND, 1);
    for (const [other, weight] of this.weights) {
      if (raised < 1) this.weights.set(other, (weight * (1 - raised)) / (1 - own));
      else this.weights.delete(other);
    }
    this.weights.set(name, raised);
  }

  /** Plays on. Gives the distance along each of the model's axes, and then the degrees turned. */
  advance(seconds) {
    const [from, share] = [this.phase, seconds / this.mean((clip) => clip.duration)];
    this.phase += share;
    const step = (clip, n) => {
      if (clip.course) return alongCourse(clip.course, from, this.phase)[n];
      return share * (n < 3 ? clip.velocity[n] * clip.duration : clip.turn);
    };
    return [0, 1, 2, 3].map((n) => this.mean((clip) => step(clip, n)));
  }
}

/** The move between two phases of a course, along the axes that the clip began with. */
function alongCourse(course, from, to) {
  const at = (phase) => {
    const key = Math.min(phase, 1) * (course.length - 1);
    const [before, after] = [course[Math.floor(key)], course[Math.ceil(key)]];
    return before.map((value, n) => value + (key % 1) * (after[n] - value));
  };
  return at(to).map((value, n) => value - at(from)[n]);
}

export class Controller {
  constructor({ clips, forward, in_place: isInPlace }) {
    if (!isInPlace) throw new Error("These clips have root motion. Write them with --in-place.");
    if (!clips[IDLE]) throw new Error(`These clips have no ${IDLE}.`);
    this.clips = clips;
    this.mix = new Mix(clips, IDLE);
    this.fading = null; // the mix before a cross-fade, and how much of it is left
    this.asked = null;
    this.turned = 0; // degrees since the clip began

    const names = Object.keys(clips);
    const ahead = (name) => dot(clips[name].velocity, forward);
    const straight = names.filter((n) => clips[n].loop && Math.abs(clips[n].turn) < STRAIGHT);
    /** The loops that go forwards, slowest first. */
    this.gaits = straight.filter((n) => ahead(n) > 0).sort((a, b) => ahead(a) - ahead(b));
    this.back = straight.find((name) => ahead(name) < 0);
    /** What it can do from a stand, but for setting off. */
    this.actions = names.filter((name) => {
      const { follows, leads_to: next, loop } = clips[name];
      return follows === IDLE && !loop && !this.gaits.includes(next);
    });
  }

  /** Plays a clip once the animal is in the loop that it follows. */
  play(name) {
    if (this.clips[name]) this.asked = name;
  }

  /** Jumps by whichever clip leaves the ground from this loop, or else from the nearest. */
  jump() {
    const jumps = Object.keys(this.clips).filter((name) => this.#leavesGround(name));
    const starts = jumps.filter((name) => this.clips[this.clips[name].follows]?.loop);
    const isStill = (name) => this.clips[name].speed === 0;
    this.play(starts.find((n) => isStill(this.clips[n].follows) === isStill(this.mix.name)));
  }

  /**
   * `gait` is the loop that is wanted, if any. `steer` is 1 for left, -1 for right, or 0.
   * Gives each clip's name, time and weight, and a move along the animal's own axes.
   */
  update(seconds, { gait, steer }) {
    if (this.clips[this.mix.name].loop) this.#choose(seconds, gait, steer);
    let move = this.mix.advance(seconds);
    const skew = this.clips[this.mix.name].course ? -this.turned : 0;
    this.turned += move[3];
    if (this.mix.phase >= 1) this.#wrap(gait);

    const mixes = [[this.mix, 1]];
    if (this.fading) {
      const { mix } = this.fading;
      const isMoving = this.clips[mix.name].speed > 0;
      const left = Math.max(this.fading.left - seconds / (isMoving ? FADE : PROMPT), 0);
      const earlier = mix.advance(seconds);
      mix.phase = this.clips[mix.name].loop ? mix.phase % 1 : Math.min(mix.phase, 1);
      if (isMoving) move = move.map((value, n) => value + left * (earlier[n] - value));
      mixes.splice(0, 1, [this.mix, 1 - left], [mix, left]);
      this.fading = left ? { mix, left } : null;
    }
    const layers = mixes.flatMap(([{ weights, phase }, share]) =>
      [...weights].map(([name, weight]) => {
        return { name, time: phase * this.clips[name].duration, weight: share * weight };
      }),
    );
    return { layers, step: move.slice(0, 3), skew, turn: move[3] };
  }

  /** The loop to head for: the one that an asked clip follows, or else the wanted gait. */
  #goal(gait) {
    return this.asked ? this.clips[this.asked].follows : (gait ?? IDLE);
  }

  /** In a loop: lean, blend into another, or leave a stand, none of which need wait. */
  #choose(seconds, gait, steer) {
    const { clips, mix } = this;
    if (this.#isHeld()) {
      if (gait || steer || this.asked) this.#fadeTo(this.#after(mix.name)[0]);
      return;
    }
    // Nobody would wait for a change of gait before a jump, so that is faded into from any gait.
    if (this.#leavesGround(this.asked) && this.gaits.includes(mix.name)) {
      if (this.gaits.includes(clips[this.asked].follows)) return this.#fadeTo(this.asked);
    }
    const goal = this.#goal(gait);
    const next = mix.name === goal ? this.asked : this.#firstStep(mix.name, goal);
    const partners = clips[mix.name].blends_with;
    const isSettled = mix.weights.size === 1 && mix.weights.has(mix.name);
    if (next === undefined) this.#fadeTo(goal); // no clips lead there
    else if (partners.includes(next) && isSettled) mix.name = next;
    else if (mix.name === IDLE && next) this.#fadeTo(next);
    else if (mix.name === IDLE && steer) this.#fadeTo(this.#pivot(steer));
    const lean = partners.find((name) => clips[name].turn * steer > STRAIGHT);
    if (mix === this.mix) mix.favour((next === null && lean) || mix.name, seconds);
  }

  /** At a clip's end, where the next joins it exactly. */
  #wrap(gait) {
    const { clips, mix } = this;
    const [clip, goal] = [clips[mix.name], this.#goal(gait)];
    let next = clip.leads_to ?? IDLE;
    if (clip.loop && !this.#isHeld()) {
      const step = mix.name === goal ? this.asked : this.#firstStep(mix.name, goal);
      next = step && !clips[step].loop ? step : mix.name;
    }
    mix.phase -= 1;
    if (next === mix.name && clip.loop) return;
    const phase = (mix.phase * clip.duration) / clips[next].duration;
    // A lean that has not died away yet is faded out.
    if (mix.weights.size > 1) this.#fadeTo(next, phase);
    else this.#begin(next, phase);
  }

  /** Whether it is sitting, eating or the like, which goes on until a key is pressed. */
  #isHeld() {
    const { loop, speed } = this.clips[this.mix.name];
    return loop && speed === 0 && this.mix.name !== IDLE;
  }

  #leavesGround(name) {
    return this.clips[this.clips[name]?.leads_to]?.rise > 0;
  }

  #after(loop) {
    return Object.keys(this.clips).filter((n) => n !== loop && this.clips[n].follows === loop);
  }

  /** The least turn on the spot to one side. */
  #pivot(steer) {
    const turn = (name) => steer * this.clips[name].turn;
    const turns = this.#after(IDLE).filter((name) => turn(name) > STRAIGHT);
    return turns.sort((a, b) => turn(a) - turn(b))[0];
  }

  /** The first clip on the quickest way from one loop to another, or undefined if there is none. */
  #firstStep(from, to) {
    const open = [{ name: from, seconds: 0 }];
    const seen = new Set();
    while (open.length) {
      const { name, seconds, first } = open.sort((a, b) => b.seconds - a.seconds).pop();
      if (name === to) return first;
      if (seen.has(name)) continue;
      seen.add(name);
      const { loop, blends_with: partners, leads_to: next } = this.clips[name];
      for (const other of loop ? [...partners, ...this.#after(name)] : [next]) {
        const clip = this.clips[other];
        if (!clip || Math.abs(clip.turn) > STRAIGHT) continue;
        const cost = clip.loop ? BLEND * loop : clip.duration;
        open.push({ name: other, seconds: seconds + cost, first: first ?? other });
      }
    }
  }

  #fadeTo(name, phase = 0) {
    if (!name) return;
    this.fading = { mix: this.mix, left: 1 };
    this.#begin(name, phase);
  }

  #begin(name, phase) {
    this.mix = new Mix(this.clips, name, phase);
    this.turned = 0;
    if (name === this.asked) this.asked = null;
  }
}
