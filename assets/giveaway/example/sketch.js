// Shows the camera, the label, and a circle that grows with the score.
// biome-ignore-all lint/correctness/noUnusedVariables: p5 calls setup and draw.

let video;
let answer;
let caption;

async function setup() {
  createCanvas(640, 480);
  video = createCapture(VIDEO).hide();
  caption = createP("Loading the model…").parent(select("main"));
  describe("The camera's picture, with its label and a circle for the score.");

  const fewcam = await import("../fewcam.js");
  const model = await fewcam.load();
  model.watch(video, (newest) => {
    answer = newest;
  });
}

function draw() {
  background(0);
  if (!answer) return;
  image(video, 0, 0, width, height, 0, 0, video.width, video.height, CONTAIN);

  // The label is null when the camera shows nothing that was taught.
  const label = answer.label ?? "None of these";
  const score = answer.label ? answer.scores[answer.label] : 0;

  noStroke();
  fill(0, 180);
  rect(0, height - 80, width, 80);
  fill("orange");
  circle(40, height - 40, 60 * score);
  fill("white");
  textSize(32);
  textAlign(LEFT, CENTER);
  text(label, 90, height - 40);
  caption.elt.textContent = `The camera shows: ${label}`; // caption.html() would read a name as markup.
}
