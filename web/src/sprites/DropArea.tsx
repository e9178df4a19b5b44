import type { ComponentChildren } from "preact";
import { Icon } from "../ui/icons";

export function DropArea({ icon, children }: { icon?: string; children: ComponentChildren }) {
  return (
    <div class="sprites-drop">
      {icon && <Icon path={icon} size={36} />}
      {children}
    </div>
  );
}
