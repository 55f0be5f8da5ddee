// A form for each of an action's open questions.
import { answerForm } from "../../components/answer-form.js";
import { json } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { toast } from "../../lib/widgets.js";
import { hasEnded } from "./follow.js";
import { panel } from "./panel.js";

export function openQuestions(onAnswer) {
  const node = h("div", { class: "action-slot" });
  // A form is kept once made, so that what was typed is still there if its question opens again.
  const forms = new Map();

  function add({ name, description, schema, url }) {
    const form = answerForm(schema, async (body) => {
      await json("POST", url, { body, headers: { "Content-Type": "application/json" } });
      toast("The answer was sent");
      await onAnswer();
    });
    const card = panel(`Question: ${name}`, h("p", { class: "question-text" }, description), form.node);
    forms.set(name, { card, showRefusal: form.showRefusal });
    node.append(card);
  }

  function draw(action) {
    const open = (!hasEnded(action) && action.execution.questions) || [];
    for (const question of open) if (!forms.has(question.name)) add(question);
    for (const [name, { card, showRefusal }] of forms) {
      const question = open.find((each) => each.name === name);
      card.hidden = !question;
      showRefusal(question?.lastRefusal);
    }
  }

  return { node, draw };
}
