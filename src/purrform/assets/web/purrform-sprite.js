// Plays a sheet. Its state is one pose, mod 12, and the step to the next. MIT licence.
{
  const tag = "purrform-sprite";
  const cycles = { walk: [0, 3], run: [1, 2], tired: [2, 6], sleep: [4, 6] };
  const names = Object.keys(cycles);
  const has = (name, pose) => pose % cycles[name][1] === cycles[name][0];

  class Sprite extends HTMLElement {
    static observedAttributes = ["src", "activity"];
    pose = 0;
    step = 3;
    #sheet = new Image();
    #canvas = document.createElement("canvas");
    #timer;
    #get = (name) => this.getAttribute(name) ?? "";
    #wanted = () => names.find((name) => name === this.#get("activity"));
    #part = (name, by) => this.#get(name).split(by)[names.indexOf(this.playing)];
    #frames = () => this.#part("frames", ",")?.match(/\d+/g);

    constructor() {
      super();
      const style = document.createElement("style");
      style.textContent = ":host{display:inline-block}canvas{display:block;width:100%}";
      this.attachShadow({ mode: "open" }).append(style, this.#canvas);
      this.#sheet.onload = () => this.#draw();
    }

    get playing() {
      if (this.#get("frames")) return this.#wanted() ?? "walk";
      return names.find((name) => cycles[name][1] === this.step && has(name, this.pose));
    }

    advance() {
      const name = this.#wanted() ?? this.playing;
      const [start, step] = cycles[name];
      const full = this.#frames();
      if (has(name, this.pose)) this.step = step;
      // Walk (3) and run (2) carry on until they meet. Other changes are cuts.
      const goes = has(name, this.pose) || step + this.step === 5;
      if (full) this.pose = (this.pose + 1) % full.length;
      else if (goes) this.pose = (this.pose + this.step) % 12;
      else [this.pose, this.step] = [start, step];
      this.#draw();
    }

    attributeChangedCallback(name, _, value) {
      if (name === "src") this.#sheet.src = value;
      if (!this.#timer) [this.pose, this.step] = cycles[this.#wanted() ?? "walk"];
    }

    connectedCallback(due = 0) {
      const now = performance.now();
      due = (due > now - 250 && due || now) + (+this.#part("ms", " ") || 200);
      this.#timer = setTimeout(() => {
        if (!this.hasAttribute("paused")) this.advance();
        this.connectedCallback(due);
      }, due - now);
    }

    disconnectedCallback() {
      clearTimeout(this.#timer);
    }

    #draw() {
      const [w, h = w] = this.#get("cell").split(" ").map(Number);
      const across = +this.#get("columns") || 12;
      const n = this.#frames()?.[this.pose] ?? +this.#get("first") + this.pose;
      const x = (n % across) * (w + 4) + 2;
      const y = Math.floor(n / across) * (h + 4) + 2;
      Object.assign(this.#canvas, { width: w, height: h });
      this.#canvas.getContext("2d").drawImage(this.#sheet, -x, -y);
    }
  }
  customElements.get(tag) || customElements.define(tag, Sprite);
}
