import type { VNode } from "preact";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import { common } from "../page/bridge.ts";
import { Icon, IconButton } from "../page/controls.tsx";

export type Attachment = TurnView["attachments"][number];

/** A file, or some of its lines, that a click opens. */
export function Chip({
  path,
  lines,
  isPasted,
  remove,
}: Attachment & { isPasted?: boolean; remove?: () => void }): VNode {
  const name = chipName({ path, lines });
  return (
    <span class="tag chip">
      <button
        type="button"
        class="row"
        title={path}
        disabled={isPasted}
        onClick={() => common.act("openFile", { path, line: lines?.start })}
      >
        <Icon name={lines ? "selection" : isPasted ? "file-media" : "file"} />
        <span class="clipped">{name}</span>
      </button>
      {remove && <IconButton icon="close" title={`Remove ${name}`} run={remove} />}
    </span>
  );
}

export function chipName({ path, lines }: Attachment): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (!lines) return name;
  return lines.start === lines.end ? `${name}:${lines.start}` : `${name}:${lines.start}-${lines.end}`;
}
