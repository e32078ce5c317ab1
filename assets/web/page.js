// Each module wires its own part of the page as it loads.
import "./page/actions.js";
import "./page/answer.js";
import "./page/camera.js";
import "./page/classes.js";
import "./page/history.js";
import "./page/overview.js";
import "./page/painter.js";
import "./page/player.js";
import "./page/projects.js";
import "./page/review.js";
import "./page/setup.js";
import "./page/shots.js";
import "./page/stage.js";
import "./page/tabs.js";
import "./page/undo.js";
import { connect } from "./page/connection.js";

connect();
