"use strict";

const COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#cc79a7", "#f0e442", "#0072b2", "#d55e00", "#999999"];
const HOLD_AFTER_MS = 400, REPEAT_MS = 200, PICTURE_MS = 3000, PROJECTS_MS = 1000;

const $ = id => document.getElementById(id);
const token = new URLSearchParams(location.search).get("token");
let state = {classes: []}, result = null, drawn = null, photo = null, pictureTimer = 0;

const colourOf = number => COLOURS[(number - 1) % COLOURS.length] ?? "white";
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

function address(path, query = {}) {
  const url = new URL(path, location.href);
  url.search = new URLSearchParams(token ? {...query, token} : query);
  return url;
}

function tell(text) {
  $("notice").textContent = text;
  $("notice").hidden = !text;
}

async function ask(method, path, {query, json, body} = {}) {
  try {
    const sent = json ? {body: JSON.stringify(json), headers: {"Content-Type": "application/json"}} : {body};
    const response = await fetch(address(path, query), {method, ...sent});
    tell(response.ok ? "" : (await response.json()).detail);
    return response.ok;
  } catch {
    tell("fewcam cannot be reached.");
    return false;
  }
}

// With several projects, the page lists each one's answer, and shows one of them in full.

async function showProjects() {
  const projects = await fetch(address("api/projects")).then(response => response.ok && response.json()).catch(() => null);
  if (projects?.length === 1) return;
  const list = $("projects"), root = location.pathname.replace(/projects\/[^/]+\/$/, "");
  if (projects) {
    if (list.children.length !== projects.length) list.replaceChildren(...projects.map(() => document.createElement("a")));
    projects.forEach(({name, path, summary, trouble}, at) => {
      const link = list.children[at], text = `${name} – ${trouble ? "No picture" : summary ?? "No answer yet"}`;
      if (link.textContent !== text) link.textContent = text;
      link.href = address(root + path);
      link.setAttribute("aria-current", name === state.project);
    });
    list.hidden = false;
  }
  setTimeout(showProjects, PROJECTS_MS);
}

// The classes

function showState() {
  document.title = `${state.project} – fewcam`;
  $("hint").textContent = state.hint;
  $("add").hidden = state.fixed_classes;
  $("undo").disabled = !state.undo;
  $("overlay").classList.toggle("drawing", state.taught_with_boxes);
  $("tally-row").hidden = !state.tally.length;
  $("tally").textContent = "Passed: " + state.tally.map(each => `${each.count} × ${each.label ?? "other"}`).join(", ");
  if (!state.camera_ready || !state.model_ready) {
    result = null;
    $("answer").textContent = state.camera_ready ? "Loading the model…" : "Waiting for the camera…";
  }
  const list = $("classes"), rows = new Map([...list.children].map(row => [Number(row.dataset.number), row]));
  state.classes.forEach((entry, at) => {
    const row = rows.get(entry.number) ?? list.insertBefore(newRow(entry.number), list.children[at]);
    const name = row.querySelector(".name"), detects = state.taught_with_boxes;
    rows.delete(entry.number);
    if (document.activeElement !== name) name.value = entry.name;
    name.disabled = row.querySelector(".remove").hidden = state.fixed_classes;
    row.querySelector(".teach").textContent = detects ? "Teach the box" : "Hold to teach";
    row.querySelector(".amount").textContent =
      detects ? counted(entry.boxes, "box", "boxes") : counted(entry.shots, "shot", "shots");
  });
  rows.forEach(row => row.remove());
}

function newRow(number) {
  const row = $("class").content.firstElementChild.cloneNode(true), path = `api/classes/${number}`;
  const [name, teach, files] = [".name", ".teach", ".files"].map(each => row.querySelector(each));
  let held = null;
  row.dataset.number = number;
  row.style.borderColor = colourOf(number);
  name.onchange = async () => {
    await ask("PATCH", path, {json: {name: name.value}});
    name.blur();
    showState();
  };
  teach.onpointerdown = async () => {
    if (state.taught_with_boxes) return teachBox(path);
    const gesture = held = String(Math.random());
    for (let wait = HOLD_AFTER_MS; held === gesture; wait = REPEAT_MS) {
      const pause = new Promise(resolve => setTimeout(resolve, wait));
      if (!await ask("POST", `${path}/capture`, {query: {gesture}})) break;
      await pause;
    }
  };
  teach.onpointerup = teach.onpointerleave = teach.onpointercancel = teach.onblur = () => { held = null; };
  teach.oncontextmenu = event => event.preventDefault();
  teach.onclick = event => event.detail || ask("POST", `${path}/capture`, {query: {keyboard: true}});
  row.querySelector(".remove").onclick = () => ask("DELETE", path);
  row.querySelector(".photos").onclick = () => files.click();
  files.onchange = async () => {
    const chosen = [...files.files];
    files.value = "";
    if (state.taught_with_boxes) return chosen[0] && showPhoto(chosen[0]);
    for (const body of chosen) if (!await ask("POST", `${path}/shots`, {body})) break;
  };
  return row;
}

// Boxes are drawn on the live picture, or on a photograph that is shown in its place.

async function showPhoto(file) {
  try {
    photo = {file, image: await createImageBitmap(file)};
    drawn = null;
    $("answer").textContent = "Drag a box on the photograph";
    paint();
  } catch {
    tell("This browser cannot show that picture.");
  }
}

function photoPlace() {
  const {width, height} = $("overlay"), scale = Math.min(width / photo.image.width, height / photo.image.height);
  return [(width - scale * photo.image.width) / 2, (height - scale * photo.image.height) / 2, scale];
}

