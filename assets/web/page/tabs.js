// Which screen is shown.

import { byId, write } from "./dom.js";
import { change, follow, now } from "./store.js";

const tabs = [...byId("tabs").querySelectorAll("button")];

function show() {
  for (const tab of tabs) {
    tab.ariaCurrent = String(tab.value === now.tab);
    byId(tab.value).hidden = tab.value !== now.tab;
  }
  byId("view").hidden = !["teach", "setup"].includes(now.tab);
  scrollTo(0, 0);
}

for (const tab of tabs) tab.onclick = () => change({ tab: tab.value });
follow(["tab"], show);
// The first screen says what is wrong. The others would only go stale.
follow(["connection"], () => now.connection === "refused" && change({ tab: "teach" }));
follow(["state"], () => {
  document.title = `${now.state?.project} – fewcam`;
  write(byId("title"), now.state?.project ?? "fewcam");
});
// The style sheet keeps whatever gets the focus from hiding behind these.
for (const id of ["view", "footer"]) {
  const measure = () => document.documentElement.style.setProperty(`--${id}-height`, `${byId(id).offsetHeight}px`);
  new ResizeObserver(measure).observe(byId(id));
}
show();
