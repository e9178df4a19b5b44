// The phone's page. It imports nothing of the studio's stage or store, so that it stays small.
import "../ui/theme.css";
import "../ui/controls.css";
import "./remote.css";
import "./thumbs.css";
import { render } from "preact";
import { startAiming } from "./aiming";
import { keepAwake } from "./awake";
import { startLink } from "./link";
import { Pair } from "./Pair";
import { key, startPairing } from "./pairing";
import { Remote } from "./Remote";
import { startWand } from "./wand";

function Page() {
  return key.value ? <Remote /> : <Pair />;
}

startPairing();
startLink();
startWand();
startAiming();
keepAwake();
render(<Page />, document.getElementById("app") as HTMLElement);
