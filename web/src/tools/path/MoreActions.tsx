import { actionLabel, moreActions } from "../../state/actions";

interface Props {
  /** The action that is chosen now, if it is one of these. */
  value?: string;
  onChange: (name: string) => void;
}

/** A list of the actions that have no button of their own, under their headings. */
export function MoreActions({ value, onChange }: Props) {
  const groups = moreActions.value;
  const isHere = groups.some(([, names]) => value && names.includes(value));
  return (
    <select
      class="more-actions"
      aria-label="More actions"
      value={isHere ? value : ""}
      onChange={({ currentTarget }) => {
        const name = currentTarget.value;
        currentTarget.value = isHere && value ? value : ""; // until the take says otherwise
        onChange(name);
      }}
    >
      <option value="" disabled>
        More…
      </option>
      {groups.map(([heading, names]) => (
        <optgroup key={heading} label={heading}>
          {names.map((name) => (
            <option key={name} value={name}>
              {actionLabel(name)}
            </option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}
