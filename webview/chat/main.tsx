import "../page/page.css";
import "../page/controls.css";
import "../page/markdown.css";
import "../page/menu.css";
import "./chat.css";
import "./composer.css";
import "./turn.css";
import "../page/changes.css";
import "./review.css";
import { render } from "preact";
import { Chat } from "./chat.tsx";

render(<Chat />, document.body);
