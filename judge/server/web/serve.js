// Every page works without this. It signs in, counts down, takes dropped files, and keeps parts fresh.

// A link's token is in its fragment, and goes to the server in a form's body, which no proxy logs.
function signInByLink() {
  const field = document.querySelector("[name=token]");
  if (!field || !location.hash.startsWith("#token")) return;
  field.value = location.hash;
  history.replaceState(null, "", location.pathname);
  field.form.submit();
}
signInByLink();
addEventListener("hashchange", signInByLink);  // a link opened over this page does not load it again

for (const clock of document.querySelectorAll("[data-left]")) {
  const end = Date.now() + 1000 * clock.dataset.left;  // by the server's clock, not this one's
  setInterval(() => {
    const left = Math.floor((end - Date.now()) / 1000);
    const [days, hours, minutes] = [left / 86400, left / 3600 % 24, left / 60 % 60].map(Math.floor);
    const words = days ? `${days} d ${hours} h` : hours ? `${hours} h ${minutes} min` : `${minutes} min ${left % 60} s`;
    clock.textContent = left < 0 ? "No time left" : `${words} left`;
    if (left < 0 && "starts" in clock.dataset && !document.querySelector("textarea")?.value) {
      delete clock.dataset.starts;
      location.reload();
    }
  }, 500);
}

// A double click would send a form twice, and show only that the second was refused.
let lastSent = 0;
addEventListener("submit", (event) => {
  if (Date.now() - lastSent < 5000) event.preventDefault();
  else lastSent = Date.now();
});
addEventListener("pageshow", () => { lastSent = 0; });

for (const form of document.querySelectorAll(".upload")) {
  const [zone, input] = [form.querySelector(".drop"), form.querySelector("[type=file]")];
  const weigh = () => {
    const most = Math.max(64 << 20, form.dataset.most);  // as in guard.py; the server sifts it
    const isOver = [...input.files].reduce((sum, file) => sum + file.size, 0) > most;
    input.setCustomValidity(isOver ? `An upload may have ${most >> 20} MB. Leave out .git and what your tools made.` : "");
  };
  input.addEventListener("change", weigh);
  const notePasted = () => {
    form.elements.suffix.required = Boolean(form.elements.source.value.trim());
    form.querySelector("details").open ||= form.elements.suffix.required;
  };
  form.addEventListener("input", notePasted);
  addEventListener("pageshow", () => setTimeout(notePasted));  // after Back, it is filled in again
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  addEventListener("dragleave", () => zone.classList.remove("over"));
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    zone.classList.remove("over");
    input.files = event.dataTransfer.files;
    weigh();
    if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
      input.setCustomValidity("Pack a folder into a zip first.");
      input.reportValidity();
    }
  });
}

// A part with `data-every` is fetched again after so many seconds, and less often as time goes by.
const drawn = new Map([...document.querySelectorAll("[data-every]")].map((part) => [part, part.innerHTML]));
const CONTROLS = "a[href], button, input, [tabindex]";

function redraw(part, fresh) {
  const box = part.querySelector(".filter input");
  const focus = [...part.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  drawn.set(part, fresh.innerHTML);
  part.replaceChildren(...fresh.childNodes);
  if (box) part.querySelector(".filter input")?.replaceWith(box);
  dispatchEvent(new Event("input"));  // for the search box
  part.querySelectorAll(CONTROLS)[focus]?.focus({ preventScroll: true });
}

function refreshLater(count) {
  const seconds = Math.min(...[...drawn.keys()].map((part) => part.dataset.every ?? Infinity));
  if (seconds < Infinity) setTimeout(refresh, 1000 * Math.max(seconds, Math.min(count / 5, 5)), count + 1);
}

async function refresh(count) {
  try {
    const reply = document.hidden ? null : await fetch(location.href, { redirect: "error" });
    const page = reply?.ok && new DOMParser().parseFromString(await reply.text(), "text/html");
    const [was, is] = [document, page || document].map((each) => each.querySelector("[name=phase]").content);
    if (was !== is && ![...document.querySelectorAll("textarea, [type=file]")].some((each) => each.value)) location.reload();
    for (const [part, html] of page ? drawn : []) {
      const fresh = page.getElementById(part.id);
      if (fresh.dataset.every) part.dataset.every = fresh.dataset.every;
      else delete part.dataset.every;
      if (fresh.innerHTML !== html) redraw(part, fresh);
    }
  } catch {
    // The server may be starting again.
  }
  refreshLater(count);
}

refreshLater(0);
