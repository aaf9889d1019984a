// Holds one specimen's photos, and asks the server again whenever they or the hardness change.

const form = document.querySelector("form");
const [hardness, chosen, clear, status, result] = ["hardness", "chosen", "clear", "status", "result"].map((id) =>
  document.getElementById(id),
);
const invitation = chosen.textContent;
let photos = [];
let asking = new AbortController();

function say(message, isError = false) {
  status.textContent = message;
  status.classList.toggle("error", isError);
}

function hold(files) {
  photos = files;
  chosen.textContent = photos.map((photo) => photo.name).join(", ") || invitation;
  clear.hidden = !photos.length;
}

function add(files) {
  const all = [...photos, ...files];
  const limits = form.dataset;
  if (all.length > limits.photos) return say(`A specimen may have up to ${limits.photos} photos.`, true);
  if (all.reduce((bytes, photo) => bytes + photo.size, 0) > limits.megabytes * 1e6)
    return say(`The photos may have up to ${limits.megabytes} MB in all.`, true);
  hold(all);
  ask();
}

function forgetAnswer() {
  asking.abort();
  asking = new AbortController();
  result.replaceChildren();
}

async function refused(response, leftOut) {
  const { detail } = await response.json();
  const unreadable = response.headers.get("Unreadable-Photo");
  if (unreadable === null) return say(leftOut + detail, true);
  hold(photos.filter((_, position) => position !== Number(unreadable)));
  ask(`${leftOut}Left out ${detail}. `);
}

async function ask(leftOut = "") {
  if (!photos.length) return say(leftOut || "Add a photo first.", true);
  forgetAnswer();
  const body = new FormData();
  for (const photo of photos) body.append("photos", photo);
  body.append("hardness", hardness.value.trim());
  const { signal } = asking;
  try {
    // A heat map takes many passes through the network, so the answer comes first.
    for (const explain of [false, true]) {
      say(explain ? "Finding the evidence…" : "Identifying…");
      body.set("explain", explain);
      const response = await fetch("answer", { method: "POST", body, signal });
      if (!response.ok) return await refused(response, leftOut);
      result.innerHTML = await response.text(); // The server has escaped every name in it.
    }
    say(leftOut, Boolean(leftOut));
  } catch (error) {
    if (error.name !== "AbortError") say("The server did not answer. Is it still running?", true);
  }
}

for (const input of form.querySelectorAll("[type=file]"))
  input.addEventListener("change", () => {
    add([...input.files]);
    input.value = "";
  });
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  add([...event.dataTransfer.files]);
});
hardness.addEventListener("change", () => photos.length && ask());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  ask();
});
clear.addEventListener("click", () => {
  forgetAnswer();
  hold([]);
  form.reset();
  say("");
});
