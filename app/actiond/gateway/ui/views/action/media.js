// One stored file, shown in place as a picture, a player or a page, or offered as a download.
import { h } from "../../lib/dom.js";
import { bytes } from "../../lib/format.js";
import { toast } from "../../lib/widgets.js";

const KINDS = {
  picture: /^image\/(png|jpeg|gif|webp|avif|bmp|svg\+xml)$/,
  video: /^video\/(mp4|webm|ogg)$/,
  audio: /^audio\/(mpeg|mp4|ogg|webm|flac|(x-)?wav)$/,
  page: /^text\/html$/,
};

const formatOf = (file) => String(file.encodingFormat ?? "").split(";")[0];
const nameOf = (file) => (typeof file.name === "string" ? file.name : "file");

export const kindOf = (file) => Object.keys(KINDS).find((kind) => KINDS[kind].test(formatOf(file)));

export function figureOf(file, files) {
  const kind = kindOf(file);
  const stage = h("div", { class: "media-stage" });
  const fail = () => stage.replaceChildren(h("p", { class: "muted" }, "This file cannot be shown here. Download it instead."));
  if (kind === "page") {
    const frame = h("iframe", { sandbox: "", title: nameOf(file), referrerpolicy: "no-referrer" });
    files.fill(frame, file).then(() => stage.append(frame), fail);
  } else {
    const element = kind === "picture"
      ? h("img", { alt: nameOf(file), onerror: fail })
      : h(kind, { controls: true, preload: "metadata", "aria-label": nameOf(file), onerror: fail });
    stage.append(element);
    files.load(element, file).catch(fail);
  }
  const isPlain = kind === "page" && !files.direct(file);
  return h("figure", { class: `media media-${kind}` }, stage,
    h("figcaption", {}, downloadOf(file, files),
      isPlain && h("small", { class: "muted" }, "Another key's page is shown without its styles and pictures. The download has them.")));
}

export function downloadOf(file, files) {
  async function save(event) {
    if (files.direct(file)) return;
    event.preventDefault();
    try {
      h("a", { href: await files.bytesUrl(file), download: nameOf(file) }).click();
    } catch (problem) {
      toast(`The file cannot be downloaded: ${problem.detail ?? problem.message}`);
    }
  }
  const facts = [
    file.width > 0 && file.height > 0 && `${file.width} × ${file.height}`,
    Number.isFinite(file.contentSize) && bytes(file.contentSize),
  ];
  return h("div", { class: "media-file" },
    h("a", { href: files.direct(file) || file.contentUrl, download: nameOf(file), title: formatOf(file), onclick: save }, nameOf(file)),
    h("span", { class: "muted" }, facts.filter(Boolean).join(" · ")));
}
