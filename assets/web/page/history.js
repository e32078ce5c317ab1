// The kept events of one day, and correcting them.

import { address, ask } from "./api.js";
import { byId, input, make, select, showList, showOptions, write } from "./dom.js";
import { choose } from "./question.js";
import { followEdits, followProject, now } from "./store.js";
import { counted } from "./words.js";

const PAGE = 60;
const NONE = "None of these";

/** @typedef {{hour: number, time: string, label: string | null, count: number}} Total */

const [day, label, hour, list] = [input("day"), select("history-label"), select("history-hour"), byId("events")];
/** @type {KeptEvent[]} */
let events = [];
let [limit, version] = [PAGE, 0];

/** @param {string} time As the clock of the computer that runs fewcam showed it. */
const clockOf = (time) => time.slice(11, 19);

/** @param {KeptEvent} event */
async function correct({ id, time }) {
  /** @type {[number, string][]} */
  const classes = now.state?.classes.map((each) => [each.number, each.name]) ?? [];
  const number = await choose(`What was it at ${clockOf(time)}? Its picture is taught too.`, [...classes, [0, NONE]]);
  if (number) await ask("POST", `api/history/${id}/correction`, { json: { class: Number(number) || null } });
}

/** @param {KeptEvent} event */
function newTile(event) {
  const picture = make("img", { loading: "lazy", src: address(`api/history/${event.id}/picture.jpg`), alt: "" });
  picture.onerror = () => picture.remove();
  return make("li", {}, make("button", { onclick: () => correct(event), title: "Correct it" }, picture, make("span")));
}

function showEvents() {
  showList(
    list,
    events.slice(0, limit),
    (event) => event.id,
    newTile,
    (item, event) => {
      const score = event.score === null || !event.label ? "" : `${Math.round(100 * event.score)}%`;
      const words = [clockOf(event.time), event.zone && `${event.zone}:`, event.label ?? NONE, score, event.direction];
      write(/** @type {Element} */ (item.querySelector("span")), words.filter(Boolean).join(" "));
    },
  );
  byId("more-events").hidden = events.length <= limit;
}

/** @param {Total[]} totals */
function showChart(totals) {
  const counts = Array(24).fill(0);
  for (const { time, count } of totals) counts[Number(time.slice(11, 13))] += count;
  const most = Math.max(...counts, 1);
  const bars = counts.map((count, at) => {
    const bar = make("span", { title: `${at}:00 – ${count}` }, at % 3 ? "" : String(at));
    bar.style.setProperty("--share", `${(100 * count) / most}%`);
    return bar;
  });
  byId("chart").replaceChildren(...bars);
  byId("chart").ariaLabel =
    `Events by hour: ${counts.flatMap((count, at) => (count ? `${count} from ${at}:00` : [])).join(", ")}`;
  byId("chart").hidden = !totals.length;
}

async function load() {
  const own = ++version;
  /** @type {{day: string, recording: boolean, events: KeptEvent[], hours: Total[]} | null} */
  const stored = await ask("GET", "api/history", { query: { day: day.value, label: label.value, hour: hour.value } });
  if (!stored || own !== version) return;
  const totals = stored.hours.filter((each) => !label.value || each.label === label.value);
  const labels = new Set([...stored.hours.map((each) => each.label ?? ""), label.value].filter(Boolean));
  /** @type {Map<string, number>} */
  const sums = new Map();
  for (const each of totals) sums.set(each.label ?? NONE, (sums.get(each.label ?? NONE) ?? 0) + each.count);
  showOptions(label, [
    ["", "Every label"],
    ...[...labels].map((name) => /** @type {[string, string]} */ ([name, name])),
  ]);
  showOptions(hour, [
    ["", "All day"],
    ...stored.hours.map((each) => /** @type {[number, string]} */ ([each.hour, each.time.slice(11, 16)])),
  ]);
  day.value = stored.day;
  input("recording").checked = stored.recording;
  events = stored.events;
  const inAll = [...sums].map(([name, count]) => `${count} × ${name}`).join(", ");
  const listed = `${counted(events.length, "event")} below, the newest first. Choose one to correct it.`;
  write(
    byId("history-count"),
    `${inAll && `On this day: ${inAll}. `}${events.length ? listed : "No event is kept for this time."}`,
  );
  showChart(totals);
  showEvents();
}

day.onchange = () => {
  hour.value = "";
  load();
};
label.onchange = hour.onchange = byId("refresh-history").onclick = load;
byId("more-events").onclick = () => {
  limit += PAGE;
  showEvents();
};
input("recording").onchange = async () => {
  await ask("PUT", "api/history/recording", { json: { recording: input("recording").checked } });
  await load();
};
followProject(() => list.replaceChildren());
followEdits("history", load);
