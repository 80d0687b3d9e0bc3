import "../page/page.css";
import "../page/controls.css";
import "../page/changes.css";
import "../page/menu.css";
import "./graph.css";
import "./details.css";
import { render } from "preact";
import { ThreadGraph } from "./graph.tsx";

render(<ThreadGraph />, document.body);
