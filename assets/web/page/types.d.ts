// What the server sends. docs/server.md says what each key means.

type Point = [number, number];
type Corners = [number, number, number, number];

interface TaughtClass {
  number: number;
  name: string;
  shots: number;
  boxes: number;
}
interface Notice {
  text: string;
  error?: boolean;
  about?: string | null;
  transient?: boolean;
}

interface State {
  type: "state";
  project: string;
  project_id: number;
  hint: string;
  advice: string | null;
  taught_with_boxes: boolean;
  taught_with_takes: boolean;
  fixed_classes: boolean;
  takes_line: boolean;
  takes_zones: boolean;
  model_ready: boolean;
  camera_ready: boolean;
  browser_camera: boolean;
  trouble: string | null;
  strictness: number | null;
  classes: TaughtClass[];
  zones: Zone[];
  hold: number;
  last_edit: { serial: number; words: string; author: string } | null;
  redo: string | null;
  tally: { class: number; label: string | null; count: number }[];
  notices: Notice[];
}

interface Outline {
  corners: Corners;
  caption: string;
  colour: string;
  points?: Point[] | null;
}
interface Skeleton {
  points: Point[];
  bones: Point[];
  colour: string;
}
interface HeatMap {
  grid: number[][];
  matrix: [number[], number[]];
}

interface Result {
  type: "result";
  label: string | null;
  best: string | null;
  class: number;
  familiarity: number | null;
  summary: string;
  shrunk: Point;
  region: Corners;
  anomaly?: number | null;
  reasons?: string[];
  counts?: Record<string, number>;
  crossings?: Record<string, Record<string, number>>;
  objects?: unknown[];
  hands?: unknown[];
  bodies?: unknown[];
  zones?: Record<string, { label: string | null }>;
  outlines?: Outline[];
  skeletons?: Skeleton[];
  heat?: HeatMap;
  line?: Corners;
}

interface FiredAction {
  label: string;
  say: boolean;
  sound: string | null;
  picture: string | null;
}

type Message =
  State | Result | ({ type: "action" } & FiredAction) | ({ type: "notice" } & Notice) | { type: "object" | "zone" };

interface Actions {
  sound: string;
  say: boolean;
  picture: string;
  key: string;
  hold: boolean;
  address: string;
  post: boolean;
  save_frame: boolean;
  min_score: number;
  rest: number;
  each_object: boolean;
}

interface Box {
  class: number | null;
  corners: Corners;
}
interface Zone {
  name: string;
  points: Point[];
  classes: number[];
  expected: number | null;
}
interface Shot {
  id: number;
  class: number | null;
  boxes: Box[];
  adopted: boolean;
}
interface KeptEvent {
  id: number;
  time: string;
  zone: string | null;
  label: string | null;
  score: number | null;
  direction?: string;
}

// What the editor shows, and whom it tells. A box and a line have two points. All are shares of the picture.

interface Shape {
  key: string;
  kind: "box" | "line" | "polygon";
  points: Point[];
  caption: string;
  colour: string;
  dashed?: boolean;
}

interface Tool {
  draws: "box" | "line";
  shapes(): Shape[];
  selected(): string | null;
  select(key: string | null): void;
  drawn(points: Point[]): void;
  moved(key: string, points: Point[]): void;
  remove(key: string): void;
}

interface Navigator {
  audioSession?: { type: string };
}
