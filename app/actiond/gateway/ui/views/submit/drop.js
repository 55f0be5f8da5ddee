// Submits dropped files to the action type that accepts their media type, or else puts them in a form.
import { h } from "../../lib/dom.js";
import { navigate } from "../../lib/router.js";
import { toast } from "../../lib/widgets.js";
import { send } from "./submission.js";
import { formUrl, loadTypes } from "./types.js";

// Browsers know no media type for some formats, so the file extension is checked too.
const OBJECT_TYPES = [
  ["ImageObject", /^image\/|\.(heic|psd|eps|emf|wmf|jp2|pdf)$/i],
  ["VideoObject", /^video\/|\.mkv$/i],
  ["AudioObject", /^audio\//],
  ["ScholarlyArticle", /\.(docx?|odt|rtf)$/i],
];

/** Holds dropped files until a form takes them. */
export const held = [];

function typeFor(file, types) {
  const [kind] = OBJECT_TYPES.find(([, pattern]) => pattern.test(`${file.type} ${file.name}`)) ?? [];
  const takers = types.filter((type) => kind && type.needsOnlyFile && type.objectTypes.includes(kind));
  return takers.length === 1 ? takers[0] : undefined;
}

async function accept(files) {
  if (!files.length) return;
  try {
    const types = (await loadTypes()).filter((type) => type.fileProperty);
    const takers = files.map((file) => typeFor(file, types));
    if (!types.length) toast("No action type here takes a file");
    else if (takers.every(Boolean)) await submitEach(files, takers);
    else if (files.length > 1) toast(`No one type takes ${files[takers.indexOf(undefined)].name}, so nothing was sent. Drop it alone`);
    else openForm(files, types);
  } catch (problem) {
    toast(`The upload failed: ${problem.detail ?? problem.message}`);
  }
}

async function submitEach(files, takers) {
  const banner = h("div", { class: "drop-banner", role: "status" });
  document.body.append(banner);
  try {
    let action;
    for (const [index, file] of files.entries()) {
      const { method, path, fileProperty } = takers[index];
      banner.textContent = `Uploading ${file.name}${files.length > 1 ? ` (${index + 1} of ${files.length})` : ""}…`;
      action = await send({ method, path, action: {}, files: [[fileProperty, file]] });
    }
    navigate(files.length === 1 ? `#/actions/${action.execution.id}` : "#/actions");
  } finally {
    banner.remove();
  }
}

function openForm(files, types) {
  held.splice(0, held.length, ...files);
  // The query makes the view mount again if it is already open.
  navigate(`${types.length === 1 ? formUrl(types[0]) : "#/submit"}?dropped=${Date.now()}`);
}

export function dropZone() {
  const input = h("input", { type: "file", multiple: true, class: "drop-input", onchange });
  function onchange() {
    accept([...input.files]);
    input.value = "";
  }
  const zone = h("label", { class: "drop-zone" }, input,
    h("span", { class: "drop-arrow", "aria-hidden": "true" }, "↑"),
    h("span", {}, h("strong", {}, "Drop a photo, a video or a document"),
      h("span", { class: "muted" }, "anywhere on this page, or click to choose one, and watch it run")));
  loadTypes().then((types) => (zone.hidden = !types.some((type) => type.fileProperty)), () => (zone.hidden = true));
  return zone;
}

export function acceptDropsAnywhere() {
  const veil = h("div", { class: "drop-veil" }, h("strong", {}, "Drop to upload"));
  const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
  let depth = 0;
  addEventListener("dragenter", (event) => {
    if (hasFiles(event) && (depth += 1) === 1) document.body.append(veil);
  });
  addEventListener("dragleave", (event) => {
    if (hasFiles(event) && (depth = Math.max(0, depth - 1)) === 0) veil.remove();
  });
  addEventListener("dragover", (event) => {
    if (hasFiles(event)) event.preventDefault();
  });
  addEventListener("drop", (event) => {
    depth = 0;
    veil.remove();
    if (!hasFiles(event)) return;
    event.preventDefault();
    const { files } = event.dataTransfer;
    // On a form that takes a file, the drop fills it in, and what was typed stays.
    const picker = event.target.closest?.(".submit-file") ?? document.querySelector(".submit-file");
    if (!picker) accept([...files]);
    else if (files.length > 1 && !picker.multiple) toast("This field takes one file");
    else {
      picker.files = files;
      picker.dispatchEvent(new Event("input", { bubbles: true }));
    }
  });
}
