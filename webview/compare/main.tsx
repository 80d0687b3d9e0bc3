import "../page/page.css";
import "../page/controls.css";
import "../page/changes.css";
import "../page/markdown.css";
import "../page/menu.css";
import "./compare.css";
import { render } from "preact";
import { Compare } from "./compare.tsx";

render(<Compare />, document.body);
