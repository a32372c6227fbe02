// The tables below the time axis. Each time in them is a button that takes the cursor there.

import {badge, cell, el, fill, numberCell, table} from "./dom.js";
import {hexId} from "./frames.js";
import {grouped, isError, percent, seconds} from "./outcome.js";

/** @typedef {import("./recording.js").Recording} Recording */
/** @typedef {import("./recording.js").Message} Message */
/** @typedef {import("./view.js").View} View */
/** @typedef {import("./dom.js").Child} Child */

const mostRows = 100;
const mostLetters = 1000;

/** @param {number | undefined} time */
export const milliseconds = (time) => (time === undefined ? "" : (1000 * time).toFixed(time < 0.1 ? 2 : 1));

/** @param {Message} message */
export const isLate = ({latency, bound = Infinity}) => latency !== undefined && latency.worst > bound;

/** @param {import("./recording.js").Stretch} stretch */
export const lengthOf = ({from, to}) => to - from;

/**
 * Whether a periodic message stayed away for so long that a whole frame is missing, and not just late.
 * @param {Message} message
 */
export const isSilent = ({unsent, latency, period = Infinity, bound = 0}) =>
    unsent !== undefined && lengthOf(unsent) > 2 * period + Math.max(bound, latency?.worst || 0);

/** @type {(view: View, time: number, text?: string) => HTMLElement} */
const goTo = (view, time, text = time.toFixed(3)) =>
    el("button", {type: "button", class: "link", title: `Go to ${time.toFixed(3)} s`, click: () => {
        view.study(time);
        document.querySelector(".timeline")?.scrollIntoView({block: "nearest"});
    }}, text);

/** @param {...[string, number]} parts each with its look, and its share of the width */
const meter = (...parts) => cell(el("span", {class: "meter"},
    parts.map(([look, share]) => el("span", {class: look, style: `width: ${100 * Math.min(1, share) || 0}%`}))));

/**
 * A table that draws only so many rows at first.
 * @template Item
 * @param {{id: string, title: string, note: string, heads: string[]}} about
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement[]} cells
 */
function tableCard({id, title, note, heads}, items, cells) {
    const place = el("div", {class: "scroll", tabindex: 0});
    /** @type {(count: number) => void} */
    const show = (count) => fill(place,
        table(heads, items.slice(0, count).map((item) => el("tr", {}, cells(item)))),
        items.length > count && el("button", {type: "button", click: () => show(4 * count)},
            `Show more of ${grouped(items.length)}`));
    show(mostRows);
    return items.length > 0 && el("section", {id, class: "card table"},
        el("div", {class: "bar"}, el("h2", {}, title), el("span", {class: "muted"}, note)), place);
}

/**
 * @param {Recording} recording
 * @param {View} view
 */
export function eventTable({events, violations, unlistedViolations}, view) {
    /** @type {Record<string, (entry: import("./recording.js").Entry) => [Child, string]>} */
    const kinds = {
        fault: ({text, active}) => [active ? "fault begins" : "fault ends", text],
        step: ({number, line, state, text}) => [
            state === "failed" ? badge("bad", `step ${number} failed`) : `step ${number} ${state}`,
            `${text} (line ${line})`],
        warning: ({text}) => [badge("warn", "warning"), text],
        output: ({node, line}) =>
            ["output", `${node}: ${line.slice(0, mostLetters)}${line[mostLetters] ? "…" : ""}`],
    };
    const lines = [
        ...events.filter((entry) => kinds[entry.type])
            .map((entry) => ({time: entry.time_s, words: () => kinds[entry.type](entry)})),
        ...violations.map((found) => ({time: found.time_s, words: () => [
            badge(isError(found) ? "bad" : "warn", found.monitor + (found.expected ? " (expected)" : "")),
            found.detail]})),
    ].sort((a, b) => a.time - b.time);
    const note = "Steps, faults, violations and what the nodes printed" +
        (unlistedViolations ? `. ${grouped(unlistedViolations)} more violations are only counted` : "");
    return tableCard({id: "events", title: "Events", note, heads: ["Time, s ", "What", "Detail"]}, lines,
        ({time, words}) => [numberCell(goTo(view, time)), ...words().map(cell)]);
}

/** @param {Recording} recording */
export function faultTable({result}) {
    const about = {id: "faults", title: "Faults", heads: ["Fault", "From", "Hits ", "Share ", ""],
        note: "A hit is a frame, a node or a part. The share is of its targets' frames while it held"};
    return tableCard(about, result?.faults || [], ({text, file, line, hits, share}) => [
        cell(text), cell(line ? `${file}:${line}` : file), numberCell(grouped(hits)),
        numberCell(share !== undefined && percent(share)), cell(hits === 0 && badge("warn", "hit nothing"))]);
}

