// Starts the console of `picket-server`.

import { createRoot } from "react-dom/client";
import "../parts/theme.css";
import "../parts/parts.css";
import "../parts/frame.css";
import { App } from "./App";
import { resumeLink } from "./Entrance";
import "./console.css";

resumeLink();
const page = document.getElementById("page");
if (page) createRoot(page).render(<App />);
