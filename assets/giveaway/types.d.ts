type Point = [number, number];
/** Left, top, width and height, in pixels. */
type Box = [number, number, number, number];
/** Four bytes for each pixel, as a canvas has them. */
type Picture = { width: number; height: number; data: Uint8ClampedArray };
/** The features that each network makes of a picture. */
type Views = Float32Array[];
type Device = "cpu" | "gpu";

interface Region {
  x: number;
  y: number;
  size: number;
  sides: Point | null;
  stills: boolean;
  outline?: Point[];
}

interface Zone {
  name: string;
  points: Point[];
  region: Region;
  classes: string[];
  expected: string | null;
}

interface ClassActions {
  sound: string | null;
  say: boolean;
  minScore: number;
  rest: number;
}

/** project.json */
interface Project {
  name: string;
  classes: { name: string; colour: string; actions: ClassActions | null }[];
  threshold: number;
  backgrounds: string[];
  zoneRules: Record<"BLOCKED" | "FEATURELESS" | "ENOUGH_ZONES" | "MIN_DETAIL" | "SURE_ODDS" | "PATIENCE", number>;
  earlyStopping: Record<"LEAD" | "ABOVE" | "BELOW", number> | null;
  region: Region;
  zones: Zone[];
  hold: number;
  /** The share of the area, those of the room left across and down, and whether it is square. */
  crops: [number, number, number, boolean][];
  longestSide: number;
  sizes: number[];
  trial: number[][];
  runtime: Record<string, string>;
  graphs: Record<Device | "weights" | "head", string>;
  bytes: Record<string, number>;
}

interface Answer {
  label: string | null;
  best: string;
  scores: Record<string, number>;
  familiarity: number;
  zones?: Record<string, Answer>;
  counts?: Record<string, number>;
  failed?: string[];
}

interface Judged {
  answer: Answer;
  /** To the nearest shot of each class. */
  likeness: Float32Array;
}

interface Networks {
  project: Project;
  embed(picture: Picture, box: Box): Promise<Views>;
  judge(views: Views): Promise<Judged>;
}

interface Plan {
  device: Device;
  /** Which build of ONNX Runtime runs it. That for a GPU can use the CPU too. */
  build: Device;
  threads: number;
}

interface Navigator {
  audioSession?: { type: string };
}
