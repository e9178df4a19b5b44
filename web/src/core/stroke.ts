import type { Begin, Done, Sample } from "../protocol";
import { ask, send } from "./connection";
import { trackEdit } from "./editing";

const BATCH = 2000; // samples, which stay well under the limit for a message

/** Wand samples on their way to the server, which keeps them even if this page goes away. */
export class Stroke {
  private samples: Sample[] = [];
  private jumps: number[] = [];

  constructor(stroke: Begin["stroke"]) {
    send({ type: "begin", stroke });
  }

  add(sample: Sample): void {
    this.samples.push(sample);
  }

  jump(seconds: number): void {
    this.jumps.push(seconds);
  }

  flush(): void {
    while (this.samples.length || this.jumps.length) {
      send({ type: "wand", samples: this.samples.splice(0, BATCH), jumps: this.jumps.splice(0) });
    }
  }

  end(keep: boolean): Promise<Done | null> {
    this.flush();
    return trackEdit(ask({ type: "end", keep }));
  }
}

/** Every position that the pointer has had since its last event, each with its own timestamp. */
export function coalesced(event: PointerEvent): PointerEvent[] {
  const all = event.getCoalescedEvents?.() ?? [];
  return all.length ? all : [event];
}
