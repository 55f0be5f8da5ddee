// An action's inputs and result: files first, then the other values.
import { h } from "../../lib/dom.js";
import { count } from "../../lib/format.js";
import { isStored } from "./files.js";
import { downloadOf, figureOf, kindOf } from "./media.js";
import { pairs, panel } from "./panel.js";

const MAX_FIGURES = 24;
const MAX_FILES = 100;
const MAX_VALUES = 16;
const MAX_CHARACTERS = 400;
const NOT_INPUT = new Set(["actionStatus", "agent", "dispatch", "endTime", "error", "execution", "result", "startTime"]);

const isNode = (value) => typeof value === "object" && value !== null;

export function inputOf(action, files) {
  const input = Object.fromEntries(Object.entries(action).filter(([name]) => !NOT_INPUT.has(name)));
  const parts = [...listOf([...filesIn(input).values()], files), ...valuesOf(input)];
  return parts.length ? panel("Input", ...parts) : null;
}

export function resultOf(action, files) {
  if (action.actionStatus !== "CompletedActionStatus") return null;
  const { result = null, ...input } = action;
  if (result === null) return panel("Result", h("p", { class: "muted" }, "It completed, and returned nothing."));
  if (!isNode(result)) return panel("Result", h("pre", { class: "action-code action-prose", tabindex: "0" }, String(result)));
  const all = [...filesIn(result).values()];
  const shown = filesToPreview(all, filesIn(input));
  const gallery = shown.length ? [h("div", { class: "media-gallery" }, ...shown.map((file) => figureOf(file, files)))] : [];
  const subject = result["@type"] === "UpdateAction" ? { ...result, object: undefined, ...result.object } : result;
  const parts = [...gallery, ...listOf(all.filter((file) => !shown.includes(file)), files), ...valuesOf(subject)];
  return panel("Result", ...(parts.length ? parts : [h("code", {}, JSON.stringify(result))]));
}

/** Chooses the files to preview. Results come before inputs, and all formats of a recording share one player. */
function filesToPreview(all, sent) {
  const showable = all.filter(kindOf);
  const made = showable.filter((file) => !sent.has(file.contentUrl));
  const chosen = made.length ? made : showable;
  const recordings = new Map();
  for (const file of chosen.filter((each) => kindOf(each) !== "picture")) {
    const key = `${kindOf(file)} ${(kindOf(file) !== "page" && file.isBasedOn) || file.contentUrl}`;
    if (!recordings.has(key)) recordings.set(key, file);
  }
  return [...recordings.values(), ...chosen.filter((file) => kindOf(file) === "picture")].slice(0, MAX_FIGURES);
}

function filesIn(value, found = new Map()) {
  if (isStored(value) && !found.has(value.contentUrl)) found.set(value.contentUrl, value);
  if (isNode(value)) for (const inner of Object.values(value)) filesIn(inner, found);
  return found;
}

function listOf(stored, files) {
  if (!stored.length) return [];
  const rows = stored.slice(0, MAX_FILES).map((file) => downloadOf(file, files));
  return [h("div", { class: "media-list" }, ...rows), ...remainder(stored.length - MAX_FILES)];
}

function valuesOf(node) {
  const entries = Object.entries(node).filter(([name]) => !name.startsWith("@"));
  const values = entries.map(([name, value]) => [name, textOf(value)]).filter(([, text]) => text);
  if (!values.length) return [];
  const clip = (text) => (text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text);
  return [pairs(values.slice(0, MAX_VALUES).map(([name, text]) => [name, clip(text)])), ...remainder(values.length - MAX_VALUES)];
}

function textOf(value) {
  if (value === undefined || isStored(value)) return "";
  if (!isNode(value)) return String(value);
  if (Array.isArray(value)) return value.map(textOf).filter(Boolean).join(value.some(isNode) ? "\n" : ", ");
  if (value["@type"] === "PropertyValue") return `${value.name}: ${textOf(value.value)} ${value.unitText ?? ""}`;
  if (value["@type"] && typeof value.name === "string") return value.name;
  const entries = Object.entries(value).filter(([name]) => name !== "@type");
  if (entries.length === 1 && entries[0][0] === "@id") return textOf(value["@id"]);
  return entries.map(([name, inner]) => [name, textOf(inner)]).filter(([, text]) => text).map((pair) => pair.join(": ")).join(", ");
}

function remainder(number) {
  return number > 0 ? [h("p", { class: "muted" }, `${count(number)} more are in the JSON.`)] : [];
}
