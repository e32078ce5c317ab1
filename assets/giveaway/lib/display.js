// Showing an answer: in words, as bars, and as outlines on the picture. Names are only ever set as text.

/** @type {(id: string) => any} */
export const element = (id) => document.getElementById(id);

const [NO_LABEL, FAILED_COLOUR, NAMED_ZONES] = ["None of these", "#ff4040", 4];

/**
 * Only if it differs, since a screen reader announces each change.
 * @type {(id: string, text: string) => void}
 */
export function write(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @type {(project: Project, label: string | null) => string} */
const colourOf = (project, label) => project.classes.find((each) => each.name === label)?.colour ?? "#ffffff";

/** @type {(project: Project, answer: Answer) => string} */
function summary(project, { label, zones, counts, failed }) {
  if (failed) return failed.length ? `Fail: ${failed.join(", ")}` : "Pass";
  if (!zones || !counts) return label ?? NO_LABEL;
  if (project.zones.length <= NAMED_ZONES) {
    return project.zones.map(({ name }) => `${name}: ${zones[name].label ?? "unknown"}`).join("; ");
  }
  const unknown = Object.values(zones).filter((zone) => !zone.label).length;
  const totals = [...Object.entries(counts), ["unknown", unknown]].filter(([, count]) => count);
  return totals.map(([name, count]) => `${count} × ${name}`).join(", ");
}

/**
 * With no answer, everything is cleared.
 * @param {Project} project
 * @param {Answer} [answer]
 */
export function showAnswer(project, answer) {
  write("answer", answer ? summary(project, answer) : "");
  const rows = project.zones.length
    ? project.zones.map(({ name }) => {
        const zone = answer?.zones?.[name];
        const text = zone ? `${name}: ${zone.label ?? "unknown"}` : name;
        return {
          text,
          score: zone?.label ? zone.scores[zone.label] : 0,
          colour: colourOf(project, zone?.label ?? null),
        };
      })
    : project.classes.map(({ name, colour }) => ({ text: name, score: answer?.scores[name] ?? 0, colour }));
  const list = element("scores");
  list.classList.toggle("doubted", !answer?.label && !answer?.zones);
  rows.forEach(({ text, score, colour }, at) => {
    const row = list.children[at] ?? list.appendChild(element("row").content.firstElementChild.cloneNode(true));
    row.children[0].textContent = text;
    row.children[1].textContent = answer ? `${Math.round(100 * score)}%` : "";
    row.style.setProperty("--score", score);
    row.style.setProperty("--colour", colour);
  });
}

/**
 * @param {Project} project
 * @param {Answer} answer
 * @param {{width: number, height: number, region: Box | null, mirrored: boolean}} picture
 */
export function paintOutlines(project, answer, { width, height, region, mirrored }) {
  /** @type {HTMLCanvasElement} */
  const canvas = element("overlay");
  const fit = Math.min(canvas.clientWidth / width, canvas.clientHeight / height) * devicePixelRatio;
  [canvas.width, canvas.height] = [Math.round(width * fit), Math.round(height * fit)];
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const lineHeight = 14 * devicePixelRatio;
  Object.assign(context, { lineWidth: 2 * devicePixelRatio, font: `${lineHeight}px sans-serif`, textBaseline: "top" });

  /** @type {(points: number[][], colour: string, caption: string) => void} */
  function outline(points, colour, caption) {
    const placed = points.map(([x, y]) => [(mirrored ? 1 - x : x) * canvas.width, y * canvas.height]);
    context.beginPath();
    for (const [x, y] of placed) context.lineTo(x, y);
    context.closePath();
    context.strokeStyle = colour;
    context.stroke();
    const [columns, rows] = [0, 1].map((axis) => placed.map((point) => point[axis]));
    const [left, top, length] = [Math.min(...columns), Math.min(...rows), context.measureText(caption).width + 8];
    if (!caption || length > Math.max(...columns) - left) return; // The list names those that are too small.
    context.fillStyle = "#000000c0";
    context.fillRect(left, top, length, lineHeight + 6);
    context.fillStyle = "white";
    context.fillText(caption, left + 4, top + 4);
  }

  for (const { name, points } of project.zones) {
    const label = answer.zones?.[name].label ?? null;
    if (answer.failed?.includes(name)) outline(points, FAILED_COLOUR, `✗ ${name}`);
    else outline(points, colourOf(project, label), name);
  }
  if (region && !project.zones.length) {
    const [left, top] = [region[0] / width, region[1] / height];
    const [right, bottom] = [left + region[2] / width, top + region[3] / height];
    const corners = [left, right, right, left].map((x, at) => [x, at < 2 ? top : bottom]);
    outline(corners, colourOf(project, answer.label), "");
  }
}
