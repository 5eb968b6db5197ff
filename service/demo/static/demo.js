// Two conveniences: vital signs are sent as they are typed, and a file can be dropped anywhere on the first screen.
const TYPING_PAUSE_MS = 350;
const UNREACHABLE = "The demo did not answer. Is it still running?";

const byId = (id) => document.getElementById(id);

function followVitalSigns(form) {
  let timer;
  let edits = 0;
  // One at a time, so that an earlier value can never be the last to be charted.
  let sending = Promise.resolve();

  async function send(edit) {
    if (edit !== edits) return;
    const invalid = form.querySelector("input:invalid");
    if (invalid) return fail(`That must be a number from ${invalid.min} to ${invalid.max}.`);
    try {
      const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (edit !== edits) return;
      if (!page.getElementById("cards")) return fail(page.getElementById("problem")?.textContent ?? UNREACHABLE);
      for (const id of ["cards", "entries"]) byId(id).replaceWith(page.getElementById(id));
      byId("trouble").textContent = "";
      byId("announcement").textContent = document.querySelector(".card h2")?.textContent ?? "";
    } catch {
      fail(UNREACHABLE);
    }
  }

  function fail(text) {
    byId("trouble").textContent = text;
  }

  form.addEventListener("input", () => {
    const edit = ++edits;
    // Until the new card comes, the old one speaks of other values and must not be acted on.
    byId("cards").setAttribute("aria-busy", "true");
    byId("cards").inert = true;
    clearTimeout(timer);
    timer = setTimeout(() => (sending = sending.then(() => send(edit))), TYPING_PAUSE_MS);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
}

function takeFiles(form) {
  const { bundle } = form.elements;
  const showDragging = (on) => document.body.classList.toggle("dragging", on);
  bundle.addEventListener("change", () => bundle.files.length && form.submit());
  // After Back, choosing the same file again must count as a change.
  window.addEventListener("pageshow", () => form.reset());
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    showDragging(true);
  });
  document.addEventListener("dragleave", () => showDragging(false));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    showDragging(false);
    bundle.files = event.dataTransfer.files;
    if (bundle.files.length) form.submit();
  });
}

document.documentElement.classList.add("scripted");
if (byId("vital-signs")) followVitalSigns(byId("vital-signs"));
if (byId("drop")) takeFiles(byId("drop"));
