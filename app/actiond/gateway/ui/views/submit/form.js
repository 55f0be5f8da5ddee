// The form for one action type, beside the same request as a curl line.
import { hasKey } from "../../lib/api.js";
import { h, replace } from "../../lib/dom.js";
import { navigate } from "../../lib/router.js";
import { copyButton, notice } from "../../lib/widgets.js";
import { controlFor, jsonControl } from "./controls.js";
import { field, propertyFields, showFaults } from "./fields.js";
import { curlOf, send, submissionOf } from "./submission.js";

const FOLDED = ["dispatch", "@id", "agent"];
const IMPLIED = ["@context", "@type"];

export function formFor(type, dropped, signal) {
  const { fields, nodes } = fieldsOf(type);
  const refusal = h("div", { class: "submit-refusal" });
  const submit = h("button", { type: "submit", class: "primary" }, "Submit");
  const curl = h("pre", { class: "submit-curl", tabindex: "0" });
  const curlHint = h("p", { class: "muted submit-hint" });
  const form = h("form", { class: "card submit-form", novalidate: true, onsubmit, oninput: update, onkeydown },
    ...nodes, refusal, h("div", { class: "row" }, submit));

  function update() {
    const submission = submissionOf(type, fields);
    const [fault] = submission.faults;
    curl.textContent = curlOf(submission);
    curlHint.textContent = [
      fault && `Not complete yet: ${fault.field.path.join(".") || "Other properties"} ${fault.detail}.`,
      submission.files.length && "Run it in the folder that holds the file.",
      hasKey() && "Set ACTIOND_API_KEY to your key first.",
    ].filter(Boolean).join(" ");
  }

  function onkeydown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    if (!(event.ctrlKey || event.metaKey || event.target.matches(".submit-line"))) return;
    event.preventDefault();
    form.requestSubmit();
  }

  function refuse(faults) {
    const unplaced = showFaults(fields, faults).map((text) => h("p", {}, text));
    replace(refusal, unplaced.length ? notice("error", "The service did not accept it", ...unplaced) : "");
  }

  async function onsubmit(event) {
    event.preventDefault();
    const submission = submissionOf(type, fields);
    refuse(submission.faults);
    if (submit.disabled || submission.faults.length) return;
    submit.disabled = true;
    submit.textContent = submission.files.length ? "Uploading…" : "Submitting…";
    try {
      navigate(`#/actions/${(await send(submission, signal)).execution.id}`);
    } catch (problem) {
      refuse(problem.errors?.length ? problem.errors : [{ detail: problem.detail ?? problem.message }]);
      submit.disabled = false;
      submit.textContent = "Submit";
    }
  }

  const picker = fields.find((each) => each.isFile)?.input;
  if (picker && dropped.length) {
    const transfer = new DataTransfer();
    for (const file of picker.multiple ? dropped : dropped.slice(0, 1)) transfer.items.add(file);
    picker.files = transfer.files;
  }
  update();
  return h("div", { class: "submit-columns" }, form,
    h("section", { class: "card submit-request", "aria-label": "As curl" },
      h("header", {}, h("h2", {}, "The same request"), copyButton(() => curl.textContent)), curl, curlHint));
}

function fieldsOf({ variables, body, resolve }) {
  const fields = variables.map((variable) => {
    const schema = resolve(variable.schema);
    const control = controlFor(schema, resolve, variable.required);
    if ("const" in schema) control.input.selectedIndex = 1;
    return { ...field(variable.name, variable.name.split("."), control, { ...schema, required: variable.required }), variable };
  });
  const nodes = fields.map((each) => each.node);
  if (!body) return { fields, nodes };
  const names = Object.keys(body.properties);
  const isRequired = (name) => body.required?.includes(name);
  const own = names.filter((name) => isRequired(name) || ![...FOLDED, ...IMPLIED].includes(name));
  nodes.push(...propertyFields(body, own, resolve, fields));
  if (!nodes.length) nodes.push(h("p", { class: "muted" }, "This type needs no input."));
  const folded = propertyFields(body, FOLDED.filter((name) => names.includes(name) && !own.includes(name)), resolve, fields);
  fields.push(field("Other properties", [], jsonControl()));
  nodes.push(h("details", { class: "submit-more" },
    h("summary", {}, "Priority, delay and other options"), h("div", {}, ...folded, fields.at(-1).node)));
  return { fields, nodes };
}
