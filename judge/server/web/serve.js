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
    const isOver = new Blob([form.elements.source.value.replaceAll("\n", "\r\n")]).size > form.dataset.most;
    form.elements.source.setCustomValidity(isOver ? `Source may have ${form.dataset.most >> 10} KB.` : "");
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

// The time left is by the server's clock, and each reply sets it right.
let end;
function setClock(page) {
  end = performance.now() + 1000 * (page.querySelector("[data-left]")?.dataset.left ?? Infinity);
}

// In the words of request.py.
function showClock(clock) {
  const left = (end - performance.now()) / 1000;
  const isCountdown = clock.matches("[role=timer]");
  const whole = Math.max(0, isCountdown ? Math.ceil(left) : Math.floor(left));
  const [days, hours, minutes, seconds] = [whole / 86400, whole / 3600 % 24, whole / 60 % 60, whole % 60].map(Math.floor);
  if (isCountdown) {
    clock.firstChild.textContent = days ? `${days} ${days > 1 ? "days" : "day"}` : "";
    clock.lastChild.textContent = [hours, ...[minutes, seconds].map((each) => `${each}`.padStart(2, "0"))].join(":");
  } else {
    const words = days ? `${days} d ${hours} h` : hours ? `${hours} h ${minutes} min` : `${minutes} min ${seconds} s`;
    clock.textContent = left < 0 ? "No time left" : `${words} left`;
  }
}

// A page that has a part with `data-every` is fetched again after so many seconds, and less often as
// time goes by. Any other asks only for the news. Either reply has the phase and the notices.
const NEWS_SECONDS = 10, PATIENCE_SECONDS = 30;
const CONTROLS = "a[href], button, input, [tabindex]";
const phase = document.querySelector("[name=phase]"), news = document.getElementById("news");
const isPosted = "posted" in phase.dataset;  // to load it again would be to send its form again
const drawn = new Map([...document.querySelectorAll("[data-every], #notices, #news")].map((part) => [part, part.innerHTML]));
let due, count = 0;

const ownSeconds = () => isPosted ? Infinity : Math.min(...[...drawn.keys()].map((part) => part.dataset.every ?? Infinity));

function redraw(part, fresh) {
  const box = part.querySelector(".filter input");
  const focus = [...part.querySelectorAll(CONTROLS)].indexOf(document.activeElement);
  drawn.set(part, fresh.innerHTML);
  part.replaceChildren(...fresh.childNodes);
  if (box) part.querySelector(".filter input")?.replaceWith(box);
  dispatchEvent(new Event("input"));  // for the search box
  part.querySelectorAll(CONTROLS)[focus]?.focus({ preventScroll: true });
  if (part === news) [news.className, news.hidden] = ["fresh", false];
}
news.addEventListener("click", (event) => { news.hidden = event.target.matches("button"); });

function isEdited(field) {
  if (field.options) return field.selectedIndex > 0;
  return field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
}

// A new link is shown only for a while, so a reload could lose that too.
function hasAnythingToLose() {
  const fields = [...document.querySelectorAll("form :is(input, select, textarea)")];
  return isPosted || lastSent || document.querySelector("#link, #links") || fields.some(isEdited);
}

// Returns whether the page is being loaded again.
async function refresh() {
  const address = ownSeconds() < Infinity ? location.href : phase.dataset.news;
  const headers = { Prefer: "wait=3" };  // a verdict then comes as soon as there is one
  const reply = await fetch(address, { headers, redirect: "error", signal: AbortSignal.timeout(1000 * PATIENCE_SECONDS) });
  if (!reply.ok) return false;
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const now = page.querySelector("[name=phase]").content;
  if (now !== phase.content && !hasAnythingToLose()) {
    location.reload();
    return true;
  }
  setClock(page);
  if (now !== phase.content) document.querySelector("header").replaceWith(page.querySelector("header"));
  phase.content = now;
  for (const [part, html] of drawn) {
    const fresh = page.getElementById(part.id);
    if (!fresh) continue;
    if (fresh.dataset.every) part.dataset.every = fresh.dataset.every;
    else delete part.dataset.every;
    if (fresh.innerHTML !== html) redraw(part, fresh);
  }
  return false;
}

// Once the time is up it asks every second, until the server says so too.
function refreshLater() {
  const seconds = ownSeconds() < Infinity ? Math.max(ownSeconds(), Math.min(count++ / 5, 5)) : NEWS_SECONDS;
  const now = performance.now();
  due = Math.min(now + 1000 * seconds, end > now ? end + 100 : now + 1000);
}

setClock(document);
refreshLater();
setInterval(async () => {
  if (document.hidden) return;
  document.querySelectorAll("[data-left]").forEach(showClock);
  if (performance.now() < due) return;
  due = performance.now() + 1000 * PATIENCE_SECONDS;
  const isLeaving = await refresh().catch(() => false);  // the server may be starting again
  if (!isLeaving) refreshLater();
}, 100);
