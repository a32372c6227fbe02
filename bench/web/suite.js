// A suite's index: what went wrong first, and a link to each run's report.

import {cell, el, fill, numberCell, table, themeToggle, verdictBadge} from "./dom.js";
import {firmwareLines, firstError, grouped, seconds} from "./outcome.js";

/** @type {{label: string, link: string, result: import("./outcome.js").Result}[]} */
const runs = [...document.querySelectorAll("script.run")].map((element) => JSON.parse(element.textContent || ""));

const verdicts = ["fail", "invalid", "skipped", "pass"];
const withVerdict = (/** @type {string} */ verdict) => runs.filter((run) => run.result.verdict === verdict);

/** @param {typeof runs[0]} run */
function runRow({label, link, result}) {
    const error = firstError(result.violations);
    const {total, delivered} = result.passengers;
    const why = error ? [el("b", {}, error.monitor), ` at ${seconds(error.time_s)}: ${error.detail}`] : result.reason;
    return el("tr", {}, cell(verdictBadge(result.verdict)),
        cell([link ? el("a", {href: link}, label) : label, why && el("div", {class: "why muted"}, why)]),
        cell(result.building), numberCell(result.seed), numberCell(seconds(result.sim_seconds, 1)),
        numberCell(total > 0 && `${delivered} of ${total}`), numberCell(grouped(result.bus.frames)));
}

const runRows = verdicts.flatMap(withVerdict).map(runRow);
const runList = el("section", {id: "runs", class: "card"});
const showRuns = (/** @type {string} */ word) => fill(runList,
    table(["Verdict", "Run", "Building", "Seed ", "Simulated ", "Delivered ", "Frames "],
        runRows.filter((row) => row.textContent?.toLowerCase().includes(word.trim().toLowerCase()))));
showRuns("");

const tested = firmwareLines(runs.flatMap((run) => run.result.firmware || []));
const counts = verdicts.map((verdict) => ({verdict, count: withVerdict(verdict).length})).filter(({count}) => count);
document.title = `${counts.map(({verdict, count}) => `${count} ${verdict}`).join(", ")}: liftbench`;
document.body.append(
    el("header", {class: "bar"}, el("h1", {}, `${grouped(runs.length)} ${runs.length === 1 ? "run" : "runs"}`),
        el("span", {id: "counts", class: "bar grow"}, counts.map(({verdict, count}) => {
            const pill = verdictBadge(verdict);
            pill.lastChild?.before(`${count} `);
            return pill;
        })),
        el("input", {type: "search", placeholder: "Filter", "aria-label": "Filter runs",
            input: (event) => showRuns(event.target.value)}), themeToggle()),
    el("section", {id: "firmware", class: "card", hidden: tested.length === 0},
        el("h2", {}, "Firmware"), tested.map((line) => el("div", {}, line))),
    runList);
