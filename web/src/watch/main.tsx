// Starts the debug page of `picket watch`.

import { createRoot } from "react-dom/client";
import "../parts/theme.css";
import "../parts/parts.css";
import "../parts/frame.css";
import { takeToken } from "./api";
import { App } from "./App";
import "./watch.css";

takeToken();
addEventListener("hashchange", takeToken);
const page = document.getElementById("page");
if (page) createRoot(page).render(<App />);