async function teachBox(path) {
  if (!drawn || !(photo || result)) return tell("Drag a box around an object first.");
  const [left, top, scale] = photo ? photoPlace() : [0, 0, $("overlay").width / result.size[0]];
  const box = [drawn[0] - left, drawn[1] - top, drawn[2] - drawn[0], drawn[3] - drawn[1]].map(each => each / scale).join();
  await ask("POST", `${path}/${photo ? "shots" : "capture"}`, {query: {box}, body: photo?.file});
  drawn = photo = null;
}

$("overlay").onpointerdown = down => {
  const canvas = $("overlay"), point = event => [event.offsetX, event.offsetY].map(each => each * devicePixelRatio);
  if (!state.taught_with_boxes) return;
  const start = point(down);
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = event => { drawn = [...start, ...point(event)]; paint(); };
  canvas.onpointerup = canvas.onpointercancel = () => { canvas.onpointermove = null; };
};

// The answer

function paint() {
  const canvas = $("overlay"), pen = canvas.getContext("2d"), unit = 14 * devicePixelRatio;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  pen.lineWidth = unit / 6;
  pen.font = `${unit}px system-ui, sans-serif`;
  if (photo) {
    const [left, top, scale] = photoPlace();
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(photo.image, left, top, scale * photo.image.width, scale * photo.image.height);
  } else if (result) {
    const shrunk = canvas.width / result.shrunk[0];
    pen.strokeStyle = result.outlines || result.heat ? "#fff8" : colourOf(result.class);
    pen.strokeRect(...result.region.map(each => each * shrunk));
    paintShapes(pen, result, shrunk, unit);
  }
  pen.strokeStyle = "white";
  if (drawn) pen.strokeRect(drawn[0], drawn[1], drawn[2] - drawn[0], drawn[3] - drawn[1]);
}

function paintShapes(pen, {heat, line, skeletons = [], outlines = []}, shrunk, unit) {
  const placed = shares => shares.map((share, at) => share * (at % 2 ? pen.canvas.height : pen.canvas.width));
  const stroke = (colour, [x1, y1, x2, y2]) => {
    pen.strokeStyle = colour;
    pen.stroke(new Path2D(`M${x1} ${y1}L${x2} ${y2}`));
  };
  if (heat) paintHeat(pen, heat, shrunk);
  if (line) stroke("white", placed(line));
  for (const {points, bones, colour} of skeletons) {
    for (const bone of bones) stroke(colour, bone.flatMap(joint => points[joint]).map(each => each * shrunk));
  }
  for (const {corners, caption, colour} of outlines) {
    const [left, top, right, bottom] = placed(corners);
    pen.strokeStyle = pen.fillStyle = colour;
    pen.strokeRect(left, top, right - left, bottom - top);
    if (caption) pen.fillRect(left, top, pen.measureText(caption).width + unit / 2, 1.3 * unit);
    pen.fillStyle = "black";
    pen.fillText(caption, left + unit / 4, top + unit);
  }
}

function paintHeat(pen, {grid, matrix: [across, down]}, scale) {
  const rows = grid.length, columns = grid[0].length;
  pen.setTransform(...[0, 1, 2].flatMap(at => [across[at] * scale, down[at] * scale]));
  grid.forEach((cells, row) => cells.forEach((heat, column) => {
    const level = Math.min(Math.max((heat - 0.7) / 0.6, 0), 1);
    pen.fillStyle = `rgba(255, ${220 * (1 - level)}, 0, ${0.65 * level})`;
    pen.fillRect(column / columns, row / rows, 1 / columns, 1 / rows);
  }));
  pen.resetTransform();
}

function act({label, say, sound, picture}) {
  if ($("sound").checked && sound) new Audio(address(`api/media/${sound}`)).play().catch(() => {});
  if ($("sound").checked && say) speechSynthesis.speak(new SpeechSynthesisUtterance(label));
  if (picture) {
    Object.assign($("illustration"), {src: address(`api/media/${picture}`), alt: label, hidden: false});
    clearTimeout(pictureTimer);
    pictureTimer = setTimeout(() => { $("illustration").hidden = true; }, PICTURE_MS);
  }
}

function connect() {
  const socket = new WebSocket(address("ws").href.replace(/^http/, "ws"));
  socket.onopen = () => { tell(""); $("preview").src = address("preview.mjpg", {at: Date.now()}); };
  socket.onclose = () => {
    $("answer").textContent = "Connecting…";
    ask("GET", "api/health"); // A WebSocket does not say why it was refused.
    setTimeout(connect, 1000);
  };
  socket.onmessage = ({data}) => {
    const message = JSON.parse(data);
    if (message.type === "state") {
      state = message;
      showState();
    } else if (message.type === "result" && !photo) {
      result = message;
      $("answer").textContent = state.classes.some(each => each.shots) ? result.summary : "Nothing is taught yet";
      for (const row of $("classes").children) row.classList.toggle("winning", +row.dataset.number === result.class);
      paint();
    } else if (message.type === "action") {
      act(message);
    }
  };
}

$("add").onclick = () => {
  let number = state.classes.length + 1;
  while (state.classes.some(each => each.name === `Class ${number}`)) number++;
  ask("POST", "api/classes", {json: {name: `Class ${number}`}});
};
$("undo").onclick = () => ask("POST", "api/undo");
$("reset").onclick = () => ask("DELETE", "api/tally");
connect();
showProjects();
