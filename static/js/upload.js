/** The Import screen's drop zone: sends files and folders, then opens their preview. */

import { csrfHeader } from "./api.js";
import { byId } from "./dom.js";

const FILES_A_REQUEST = 200; // the server keeps each one open until its request ends

const zone = byId("dropzone");
const bar = byId("sending");
const problem = byId("upload-error");

/** @typedef {{file: File, path: string}} Chosen */

/** @param {FileSystemEntry} entry @returns {Promise<Chosen[]>} */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, path: entry.fullPath }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    const visible = entries.filter(({ name }) => !name.startsWith("."));
    found.push(...(await Promise.all(visible.map(filesUnder))));
  }
}

/** `fetch` cannot say how much has been sent. Gives the upload's name. */
function post(chosen, upload, onProgress) {
  const form = new FormData();
  form.set("upload", upload);
  form.set("paths", JSON.stringify(chosen.map(({ path }) => path)));
  for (const { file } of chosen) form.append("file", file, "file");
  const request = new XMLHttpRequest();
  request.open("POST", zone.dataset.uploads);
  for (const header of Object.entries(csrfHeader())) request.setRequestHeader(...header);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  return new Promise((resolve, reject) => {
    request.onloadend = () => {
      if (request.status === 201) return resolve(request.response.upload);
      const cause = request.status ? `the server answered ${request.status}` : "no connection";
      reject(new Error(request.response?.detail ?? `The files could not be sent: ${cause}.`));
    };
    request.send(form);
  });
}

/** @param {Chosen[] | Promise<Chosen[]>} choice */
async function send(choice) {
  if (!bar.hidden) return;
  [problem.hidden, bar.hidden] = [true, false];
  try {
    const chosen = await choice;
    if (!chosen.length) throw new Error("There are no files in that.");
    let upload = "";
    for (let at = 0; at < chosen.length; at += FILES_A_REQUEST) {
      const part = chosen.slice(at, at + FILES_A_REQUEST);
      const show = (share) => (bar.value = (at + share * part.length) / chosen.length);
      upload = await post(part, upload, show);
    }
    location.assign(`${zone.dataset.preview}${upload}/`);
  } catch (error) {
    [problem.textContent, problem.hidden] = [error.message, false];
  }
  bar.hidden = true;
}

const named = (files) =>
  [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

for (const input of zone.querySelectorAll("[type=file]")) {
  const sendChosen = () => {
    send(named(input.files));
    input.value = "";
  };
  input.addEventListener("change", sendChosen);
  if (input.files.length) sendChosen(); // they were chosen before this script had come
}

// The whole page takes a drop, so that one beside the zone does not make the browser open the file.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  const { types, items, files } = event.dataTransfer;
  if (!types.includes("Files")) return;
  event.preventDefault();
  zone.classList.remove("over");
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  const inFolders = () => Promise.all(entries.map(filesUnder)).then((found) => found.flat());
  send(entries.length ? inFolders() : named(files));
});