/** @param {Recording} recording */
export function ruleTable({result}) {
    const about = {id: "rules", title: "Rules", heads: ["Rule", "From", "Applied ", "Broken ", ""],
        note: "How often each fell due. One that never did has checked nothing"};
    return tableCard(about, result?.rules || [], ({name, file, line, applied, broken}) => [
        cell(name), cell(line ? `${file}:${line}` : file), numberCell(grouped(applied)), numberCell(grouped(broken)),
        cell(broken > 0 ? badge("bad", "broken") : applied === 0 && badge("warn", "never applied"))]);
}

/**
 * @param {Recording} recording
 * @param {View} view
 */
export function passengerTable({passengers, plantEventsWhole}, view) {
    const longest = passengers.reduce((most, {from, to}) => Math.max(most, to - from), 0);
    const longestWait = passengers.reduce((most, {wait}) => Math.max(most, wait), 0);
    /** @type {Record<string, string>} */
    const fates = {waiting: "left waiting", in_car: "left in the car", astray: "astray"};
    const about = {id: "passengers", title: "Passengers",
        note: `The longest wait is ${longestWait.toFixed(1)} s. A wait is all the time in the hall, and is hatched` +
            (plantEventsWhole ? "" : `. Only the first ${grouped(passengers.length)} to finish are in this report`),
        heads: ["No. ", "Trip", "Arrives, s ", "Wait, s ", "In all, s ", "Wait and ride", ""]};
    return tableCard(about, passengers, ({number, from, to, wait, waitEnd, steps}) => {
        const [first, fate] = [steps.values[0], fates[steps.last?.state]];
        const start = first.state === "in_car" ? "car" : `${first.floor} ${first.hallway.toLowerCase()}`;
        return [numberCell(number), cell(`${start} → ${first.to_floor} ${first.to_hallway.toLowerCase()}`),
            numberCell(goTo(view, from, from.toFixed(1))), numberCell(goTo(view, waitEnd, wait.toFixed(1))),
            numberCell(goTo(view, to, (to - from).toFixed(1))),
            meter(["hatched", wait / longest], ["solid", (to - from - wait) / longest]),
            cell(fate && badge("bad", fate))];
    });
}

/**
 * All that was amiss with a message, the worst first.
 * @param {Message} message
 */
function flagsOf(message) {
    const {frames = 0, dropped = 0, unsent, undelivered, period = Infinity, bound = 0} = message;
    // A single drop leaves two periods between deliveries.
    const lostInARow = unsent && undelivered && dropped < frames &&
        lengthOf(undelivered) > Math.max(2.5 * period + bound, lengthOf(unsent) + 1.5 * period);
    return [
        unsent && isSilent(message) &&
            badge("bad", frames ? `silent for ${seconds(lengthOf(unsent), 2)}` : "never sent"),
        dropped > 0 && dropped === frames && badge("bad", "all dropped"),
        lostInARow && badge("bad", `none delivered for ${seconds(lengthOf(undelivered), 2)}`),
        isLate(message) && badge("bad", "over"),
        dropped > 0 && dropped < frames && badge("warn", `${percent(dropped / frames)} dropped`),
    ];
}

/**
 * @param {Recording} recording
 * @param {View} view
 */
export function messageTable({messages, header}, view) {
    const seen = [...messages.values()].filter((message) => message.frames || message.period);
    const note = seen.some((message) => message.latency)
        ? "In ms, from being queued to the end of the frame. The bound is that of liftbench analyze"
        : "This recording has no latencies. Times are in ms; a gap may be the period plus the bound";
    const about = {id: "messages", title: "Latency", note,
        heads: ["Message", "Frames ", "Dropped ", "Period ", "Worst gap ", "Mean ", "Worst ", "Bound ", "Share"]};
    const ranked = seen.map((message) => {
        const flags = flagsOf(message);
        return {message, flags: flags.filter(Boolean), rank: [...flags, true].findIndex(Boolean)};
    }).sort((a, b) => a.rank - b.rank);
    return tableCard(about, ranked, ({message, flags}) => {
        const {id, bus = 0, name, period, bound, carries} = message;
        const {frames = 0, dropped = 0, gap = 0, gapAt = 0, unsent, latency} = message;
        const worstGap = unsent && isSilent(message) ? goTo(view, unsent.to, milliseconds(lengthOf(unsent)))
            : frames > 1 && goTo(view, gapAt, milliseconds(gap));
        const place = header.buses.length > 1 ? `${header.buses[bus].name} ${hexId(id)}` : hexId(id);
        const carried = carries && el("div", {class: "muted carries", title: carries.join(", ")}, carries.join(", "));
        return [cell([el("span", {class: "mono muted"}, place), " ", name, carried]),
            numberCell(grouped(frames)), numberCell(grouped(dropped)),
            numberCell(period && Number((1000 * period).toFixed(3))),
            numberCell(worstGap), numberCell(milliseconds(latency?.mean)),
            numberCell(latency && goTo(view, latency.at, milliseconds(latency.worst))),
            numberCell(milliseconds(bound) || "none"),
            flags.length ? cell(flags) : latency && bound ? meter(["solid", latency.worst / bound]) : cell("")];
    });
}
