import { Button } from "../ui/controls";
import { participant } from "./answers";
import { JoinDialog, SurveyList } from "./Desk";
import { Questions } from "./Questions";
import "./survey.css";
import { due, form, isSurveyMenuOpen, openSurveyMenu } from "./taking";

const CLIPBOARD = "M9 5H6v15.5h12V5h-3M9 3.5h6v3H9zM9 11.5h6M9 15.5h4";

export function SurveyButton() {
  const who = participant.value;
  return (
    <Button
      label="Survey"
      icon={CLIPBOARD}
      bare
      pressed={who !== null}
      tip={who === null ? "Take part in a survey" : `Survey: taking part as ${who}`}
      onClick={openSurveyMenu}
    />
  );
}

export function Survey() {
  const [who, [survey]] = [participant.value, due.value];
  if (!form.value) return null;
  if (survey !== undefined) {
    return <Questions key={`${survey} ${who}`} form={form.value} survey={survey} />;
  }
  if (!isSurveyMenuOpen.value) return null;
  return who === null ? (
    <JoinDialog form={form.value} />
  ) : (
    <SurveyList form={form.value} who={who} />
  );
}
