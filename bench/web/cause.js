// The top of a report: how the run ended and, if it went wrong, when and why.

import {el} from "./dom.js";
import {firmwareLines, grouped, isError, percent, seconds} from "./outcome.js";
import {isLate, isSilent, milliseconds} from "./tables.js";

/** @typedef {import("./recording.js").Recording} Recording */
/** @typedef {import("./dom.js").Child} Child */
/** @typedef {[string, Child | Child[]]} Fact */

/** @type {(lines: string[]) => Child} */
const codeLines = (lines) => lines.length > 0 && el("pre", {}, lines.join("\n"));

/** @type {(items: string[], most: number) => string} */
const firstFew = (items, most) =>
    items.slice(0, most).join("; ") + (items.length > most ? `; and ${items.length - most} more` : "");

/**
 * What else was amiss around the first error.
 * @param {Recording} recording
 * @param {import("./outcome.js").Violation} error
 * @returns {Fact[]}
 */
function circumstances({faults, messages, violations}, error) {
    const excess = (/** @type {import("./recording.js").Message} */ {latency, bound = 1}) =>
        (latency?.worst || 0) / bound;
    const recent = faults.filter(({from, to}) => from <= error.time_s && to >= error.time_s - 30);
    const late = [...messages.values()].filter(isLate).sort((a, b) => excess(b) - excess(a))
        .map(({name, bound, latency}) =>
            `${name} took ${milliseconds(latency?.worst)} ms at ${seconds(latency?.at || 0, 1)}; ` +
            `its bound is ${milliseconds(bound)} ms`);
    const silent = [...messages.values()].filter(isSilent).map(({name, frames, unsent}) =>
        `${name}, ${frames && unsent ? `from ${seconds(unsent.from, 1)} to ${seconds(unsent.to, 1)}` : "throughout"}`);
    const later = violations.filter((other) => other !== error && isError(other));
    return [
        ["Faults", firstFew(recent.map(({from, to, entry}) => `${entry.text}, from ${seconds(from, 1)}` +
            (to < error.time_s ? ` to ${seconds(to, 1)}` : "")), 4)],
        ["Silent", firstFew(silent, 2)],
        ["Late", late.length > 1 ? `${late[0]}. ${late.length} IDs are over theirs` : late[0]],
        ["Then", firstFew(later.map((other) => `${other.monitor} at ${seconds(other.time_s)}`), 4)],
    ];
}

/** @param {Recording} recording */
function figures({header, result, passengers, plantEventsWhole, messages, violations, unlistedViolations, end}) {
    const delivered = passengers.filter((person) => person.steps.last?.state === "delivered");
    const waits = passengers.map((person) => person.wait);
    const total = (/** @type {"frames" | "dropped"} */ member) =>
        [...messages.values()].reduce((sum, message) => sum + (message[member] || 0), 0);
    const late = (/** @type {number | undefined} */ time) => time !== undefined && `${milliseconds(time)} ms`;
    const people = result?.passengers?.total || passengers.length;
    const frames = result?.bus.frames || total("frames");
    const dropped = result?.bus.dropped || total("dropped");
    const tripped = violations.length + unlistedViolations;
    return el("div", {class: "figures"}, [
        ["simulated", seconds(end, 1)],
        ["delivered", people && `${result?.passengers?.delivered || delivered.length} of ${people}`],
        [plantEventsWhole ? "mean wait" : `mean wait of the first ${grouped(waits.length)}`,
            waits.length && seconds(waits.reduce((a, b) => a + b) / waits.length, 1)],
        ["score", result?.passengers?.score && result.passengers.score.toFixed(1)],
        ["frames", grouped(frames)],
        ["dropped", dropped && `${grouped(dropped)} (${percent(dropped / frames)})`],
        ["error frames", result?.bus.errors && grouped(result.bus.errors)],
        [header.buses.length > 1 ? "load of the busiest bus" : "bus load",
            result?.bus.load && `${(100 * result.bus.load).toFixed(1)}%`],
        ["median lateness", late(result?.realtime?.median_lateness_s)],
        ["99th-percentile lateness", late(result?.realtime?.p99_lateness_s)],
        ["worst lateness", late(result?.realtime?.worst_lateness_s)],
        [`violation${tripped === 1 ? "" : "s"}${result ? "" : " recorded"}`, grouped(tripped)],
    ].filter(([, value]) => value).map(([name, value]) => el("span", {}, el("b", {}, value), ` ${name}`)));
}

/**
 * @param {Recording} recording
 * @returns {Fact[]}
 */
function caveats({result, ending, end, holes, omitted}) {
    const why = ending === "damaged" ? "" : ": its run was killed, filled the disk, or was still going";
    return [
        ["Recording", ending !== "whole" && `It is ${ending} after ${seconds(end)}${why}.`],
        ["Left out", (holes.length > 0 || omitted > 0) && "The run is too long for one report: " +
            `${seconds(holes.reduce((sum, hole) => sum + hole.to - hole.from, 0), 0)} of frames and plots, and ` +
            `${grouped(omitted)} events, are only in the recording.`],
        ["Warnings", firstFew(result?.warnings || [], 3)],
    ];
}

/**
 * @param {Recording} recording
 * @param {import("./view.js").View} view
 * @param {import("./outcome.js").Violation | undefined} error the first
 */
export function cause(recording, view, error) {
    const {result} = recording;
    const failure = result?.failure;
    const step = failure && (failure.step ? `Step ${failure.step}` : "An always");
    const place = failure?.file ? `, in ${failure.file}:${failure.line}` : "";
    const byStep = error && ["expect", "always"].includes(error.monitor) && failure;
    const reason = result?.reason &&
        result.reason + (result.verdict === "invalid" ? ". This neither blames nor clears the firmware." : "");
    const firmware = firmwareLines(result?.firmware?.length ? result.firmware : recording.firmware);
    /** @type {Fact[]} */
    const facts = [
        ["Reason", reason],
        [step || "", failure && !byStep && `failed at ${seconds(failure.time_s)}${place}`],
        ["Expected", failure && codeLines([failure.expected])],
        ["Seen", failure && codeLines(failure.seen)],
        ["Last frames", failure && failure.frames.length > 0 &&
            el("details", {}, el("summary", {}, `${failure.frames.length} that bear on it`),
                codeLines(failure.frames))],
        ...(error ? circumstances(recording, error) : []),
        ...caveats(recording),
        ["Tags", result?.tags?.join(", ")],
        ["Requirements", result?.requirements?.join(", ")],
        ["Firmware", firmware.length > 0 && firmware.map((line) => el("div", {}, line))],
        ["Run again", result?.verdict !== "pass" && result?.rerun && codeLines([result.rerun])],
    ];
    const shown = facts.filter(([, content]) => content);
    const tone = {pass: "good", fail: "bad", skipped: "plain"}[result?.verdict || ""] || "warn";
    return el("section", {id: "cause", class: `card ${tone}`},
        error && el("p", {class: "headline"},
            el("button", {type: "button", title: "Go to this moment", click: () => view.study(error.time_s)},
                `✕ ${seconds(error.time_s)}`),
            el("span", {}, el("b", {}, byStep ? `${step} failed` : error.monitor),
                byStep ? place : `: ${error.detail}`)),
        shown.length > 0 &&
            el("dl", {}, shown.flatMap(([name, content]) => [el("dt", {}, name), el("dd", {}, content)])),
        figures(recording));
}
