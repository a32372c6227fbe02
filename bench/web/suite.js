// A suite's index: what went wrong first, and a link to each run's report.

import {badge, cell, el, fill, numberCell, table, themeToggle, verdictBadge} from "./dom.js";
import {firmwareLines, firstError, grouped, seconds} from "./outcome.js";

/** @type {{label: string, link: string, result: import("./outcome.js").Result}[]} */
const runs = [...document.querySelectorAll("script.run")].map((element) => JSON.parse(element.textContent || ""));

const verdicts = ["fail", "invalid", "skipped", "pass"];
const withVerdict = (/** @type {string} */ verdict) => runs.filter((run) => run.result.verdict === verdict);

const anyPlant = runs.some((run) => run.result.building);

/** @param {typeof runs[0]} run */
const runLink = ({label, link}) => (link ? el("a", {href: link}, label) : label);

/**
 * A requirement passes only if each of its runs is here, and has passed. An entry without buses
 * stands for runs that are missing, whose requirements are not known.
 */
function requirementCard() {
    /** @type {string[]} */
    const unreached = [...document.querySelectorAll("script.unreached")]
        .flatMap((element) => JSON.parse(element.textContent || ""));
    const partial = runs.some((run) => !run.result.buses?.length);
    /** @type {Map<string, typeof runs>} */
    const runsOf = new Map(unreached.map((name) => [name, []]));
    for (const run of runs) {
        for (const name of new Set(run.result.requirements)) {
            const own = runsOf.get(name) || [];
            own.push(run);
            runsOf.set(name, own);
        }
    }
    const judged = [...runsOf].map(([name, own]) => {
        const others = verdicts.slice(0, -1).flatMap((verdict) => own.filter((run) => run.result.verdict === verdict));
        const missing = partial || unreached.includes(name);
        const verdict = others[0]?.result.verdict || (missing ? "unfinished" : "pass");
        return {name, own, others, missing, verdict};
    });
    const rank = (/** @type {string} */ verdict) => (verdict === "fail" ? 0 : verdict === "pass" ? 2 : 1);
    judged.sort((a, b) => rank(a.verdict) - rank(b.verdict) || a.name.localeCompare(b.name, "en", {numeric: true}));
    const rows = judged.map(({name, own, others, missing, verdict}) => el("tr", {},
        cell(rank(verdict) === 1 ? badge("warn", "incomplete") : verdictBadge(verdict)), cell(name),
        numberCell(`${own.length - others.length} of ${own.length}`),
        cell([...others.slice(0, 3).map((run) => el("div", {}, `${run.result.verdict}: `, runLink(run))),
            others.length > 3 && el("div", {}, `and ${others.length - 3} more`),
            missing && el("div", {class: "muted"}, "Not all runs have finished")])));
    return el("section", {id: "requirements", class: "card", hidden: rows.length === 0},
        table(["Verdict", "Requirement", "Passed ", "Other runs"], rows));
}

/** @param {typeof runs[0]} run */
function runRow(run) {
    const {result} = run;
    const error = firstError(result.violations);
    const {total = 0, delivered = 0} = result.passengers || {};
    const marks = [result.tags?.length && `tags: ${result.tags.join(", ")}`,
        result.requirements?.length && `requirements: ${result.requirements.join(", ")}`].filter(Boolean).join(" · ");
    const why = error ? [el("b", {}, error.monitor), ` at ${seconds(error.time_s)}: ${error.detail}`] : result.reason;
    return el("tr", {}, cell(verdictBadge(result.verdict)),
        cell([runLink(run), marks && el("div", {class: "marks muted"}, marks),
            why && el("div", {class: "why muted"}, why)]),
        anyPlant && cell(result.building), numberCell(result.seed), numberCell(seconds(result.sim_seconds, 1)),
        anyPlant && numberCell(total > 0 && `${delivered} of ${total}`), numberCell(grouped(result.bus.frames)));
}

const runHeads = ["Verdict", "Run", "Building", "Seed ", "Simulated ", "Delivered ", "Frames "]
    .filter((title) => anyPlant || !["Building", "Delivered "].includes(title));
const runRows = verdicts.flatMap(withVerdict).map(runRow);
const runList = el("section", {id: "runs", class: "card"});
const showRuns = (/** @type {string} */ word) => fill(runList,
    table(runHeads, runRows.filter((row) => row.textContent?.toLowerCase().includes(word.trim().toLowerCase()))));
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
    requirementCard(), runList);
